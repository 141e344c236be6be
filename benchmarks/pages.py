"""Times each kind of page and call on some sites that `benchmarks.large_site` made, taking them in turn.

    python -m benchmarks.pages HOME[=DATABASE_URL]... [--only WORD] [--queries]

Each request is for another article, tag, query or day where the page has one, and Django's cache is emptied before it.
"""

import gc
import multiprocessing
import os
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import cache as once
from pathlib import Path
from statistics import median
from typing import Any

from django.core.cache import cache
from django.db import connection
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils.text import slugify

from aggregator.cli import THREAD_POOLS
from aggregator.runtime import startup
from labeling.results import CATEGORIES

ROUNDS = 12
SLOW_QUERY = 0.004  # seconds
QUERIES = ["said", "people", '"the prime minister"', "police -london", "new york", "climate change", "football"]
OUTLINE = "Causes%0AEffects%0AReactions"
APP, STATE = "/reader/api/0/", "user/-/state/com.google/"


@once
def addresses() -> dict[str, list[str]]:
    from aggregator.models import Article, ArticleEntity, ArticleTag, Story, Storyline

    newest = list(Article.objects.order_by("-date").select_related("publisher")[:1000])
    articles = [article.pk for article in newest[:: len(newest) // ROUNDS]]
    stories = list(Story.objects.filter(lead__in=newest).order_by("-size").values_list("pk", flat=True)[:ROUNDS])
    storylines = Storyline.objects.alive(newest[0].date).order_by("-size").values_list("pk", flat=True)[:ROUNDS]
    tags, entities = (
        [slug for slug, _ in rows.filter(article__in=newest).values_list(slug).annotate(n=Count("*")).order_by("-n")]
        for rows, slug in ((ArticleTag.objects, "tag__slug"), (ArticleEntity.objects, "entity__slug"))
    )
    topics, categories = [tag.replace("-", "+") for tag in tags], list(map(slugify, CATEGORIES))
    days = [newest[0].date.date() - timedelta(days=back) for back in range(1, 11)]
    admin, ids = "/admin/aggregator/article/", f"{APP}stream/items/ids?n=1000&s={STATE}"
    return {
        "Category": [f"/category/{slug}/" for slug in categories],
        "Front page": ["/"],
        "Latest": [f"/latest/?page={page}" for page in range(1, 6)],
        "For you": ["/for-you/"],
        "Unread": ["/unread/"],
        "Unread and read": ["/unread/?show=all"],
        "Unread counts": ["/unread/counts/"],
        "Saved": ["/saved/"],
        "Catch-up": ["/catch-up/"],
        "Commonest tags": [f"/tag/{slug}/" for slug in tags],
        "Publisher": [f"/publisher/{article.publisher.slug}/" for article in newest if article.publisher],
        "Search": [f"/search/?q={query}" for query in QUERIES + topics],
        "Article": [f"/article/{pk}/" for pk in articles],
        "Largest stories": [f"/story/{pk}/" for pk in stories],
        "Storylines": ["/storylines/"],
        "Largest storylines": [f"/storyline/{pk}/" for pk in storylines],
        "Trending": [f"/trending/?category={slug}" for slug in ["", *categories]],
        "Trending, earlier days": [f"/trending/?day={day}" for day in days],
        "Commonest names": [f"/entity/{slug}/" for slug in entities],
        "Briefing": [f"/brief/?topic={topic}" for topic in topics],
        "Briefing, three typed sections": [f"/brief/?topic={topic}&outline={OUTLINE}" for topic in topics],
        "Atom feed": [f"/feed/?tag={slug}" for slug in tags],
        "Sources": ["/sources/"],
        "Interests": ["/interests/"],
        "API: articles": ["/api/v1/articles"],
        "API: search": [f"/api/v1/articles?q={query}" for query in QUERIES + topics],
        "API: article": [f"/api/v1/articles/{pk}" for pk in articles],
        "API: background": [f"/api/v1/articles/{pk}/background" for pk in articles],
        "API: stories": ["/api/v1/stories"],
        "API: storylines": ["/api/v1/storylines"],
        "API: trending": ["/api/v1/trending"],
        "API: unread": ["/api/v1/unread"],
        "API: subscriptions": ["/api/v1/subscriptions"],
        "App: subscriptions": [f"{APP}subscription/list"],
        "App: unread counts": [f"{APP}unread-count"],
        "App: unread ids": [f"{ids}reading-list&xt={STATE}read"],
        "App: 1,000 ids": [f"{ids}reading-list"],
        "App: starred ids": [f"{ids}starred"],
        "App: 100 items": [f"{APP}stream/contents?n=100"],
        "Admin: articles": [admin, *(f"{admin}?{by}" for by in ("stage__exact=30", "error=none", "source=imported"))],
        "Admin: article search": [f"{admin}?q={query}" for query in QUERIES],
        "Admin: tag search": [f"/admin/aggregator/tag/?q={topic}" for topic in topics],
        "Admin: status": ["/admin/", "/admin/status/"],
    }


@once
def first_reader() -> Any:
    """Signed in for pages and for apps. They follow a category and three storylines, and have voted."""
    from django.contrib.auth.models import User
    from django.test import Client

    from aggregator.models import Article
    from aggregator.news.storylines.listing import alive
    from aggregator.readers import accounts, interests
    from benchmarks.large_site import FIRST_READER

    user = User.objects.get(username=FIRST_READER)
    interests.set_stance(user, "category", "Science", "follow")
    for storyline in alive()[:3]:
        interests.set_stance(user, "storyline", str(storyline.pk), "follow")
    for article in Article.objects.order_by("-date")[:5]:
        interests.vote(user, article, 1)
    user.api_tokens.all().delete()
    token = accounts.new_api_token(user, "Benchmark")
    client = Client(headers={"host": "localhost", "authorization": f"GoogleLogin auth={token}"})
    client.force_login(user)
    return client


def open_site(site: str) -> None:
    home, _, database = site.partition("=")
    os.environ |= {"BACKSTORY_HOME": home, "DATABASE_URL": database}
    startup.start_django()
    startup.migrate()
    from aggregator.commands.serve import warm_up

    warm_up()


def cpu_seconds() -> float:
    """With that of the PostgreSQL process that serves us, which must be on this Linux machine."""
    if connection.vendor != "postgresql":
        return time.process_time()
    nanoseconds = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text().split()[0]
    return time.process_time() + int(nanoseconds) / 1e9


def milliseconds(kind: str, turn: int) -> float:
    client, address = first_reader(), addresses()[kind][turn % len(addresses()[kind])]
    cache.clear()
    gc.collect()
    started = cpu_seconds()
    assert client.get(address).status_code == 200, address
    return 1000 * (cpu_seconds() - started)


def slow_queries(kind: str) -> list[str]:
    with CaptureQueriesContext(connection) as captured:
        milliseconds(kind, 0)
    return [f"    {one['time']} s: {one['sql'][-700:]}" for one in captured if float(one["time"]) >= SLOW_QUERY]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+", metavar="HOME")
    parser.add_argument("--only", action="append", default=[], help="time the pages whose names hold this")
    parser.add_argument("--queries", action="store_true", help="print the last site's slow queries")
    options = parser.parse_args()
    os.environ |= dict.fromkeys(THREAD_POOLS, "1")
    sites = [ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), open_site, (one,)) for one in options.sites]
    print(
        "| CPU ms: median / slowest | " + " | ".join(Path(one.partition("=")[0]).name for one in options.sites) + " |"
    )
    print("|---|" + "--:|" * len(sites))
    for kind in sites[0].submit(addresses).result():
        if any(word in kind for word in options.only or [""]):
            # The first turn compiles the page's templates, and is left out.
            turns = [[site.submit(milliseconds, kind, turn).result() for site in sites] for turn in range(-1, ROUNDS)]
            cells = (f"{median(times):.0f} / {max(times):.0f}" for times in zip(*turns[1:], strict=True))
            print(f"| {kind} | {' | '.join(cells)} |", flush=True)
            for query in sites[-1].submit(slow_queries, kind).result() if options.queries else ():
                print(query)


if __name__ == "__main__":
    main()
