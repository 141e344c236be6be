"""All network work is done in visits: one thread takes one site, and polls and scrapes what is due there in turn.

So no site is asked for two things at once, and a slow one holds up a single thread.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from threading import Event

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from aggregator.articles import life
from aggregator.fetching.fetcher import FetchError, NoAnswerError
from aggregator.fetching.schedule import LONGEST_INTERVAL
from aggregator.models import Article, Site, Source
from aggregator.pipeline import polling, scraping
from aggregator.pipeline.health import beat
from aggregator.runtime import claims, deadlines, turns

THREADS = 64
VISIT_SECONDS = 60  # then the site queues again, so that others get their turn
MOST_SILENCES = 2  # pages in a row with no answer, after which the site's others are left for later


def due_sources() -> QuerySet[Source]:
    """The longest due first, and then the oldest."""
    return Source.objects.filter(next_poll_at__lte=timezone.now()).order_by("next_poll_at", "pk")


def due_sites() -> list[str]:
    """Those with work due and no visitor: first the ones with a feed to poll."""
    names = [*due_sources().values_list("site", flat=True)]
    names += claims.unclaimed(life.pages_due()).values_list("site", flat=True).distinct()
    busy = set(Site.objects.filter(claimed_until__gt=timezone.now()).values_list("name", flat=True)) if names else set()
    return [name for name in dict.fromkeys(names) if name not in busy]


def taking_turns() -> AbstractContextManager[None]:
    """For each of the many threads that visit. It holds no connection while it waits for a publisher, or is idle."""
    return turns.taking_turns(connection.close)


def visit(name: str, advance: Callable[[], object] = lambda: None, stop: Event | None = None) -> bool:
    """False if another has the site."""
    claim = claims.new_claim()
    Site.objects.bulk_create([Site(name=name)], ignore_conflicts=True)
    if not claims.unclaimed(Site.objects.filter(pk=name)).update(**claim):
        return False
    ours = Site.objects.filter(pk=name, claim=claim["claim"])
    end = time.monotonic() + VISIT_SECONDS
    silences: list[FetchError] = []
    try:
        while time.monotonic() < end and not (stop and stop.is_set()) and _do_next(name, silences):
            advance()
            beat("fetch")
            if not ours.update(claimed_until=timezone.now() + claims.LEASE):
                break
    finally:
        ours.update(**claims.RELEASED)
    return True


def release_abandoned(*, or_ours: bool = False) -> None:
    """Frees the sites and articles that dead processes held and, after a fault, those that this thread holds."""
    claims.abandoned(Site.objects.all(), or_ours=or_ours).update(**claims.RELEASED)
    life.release_abandoned(or_ours=or_ours)


def visit_any() -> None:
    for name in due_sites():
        if visit(name):
            return


def visit_all(advance: Callable[[], object] = lambda: None) -> None:
    """Visits sites side by side until nothing is due."""
    stop = Event()
    running: dict[Future[None], str] = {}

    def in_thread(name: str) -> None:
        with taking_turns():
            visit(name, advance, stop)

    with ThreadPoolExecutor(THREADS) as pool:
        try:
            while running or due_sources().exists() or life.pages_due().exists():
                release_abandoned()
                running |= {pool.submit(in_thread, name): name for name in due_sites() if name not in running.values()}
                if not running:
                    time.sleep(0.2)  # another process is visiting what is left
                for finished in wait(running, timeout=0.5).done:
                    del running[finished]
                    finished.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _do_next(name: str, silences: list[FetchError]) -> bool:
    if source := due_sources().filter(site=name).first():
        _poll_in_time(source)
        return True
    article = life.claim_page(name)
    if article is None:
        return False
    if len(silences) >= MOST_SILENCES:
        scraping.give_up(article, silences[-1])
    elif isinstance(error := _scrape_in_time(article), NoAnswerError):
        silences.append(error)
    else:
        silences.clear()
    return True


def _poll_in_time(source: Source) -> None:
    try:
        with deadlines.deadline(deadlines.BATCH_SECONDS):
            polling.poll(source)
    except deadlines.OverdueError:
        now, error = timezone.now(), f"Reading it took more than {deadlines.BATCH_SECONDS:g} seconds."
        Source.objects.filter(pk=source.pk).update(error=error, last_polled_at=now, next_poll_at=now + LONGEST_INTERVAL)


def _scrape_in_time(article: Article) -> FetchError | None:
    try:
        with deadlines.deadline(deadlines.PAGE_SECONDS):
            return scraping.scrape(article)
    except deadlines.OverdueError:
        reason = f"Reading the page took more than {deadlines.PAGE_SECONDS:g} seconds."
        return scraping.give_up(article, FetchError(article.url, reason, temporary=True))
