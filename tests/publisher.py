"""A publisher on loopback, with a feed, pages, and any misbehaviour that a test asks for."""

import ssl
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

DAM = (
    "The Orlen Valley dam opened on Tuesday after nine years of building, Energy Minister Ruta Vaskel said.",
    "The dam will supply a fifth of the country's electricity, and ends a long reliance on imported gas.",
    "Farmers downstream have gone to court, saying that the reservoir will starve their fields of water in summer.",
    "Engineers from Halvard Power will fill the reservoir slowly over the winter, and test each of the four turbines.",
    "Vaskel told parliament that the project had cost twice its budget, and promised an inquiry into the contracts.",
)


def page(title="Dam opens", paragraphs=DAM, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
        f"<article><h1>{title}</h1>{body}</article><footer>All rights reserved</footer></body></html>"
    )


def rss(items, title="Valley Post", channel=""):
    """Each item is a dict of element names to their text."""
    elements = ("".join(f"<{name}>{escape(text)}</{name}>" for name, text in item.items()) for item in items)
    body = "".join(f"<item>{fields}</item>" for fields in elements)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{channel}{body}</channel></rss>'


@dataclass
class Request:
    path: str
    headers: Message
    at: float


class Publisher:
    def __init__(self, host="127.0.0.1", port=0):
        self.items = []
        self.requests = []
        self.routes = {}
        self.closing = threading.Event()
        self._server = _Server((host, port), _Handler)
        self._server.publisher = self
        self.port = self._server.server_port
        self.url = f"http://{host}:{self.port}"
        self.feed_url = f"{self.url}/feed.xml"
        self.routes["/feed.xml"] = lambda handler: handler.answer(rss(self.items), kind="application/rss+xml")
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def use_tls(self, certificate, key):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)

    def post(self, html=None, **item):
        """Adds an item with the given RSS elements, and serves `html` at its link."""
        self.items.append(item)
        if html is not None:
            self.serve(item["link"], html)

    def edit(self, guid, /, **changes):
        next(item for item in self.items if item.get("guid") == guid).update(changes)

    def serve(self, path, body="", status=200, headers=None, kind="text/html; charset=utf-8"):
        self.routes[path] = lambda handler: handler.answer(body, status, headers, kind)

    def redirect(self, path, to, status=301):
        self.serve(path, status=status, headers={"Location": to})

    def hang(self, path):
        self.routes[path] = lambda handler: self.closing.wait()

    def drip(self, path, opening=b"HTTP/1.1 200 OK\r\n\r\n"):
        def dripping(handler):
            handler.wfile.write(opening)
            while not self.closing.wait(0.02):
                handler.wfile.write(b"x")

        self.routes[path] = dripping

    def paths(self):
        return [request.path for request in self.requests]


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """The fetcher hangs up on us in many tests."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        publisher = self.server.publisher
        publisher.requests.append(Request(self.path, self.headers, time.monotonic()))
        route = publisher.routes.get(self.path) or publisher.routes.get(self.path.partition("?")[0])
        route(self) if route else self.answer("Not found", 404)

    def answer(self, body, status=200, headers=None, kind="text/html; charset=utf-8"):
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | (headers or {})).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
