FROM python:3.11-slim

WORKDIR /source
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt
COPY . .
RUN pip install --no-cache-dir --no-deps . \
    && useradd --create-home backstory \
    && install -d -o backstory /data /models

USER backstory
WORKDIR /data
ENV BACKSTORY_HOME=/data BACKSTORY_MODELS=/models
ENTRYPOINT ["backstory"]
CMD ["serve", "--host", "0.0.0.0"]
