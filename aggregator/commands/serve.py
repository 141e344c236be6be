"""`backstory serve`. It brings Django up itself, because the settings depend on where it listens."""

import gc
import os
import signal
import socket
import time
from argparse import ArgumentParser, Namespace
from threading import Event, Thread

from aggregator.errors import BackstoryError
from aggregator.runtime import memory, startup
from aggregator.runtime.supervisor import Supervisor
from aggregator.runtime.web_server import Lane, LanedServer

PAGES = Lane("pages", threads=8, most_waiting=200)
FORMS = Lane("forms", threads=4)  # they may wait for the database's writer
LINKS = Lane("links and texts", threads=8)  # they wait for other sites, or for the labeller
BRIEFINGS = Lane("briefings", threads=1)  # they only compute, so more threads would just slow the pages
HEALTH = Lane("health checks", threads=2)
SAMPLES_SECONDS = 60
SLOW_FORMS = ("/label/", "/api/v1/label", "/sources/", "/api/v1/subscriptions", "/sources/stars/")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="the port to listen on (default: %(default)s)")
    parser.add_argument("--workers", type=int, default=1, metavar="N", help="labelling processes (default: 1)")
    parser.add_argument("--web-only", action="store_true", help="leave workers and scheduler to other processes")


def run(options: Namespace) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored
    os.environ["BACKSTORY_HOST"] = options.host
    memory.share_heaps()
    listener = _listen(options.host, options.port)
    startup.start_django()
    startup.migrate()
    stop = Event()
    supervisor = None
    try:
        _fill_a_new_site()
        server = _web_server(listener)
        if not options.web_only:
            from aggregator.alerts import tasks as alerts
            from aggregator.pipeline import scheduler

            supervisor = Supervisor(["fetch"] + ["label"] * options.workers, stop)
            Thread(target=scheduler.run, args=[stop, alerts.sweep], daemon=True).start()
            _wait_for_samples()
        _announce(options.host, listener.getsockname()[1])
        server.run()  # until Ctrl-C
    finally:
        if supervisor:
            supervisor.end()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise BackstoryError(f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port.") from error


def _fill_a_new_site() -> None:
    from aggregator.fetching.networks import allowed_networks
    from aggregator.pipeline import samples
    from aggregator.runtime.analysis import fetch_models

    allowed_networks()  # a malformed setting stops us now, not at the first poll
    fetch_models()
    samples.load_if_new()


def _wait_for_samples() -> None:
    """So that a new site's first page is whole. A worker labels them, or the models would stay in this process."""
    from aggregator.models import Article

    end = time.monotonic() + SAMPLES_SECONDS
    while Article.objects.filter(is_sample=True, due_at__isnull=False).exists() and time.monotonic() < end:
        time.sleep(0.1)


def _lane_of(method: str, path: str, query: str) -> Lane:
    if path == "/healthz":
        return HEALTH
    if path in ("/brief/", "/api/v1/briefing") and query:
        return BRIEFINGS
    if method in ("GET", "HEAD") or path == "/reader/api/0/stream/items/contents":
        return PAGES
    is_slow = path in SLOW_FORMS or path.endswith("/hurry/") or path.startswith("/reader/api/0/subscription/")
    return LINKS if is_slow else FORMS


def _web_server(listener: socket.socket) -> LanedServer:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application

    from aggregator.readers.access import LARGEST_UPLOAD

    warm_up()
    return LanedServer(
        get_wsgi_application(),
        listener,
        [PAGES, FORMS, LINKS, BRIEFINGS, HEALTH],
        _lane_of,
        ident="Backstory",
        max_request_body_size=2 * LARGEST_UPLOAD,
        url_scheme=settings.SITE_URL.partition(":")[0] or "http",
        trusted_proxy=settings.TRUSTED_PROXY,
        trusted_proxy_headers={"x-forwarded-for"},
        clear_untrusted_proxy_headers=not settings.SITE_IS_LOCAL,  # there, they show that a request is not local
    )


def warm_up() -> None:
    """Work that is done once, so that no reader waits for it."""
    from django.urls import reverse

    from aggregator.news.trends.trending import trending

    reverse("front")  # imports every view
    trending()  # reads the counts that later calls only bring up to date
    gc.collect()
    gc.freeze()  # otherwise each full collection walks every loaded module, which pauses a page for 100 ms


def _announce(host: str, port: int) -> None:
    from django.conf import settings

    from aggregator.readers.accounts import setup_path

    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = settings.SITE_URL or f"http://{shown}:{port}"
    lines = [f"Backstory is running at {address}/"]
    if path := setup_path():
        lines.append(f"Make the first administrator with this link, which works once: {address}{path}")
    print(*lines, "Ctrl-C stops it.", sep="\n", flush=True)
