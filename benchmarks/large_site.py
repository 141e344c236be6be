"""Grows the trial site in BACKSTORY_HOME, on either database, and gives it feeds and 50 readers.

    backstory import ARTICLES
    python -m benchmarks.large_site [--articles 500000]

Its articles are repeated further back in time. Each repeat has new ids and dates, new tags and entities in place of
those that one article alone has, and some of its rarer words changed in the index, so that it is an article on the same
subject and not a copy. With `--articles 0` nothing is repeated, which makes the small site to compare it with.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

import numpy as np
from django.db import connection, transaction
from django.db.models import Count, Max, Min
from django.utils import timezone
from tqdm import tqdm

from aggregator.runtime.startup import start_django
from labeling.index.article_index import document_of
from labeling.index.profile import Profile

STRIDE = 100_000  # between the ids of one repeat and the next
RARE_IDF, RENAMED = 4, 0.4
LONG_RUN = 10  # the largest storyline goes on through so many repeats
FEEDS, READERS, FEEDS_OF_A_READER, FEEDS_OF_THE_FIRST = 400, 50, 20, 100
UNREAD_FOR, SAVED_EVERY = timedelta(days=3), 200
FIRST_READER = "reader 0"
# SQL for a column of the n-th repeat, in which @ is the original value. Other columns are repeated as they are.
KEY, NAME = f"@ + n * {STRIDE}", "@ || '-' || n"
RARE_KEY = f"CASE WHEN @ IN (SELECT id FROM rare) THEN {KEY} ELSE @ END"
DATE = {"sqlite": "datetime(@, (-n * days) || ' days')", "postgresql": "@ - n * days * interval '1 day'"}
PLAIN_INDEXES = {
    "sqlite": "SELECT name, sql FROM sqlite_master WHERE tbl_name = %s AND type = 'index' AND sql IS NOT NULL",
    "postgresql": "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s AND indexdef NOT LIKE '%%UNIQUE%%'",
}


@contextmanager
def without_indexes(table: str) -> Iterator[None]:
    """Building one afresh is many times faster than keeping it up."""
    cursor = connection.cursor()
    cursor.execute(PLAIN_INDEXES[connection.vendor], [table])
    indexes = cursor.fetchall()
    for name, _ in indexes:
        cursor.execute(f'DROP INDEX "{name}"')
    yield
    for _, statement in indexes:
        cursor.execute(statement)


def repeat(name: str, where: str = "TRUE", /, **changes: str) -> None:
    table, cursor = f"aggregator_{name}", connection.cursor()
    columns = [column.name for column in connection.introspection.get_table_description(cursor, table)]
    values = {
        f'"{c}"': changes.get(c, "@").replace("@", f'original."{c}"') for c in columns if c in changes or c != "id"
    }
    with transaction.atomic(), without_indexes(table):
        cursor.execute(f"CREATE TEMP TABLE original AS SELECT * FROM {table} WHERE {where}")
        selected = f"SELECT {', '.join(values.values())} FROM repeats CROSS JOIN original"
        cursor.execute(f"INSERT INTO {table} ({', '.join(values)}) {selected}")
        cursor.execute("DROP TABLE original")
    print(f"Repeated {table}", flush=True)


def start_repeats(articles: int) -> None:
    """Until `finish_repeats`, nothing is checked or journalled."""
    from aggregator.models import Article

    site = Article.objects.aggregate(count=Count("*"), first=Min("date"), last=Max("date"))
    cursor = connection.cursor()
    unchecked = {"sqlite": "PRAGMA foreign_keys = OFF", "postgresql": "SET session_replication_role = replica"}
    cursor.execute(unchecked[connection.vendor])
    if connection.vendor == "sqlite":
        cursor.execute("PRAGMA journal_mode = OFF")
        cursor.execute("PRAGMA cache_size = -1000000")
    cursor.execute("CREATE TEMP TABLE repeats (n bigint, days bigint)")
    rows = [(n, (site["last"] - site["first"]).days + 1) for n in range(1, -(-articles // site["count"]))]
    cursor.executemany("INSERT INTO repeats VALUES (%s, %s)", rows)


def finish_repeats() -> None:
    from django.apps import apps
    from django.core.management.color import no_style

    if connection.vendor == "postgresql":
        for statement in [*connection.ops.sequence_reset_sql(no_style(), apps.get_models()), "VACUUM ANALYZE"]:
            connection.cursor().execute(statement)
    connection.close()


def grow_tables(articles: int) -> None:
    start_repeats(articles)
    cursor, date = connection.cursor(), DATE[connection.vendor]
    repeat("article", id=KEY, public_id="@ || ' ' || n", url_key="substr(@, 1, 24) || n", date=date, published=date)
    repeat("body", article_id=KEY)
    repeat("labelling", article_id=KEY)
    for kind in ("tag", "entity"):
        rare = f"SELECT {kind}_id AS id FROM aggregator_article{kind} GROUP BY {kind}_id HAVING count(*) = 1"
        cursor.execute(f"CREATE TEMP TABLE rare AS {rare}")
        repeat(kind, "id IN (SELECT id FROM rare)", id=KEY, key="@ || '~' || n", slug="@ || '--' || n", name=NAME)
        repeat(f"article{kind}", article_id=KEY, date=date, **{f"{kind}_id": RARE_KEY})
        cursor.execute("DROP TABLE rare")
    repeat("story", id=KEY, lead_id=KEY, merged_into_id=KEY, first_published=date, last_published=date)
    repeat("placement", article_id=KEY, story_id=KEY, copy_of_id=KEY)
    repeat("link", article_id=KEY, earlier_id=KEY)
    days = {"first_published": date, "last_published": date, "momentum": "@ - n * days"}
    repeat("storyline", id=KEY, parent_id=KEY, merged_into_id=KEY, lead_id=KEY, **days)
    repeat("membership", article_id=KEY, storyline_id=KEY, strand_id=KEY, date=date)
    repeat("chronicle", storyline_id=KEY)
    finish_repeats()


def lengthen_a_storyline() -> None:
    from aggregator.models import Membership, Storyline
    from aggregator.pipeline import chronicles

    largest = Storyline.objects.filter(pk__lt=STRIDE).latest("size")
    repeats = [largest.pk + n * STRIDE for n in range(1, LONG_RUN)]
    Membership.objects.filter(storyline__in=repeats).update(storyline=largest, strand=None)
    Storyline.objects.filter(pk__in=repeats).delete()
    largest.size = largest.size_when_named = largest.members().count()
    largest.save()
    chronicles.update([largest.pk])


def list_articles(feed: str) -> None:
    """`feed` is SQL for the id of the source that lists each article."""
    keys = "guid_key, link_key, title_key, text_key, date_key, revision_key"
    with without_indexes("aggregator_listing"):
        connection.cursor().execute(
            f"INSERT INTO aggregator_listing (source_id, article_id, seen_on, {keys})"
            f" SELECT {feed}, id, %s, {', '.join(['url_key'] * 6)} FROM aggregator_article ORDER BY date",
            [timezone.now().date()],
        )


def add_readers() -> None:
    """Each has read all but the last three days of their feeds. The first is an administrator, with more feeds."""
    from django.contrib.auth.models import User

    from aggregator.models import Article, Source
    from aggregator.readers.folders import folder_at

    never = timezone.now() + timedelta(days=3650)
    sources = [
        Source.objects.create(
            pk=n, url=f"http://127.0.0.1:9/{n}", title=f"Feed {n}", owner="readers", next_poll_at=never
        )
        for n in range(1, FEEDS + 1)
    ]
    list_articles(f"1 + (id * 7919 + id / {STRIDE} * 104729) %% {FEEDS}")
    chance = np.random.default_rng(0)
    for number in range(READERS):
        user = User.objects.create_user(f"reader {number}", is_staff=not number, is_superuser=not number)
        for at in chance.choice(FEEDS, FEEDS_OF_A_READER if number else FEEDS_OF_THE_FIRST, replace=False):
            subscription = user.subscriptions.create(source=sources[at], is_own=True)
            subscription.folders.add(folder_at(user, [f"Subject {at % 5}"]))
    last_read = connection.ops.adapt_datetimefield_value(Article.objects.latest("date").date - UNREAD_FOR)
    with without_indexes("aggregator_mark"):
        connection.cursor().execute(
            "INSERT INTO aggregator_mark (user_id, article_id, read_at, saved_at, vote)"
            f" SELECT user_id, article.id, date, CASE WHEN article.id %% {SAVED_EVERY} = 0 THEN date END, 0"
            " FROM aggregator_subscription JOIN aggregator_listing USING (source_id)"
            " JOIN aggregator_article AS article ON article.id = article_id WHERE date < %s ORDER BY 1, 2",
            [last_read],
        )


def renamed(profile: Profile, rare: np.ndarray, chance: np.random.Generator) -> Profile:
    salts = chance.integers(1, 50, len(rare), np.uint32) * (rare & (chance.random(len(rare)) < RENAMED))
    vocabulary = profile.vocabulary ^ salts
    order = np.argsort(vocabulary)
    sequence = np.argsort(order).astype(np.uint16)[profile.sequence]
    return replace(profile, vocabulary=vocabulary[order], sequence=sequence, weights=profile.weights[order])


def grow_index() -> None:
    from aggregator.index.catching_up import caught_up
    from aggregator.index.contents import labelled_articles
    from aggregator.models import Article, Tag

    index = caught_up().index()
    if index.searcher.num_docs == Article.objects.count():
        return  # nothing was repeated, or it was copied from the same site on the other database
    ids = list(Article.objects.filter(pk__lt=STRIDE).values_list("pk", flat=True))
    articles, profiles = labelled_articles(ids), index.profiles(ids)
    rare_words = {pk: index.frequencies.idf(profile.vocabulary) > RARE_IDF for pk, profile in profiles.items()}
    repeated = Tag.objects.filter(pk__range=(STRIDE, 2 * STRIDE)).values_list("key", flat=True)
    rare_tags = {key.removesuffix("~1") for key in repeated}
    repeats = list(Article.objects.filter(pk__gte=STRIDE).order_by("date").values_list("pk", "date"))
    chance = np.random.default_rng(0)
    with index.writing() as writer:
        for pk, date in tqdm(repeats, "Indexing", disable=None):
            n, original = divmod(pk, STRIDE)
            profile = replace(renamed(profiles[original], rare_words[original], chance), time=int(date.timestamp()))
            tags = [f"{key}~{n}" if key in rare_tags else key for key in articles[original].tags]
            writer.add_document(document_of(pk, replace(articles[original], tags=tags), profile))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=500_000)
    articles = parser.parse_args().articles
    start_django()
    from django.contrib.auth.models import User

    from aggregator.models import Article, Source
    from aggregator.readers.delivery import deliver

    if Source.objects.exists() or User.objects.exists() or not Article.objects.exists():
        sys.exit("This changes the site for good. Give it a new one that holds imported articles and nothing else.")
    if articles and not Article.objects.filter(pk__gte=STRIDE).exists():
        grow_tables(articles)
        lengthen_a_storyline()
    grow_index()
    add_readers()
    for user in User.objects.all():
        deliver(user)
    finish_repeats()


if __name__ == "__main__":
    main()
