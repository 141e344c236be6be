"""Compares Unread's pages with a category's, for one reader of 1,000 feeds who has 100,000 unread articles.

    backstory import ARTICLES
    python -m benchmarks.unread [--only WORD] [--rounds N] [--queries]

It grows the trial site in BACKSTORY_HOME to 500,000 articles, for good. Only the rows that these pages read are
repeated, so the search index stays small and a category's page is quicker than on a site that really has so many.
"""

import gc
import sys
from argparse import ArgumentParser
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import median
from typing import Any

from django.core.cache import cache
from django.db import connection, transaction
from django.db.models import Count
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.text import slugify

from aggregator.runtime.startup import start_django
from benchmarks.large_site import (
    DATE,
    KEY,
    STRIDE,
    finish_repeats,
    list_articles,
    repeat,
    start_repeats,
    without_indexes,
)
from benchmarks.pages import cpu_seconds

ARTICLES, FEEDS, UNREAD = 500_000, 1_000, 100_000
READER = "reader of a thousand feeds"


def grow() -> None:
    start_repeats(ARTICLES)
    date = DATE[connection.vendor]
    repeat("article", id=KEY, public_id="@ || ' ' || n", url_key="substr(@, 1, 24) || n", date=date, published=date)
    repeat("story", id=KEY, lead_id=KEY, merged_into_id=KEY, first_published=date, last_published=date)
    repeat("placement", article_id=KEY, story_id=KEY, copy_of_id=KEY, neighbours="substr(@, 1, 0)")


@transaction.atomic
def subscribe() -> None:
    """Ten folders of five, with 20 feeds in each. The busiest feed has one article in 60.

    The last folder is all read, and so are the others' oldest articles.
    """
    from django.contrib.auth.models import User

    from aggregator.models import Article, Source
    from aggregator.readers.folders import folder_at

    user, cursor = User.objects.create_user(READER), connection.cursor()
    for number in range(FEEDS):
        source = Source.objects.create(pk=number + 1, url=f"http://127.0.0.1:9/{number}", title=f"Feed {number}")
        path = [f"Subject {number // 100}", f"Part {number // 20 % 5}"]
        user.subscriptions.create(source=source, is_own=True).folders.add(folder_at(user, path))
    mixed = f"((id * 7919 + id / {STRIDE} * 104729) %% {FEEDS})"
    feed = f"1 + CASE WHEN id %% 2 = 0 THEN {mixed} * {mixed} / {FEEDS} ELSE ({mixed} + id / 2) %% {FEEDS} END"
    list_articles(feed)
    with_unread = Article.objects.filter(listings__source__lte=FEEDS - 100).order_by("-date")
    last_read = connection.ops.adapt_datetimefield_value(with_unread[UNREAD].date)
    with without_indexes("aggregator_mark"):
        cursor.execute(
            "INSERT INTO aggregator_mark (user_id, article_id, read_at, vote)"
            " SELECT %s, id, date, 0 FROM aggregator_article"
            " WHERE date <= %s OR id IN (SELECT article_id FROM aggregator_listing WHERE source_id > %s)",
            [user.pk, last_read, FEEDS - 100],
        )


def milliseconds(work: Callable[[], Any]) -> float:
    """What it changes is rolled back."""
    cache.clear()
    gc.collect()
    with transaction.atomic():
        started = cpu_seconds()
        answer = work()
        spent = cpu_seconds() - started
        transaction.set_rollback(True)
    assert answer.status_code in (200, 302), answer
    return 1000 * spent


def cases(client: Any, user: Any) -> dict[str, Callable[[], Any]]:
    from aggregator.models import Article, Listing, Reader
    from aggregator.readers.unread import Cursor

    def get(address: str, **habits: Any) -> Any:
        Reader.objects.filter(user=user).update(**habits)
        return client.get(address)

    def after_arrivals() -> Any:
        Listing.objects.bulk_create(Listing(source_id=500 + n, article=one) for n, one in enumerate(newest))
        return client.get("/unread/")

    def mark_all(key: str) -> Any:
        return client.post("/unread/mark/", {"list": key, "moment": timezone.now() + timedelta(days=1)})

    newest = list(Article.objects.order_by("-date")[:20])
    categories = Article.objects.filter(pk__lt=STRIDE).values_list("category").annotate(n=Count("*")).order_by("-n")
    deep = Cursor(*user.unread.order_by("date").values_list("date", "article")[UNREAD // 2])
    big, small, cleared = (user.folders.get(name=f"Subject {n}") for n in (0, 5, 9))
    small = small.children.first()
    return {
        "A category's page": partial(get, f"/category/{slugify(categories[0][0])}/"),
        "Unread": partial(get, "/unread/"),
        "Unread, oldest first": partial(get, "/unread/", oldest_first=True),
        "Unread, 50,000 down": partial(get, f"/unread/?after={deep}"),
        "Unread, as headlines": partial(get, "/unread/", layout="headlines"),
        "Unread, after 20 arrivals": after_arrivals,
        "A folder of 100 feeds": partial(get, big.get_absolute_url()),
        "A folder of 20 feeds": partial(get, small.get_absolute_url()),
        "A folder that is all read": partial(get, cleared.get_absolute_url()),
        "The busiest feed": partial(get, "/source/1/"),
        "A quiet feed": partial(get, "/source/890/"),
        "All articles": partial(get, "/unread/?show=all"),
        "All of 100 feeds": partial(get, f"{big.get_absolute_url()}?show=all"),
        "All of 20 feeds": partial(get, f"{small.get_absolute_url()}?show=all"),
        "All of the busiest feed": partial(get, "/source/1/?show=all"),
        "Every count": partial(get, "/unread/counts/"),
        "Next unread": partial(get, f"/unread/next/?list=folder/{big.pk}&article={newest[0].pk}"),
        "Marking one read": partial(client.post, f"/article/{newest[0].pk}/mark/", {"read": "on", "named": ""}),
        "Marking 20 feeds read": partial(mark_all, f"folder/{small.pk}"),
        "Marking everything read": partial(mark_all, "unread"),
    }


def print_slow_queries(work: Callable[[], Any]) -> None:
    with CaptureQueriesContext(connection) as captured:
        milliseconds(work)
    for query in sorted(captured, key=lambda query: -float(query["time"]))[:4]:
        with connection.cursor() as cursor:
            if query["sql"].startswith(("SELECT", "INSERT", "UPDATE", "DELETE")) and float(query["time"]) > 0.005:
                cursor.execute(f"{connection.ops.explain_query_prefix()} {query['sql']}")
                plan = (f"        {str(row[-1])[:140]}" for row in cursor.fetchall())
                print(f"    {query['time']} s: {query['sql'][:200]}", *plan, sep="\n")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="time the cases whose names hold this")
    parser.add_argument("--queries", action="store_true", help="print each case's slowest queries, with their plans")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    start_django()
    from django.contrib.auth.models import User
    from django.test import Client

    from aggregator.models import Article, Source, Unread
    from aggregator.readers.delivery import deliver

    if not User.objects.filter(username=READER).exists():
        if Source.objects.exists() or User.objects.exists() or not Article.objects.exists():
            sys.exit("This changes the site for good. Give it a new one that holds imported articles and nothing else.")
        if not Article.objects.filter(pk__gte=STRIDE).exists():
            grow()
        subscribe()
        finish_repeats()
    if not Unread.objects.exists():
        deliver(User.objects.get())
        finish_repeats()
    user, client = User.objects.get(username=READER), Client(headers={"host": "localhost"})
    client.force_login(user)
    (_, category), *others = cases(client, user).items()
    print(f"| {Article.objects.count():,} articles, {user.unread.count():,} unread | CPU ms | Times a category's |")
    print("|---|--:|--:|")
    for warming in (category, others[0][1]):
        milliseconds(warming)
    for name, work in others:
        if options.only in name:
            rounds = [
                (milliseconds(work), milliseconds(category))
                for _ in range(1 if "everything" in name else options.rounds)
            ]
            own, baseline = map(median, zip(*rounds, strict=True))
            print(f"| {name} | {own:.0f} | {own / baseline:.1f} |", flush=True)
            if options.queries:
                print_slow_queries(work)


if __name__ == "__main__":
    main()
