"""Times fetching and storing full-text feeds from a loopback server, beside the `reader` library.

python -m benchmarks.feeds DATA_FOLDER [FEEDS] [ITEMS_IN_EACH]        (needs the extra bench)
"""

import logging
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from email.utils import format_datetime
from html import escape
from itertools import cycle, islice
from pathlib import Path

from aggregator.runtime import startup
from benchmarks.intake import cpu_ms
from labeling.training.corpus import Row, read

LINK_EVERY = 4  # paragraphs


def post(row: Row, folder: Path, origin: str, number: int) -> str:
    """Writes its page, and gives its item: a summary, and the whole text with a picture and a few links."""
    lines = [escape(line, quote=False) for line in row["text"].splitlines() if line.strip()]
    address = f"{origin}/{number}.html"
    picture = f'<figure><img src="/{number}.jpg" alt="" width="800"><figcaption>A caption</figcaption></figure>'
    paragraphs = [
        line if at % LINK_EVERY else re.sub(r"\b[A-Z]\w+ \w+", rf'<a href="/{at}/more">\g<0></a>', line, count=1)
        for at, line in enumerate(lines)
    ]
    body = "\n".join([picture, *(f"<p>{paragraph}</p>" for paragraph in paragraphs)])
    (folder / f"{number}.html").write_text(f"<html><meta charset=utf-8><article>{body}</article></html>", "utf-8")
    return (
        f"<item><title>{escape(row['title'])}</title><link>{address}</link><guid>{address}</guid>"
        f"<pubDate>{format_datetime(datetime.fromisoformat(row['published']))}</pubDate>"
        f"<description>{escape(row['text'][:200])}</description>"
        f"<content:encoded><![CDATA[{body}]]></content:encoded></item>"
    )


def write_feeds(rows: list[Row], folder: Path, origin: str, feeds: int, each: int) -> None:
    items = (post(row, folder, origin, number) for number, row in enumerate(cycle(rows)))
    for number in range(feeds):
        (folder / f"{number}.xml").write_text(
            '<?xml version="1.0" encoding="utf-8"?>'
            '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>'
            f"<title>Feed {number}</title><link>{origin}/</link>{''.join(islice(items, each))}"
            "</channel></rss>",
            "utf-8",
        )


def ours(urls: list[str], home: Path) -> tuple[Callable[[], object], Callable[[], int]]:
    """A call that polls every feed, and one that counts what is stored."""
    os.environ |= {"BACKSTORY_HOME": str(home), "BACKSTORY_ALLOW_NETWORKS": "127.0.0.0/8", "DATABASE_URL": ""}
    startup.start_django()
    startup.migrate()
    from aggregator.fetching import politeness
    from aggregator.models import Article, Source, TextFrom
    from aggregator.pipeline import visits
    from aggregator.pipeline.sources import poll_soon

    politeness.SPACING_SECONDS = 0  # they are all on one host
    for url in urls:
        Source.objects.create(url=url, text_from=TextFrom.FEED)

    def poll() -> None:
        poll_soon(Source.objects.all())
        visits.visit_all()

    return poll, Article.objects.count


def theirs(urls: list[str], home: Path) -> tuple[Callable[[], object], Callable[[], int]]:
    from reader import make_reader

    peer = make_reader(str(home / "reader.sqlite3"))
    for url in urls:
        peer.add_feed(url)
    return lambda: peer.update_feeds(scheduled=False), lambda: peer.get_entry_counts().total


@contextmanager
def published(data: Path, feeds: int, each: int) -> Iterator[list[str]]:
    """The addresses of so many feeds, which another process serves."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-u", "-m", "http.server", "--bind=127.0.0.1", f"--directory={folder}", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                [origin] = re.findall(r"(http://[\d.:]+)/", server.stdout.readline())
                write_feeds(read(data, "background/guardian-2019"), Path(folder), origin, feeds, each)
                yield [f"{origin}/{number}.xml" for number in range(feeds)]
            finally:
                server.terminate()


def main(data: Path, feeds: int = 50, each: int = 100) -> None:
    logging.getLogger("reader").setLevel(logging.ERROR)
    print(f"| {feeds} feeds of {each} items | New items, CPU s | An unchanged feed, CPU ms |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as home, published(data, feeds, each) as urls:
        for tool, set_up in {"Backstory": ours, "`reader`": theirs}.items():
            poll, stored = set_up(urls, Path(home))
            new, unchanged = cpu_ms(poll), cpu_ms(poll)
            assert stored() > 0.99 * feeds * each, stored()
            print(f"| {tool} | {new / 1000:.1f} | {unchanged / feeds:.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
