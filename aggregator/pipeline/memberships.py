"""Turns threads into what pages read: storylines with their names and counts, and each article's membership."""

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime, timedelta

from django.db.models import F, Q
from django.db.models.functions import Substr

from aggregator.models import Article, Labelling, Membership, StoredThread, Storyline, ThreadPlace
from aggregator.pipeline import chronicles
from aggregator.runtime.batches import batched
from labeling.storylines.naming import OPENING, Telling, name_of

CHUNK = 500  # ids in one query
HALF_LIFE = timedelta(days=1)  # of an article's part in its storyline's momentum
LATEST = 500  # articles that a storyline's momentum and name are worked out from
TELLINGS = 40  # of those, evenly spread, are read for its name
GROWTH_TO_RENAME = 1.2
LEAD_PERIOD, LEAD_CANDIDATES = timedelta(hours=24), 50

Home = tuple[int, int | None]  # a storyline, and perhaps a strand of it


def with_those_above(thread_ids: Iterable[int | None]) -> dict[int, StoredThread]:
    """The threads, those that they hang under, and so on up."""
    found: dict[int, StoredThread] = {}
    wanted = set(filter(None, thread_ids))
    while wanted:
        rows = StoredThread.objects.select_related("storyline").in_bulk(wanted)
        found |= rows
        wanted = {row.under_id for row in rows.values() if row.under_id} - found.keys()
    return found


def head_of(thread: StoredThread, threads: Mapping[int, StoredThread]) -> StoredThread:
    """The thread that stands for its outermost storyline, or for a strand that an editor has settled."""
    while thread.under_id and not (thread.storyline and thread.storyline.edited):
        thread = threads[thread.under_id]
    return thread


def _home(thread: StoredThread, threads: Mapping[int, StoredThread]) -> Home | None:
    head, own = head_of(thread, threads).storyline, thread.storyline_id
    if head is None:
        return None
    return _outermost(head), None if own == _outermost(head) else own


def _outermost(of_head: Storyline) -> int:
    return of_head.parent_id if of_head.parent_id and of_head.edited else of_head.pk


def refile(article_ids: Collection[int], merged: Iterable[int] = (), *, forget: bool = False) -> None:
    """Makes these articles' memberships follow their threads, and brings their storylines and any `merged` up to date.

    With `forget`, the storylines that they leave are named again, since a name may have come from them.
    """
    concerned, touched, dates = set(merged), set[int | None](), list[datetime]()
    any_left = bool(concerned)
    for chunk in batched(sorted(article_ids), CHUNK):
        wanted, present = _wanted(chunk), Membership.objects.in_bulk(chunk)
        different = {pk for pk in chunk if _state(wanted.get(pk)) != _state(present.get(pk))}
        any_left |= not different.isdisjoint(present)
        dates += [row.date for row in wanted.values()]
        for row in [*wanted.values(), *present.values()]:
            concerned.add(row.storyline_id)
            if row.pk in different:
                touched.update([row.storyline_id, row.strand_id])
        Membership.objects.filter(pk__in=different).delete()
        Membership.objects.bulk_create(row for pk, row in wanted.items() if pk in different)
    storylines = Storyline.objects.filter(pk__in=filter(None, touched), merged_into=None)
    strands_last = F("parent").asc(nulls_first=True)  # a strand's name avoids its parent's
    for storyline in storylines.order_by(strands_last, "pk"):
        _summarise(storyline, must_rename=forget)
    if concerned:
        chronicles.update(concerned, since=None if any_left else min(dates))


def _state(row: Membership | None) -> tuple:
    return (row.storyline_id, row.strand_id, row.date) if row else ()


def _wanted(article_ids: list[int]) -> dict[int, Membership]:
    places = ThreadPlace.objects.filter(pk__in=article_ids, thread__isnull=False)
    rows = list(places.values_list("pk", "thread", "article__date", "article__audience"))
    threads = with_those_above(thread for _, thread, _, _ in rows)
    return {
        pk: Membership(article_id=pk, storyline_id=home[0], strand_id=home[1], date=date, audience=audience)
        for pk, thread, date, audience in rows
        if (home := _home(threads[thread], threads))
    }


def rehome(thread_ids: Iterable[int]) -> list[int]:
    """These threads hang somewhere new, and so do all under them. Returns the articles to refile."""
    ids = set(thread_ids)
    level = set(ids)
    while (
        level := {
            pk
            for chunk in batched(level, CHUNK)
            for pk in StoredThread.objects.filter(under__in=chunk).values_list("pk", flat=True)
        }
        - ids
    ):
        ids |= level
    threads = with_those_above(ids)
    for thread in map(threads.__getitem__, ids):
        own, head = thread.storyline, head_of(thread, threads)
        if own and not own.edited:
            parent = None if head is thread or not head.storyline else _outermost(head.storyline)
            if parent != own.parent_id:
                Storyline.objects.filter(pk=own.pk).update(parent=parent, size_when_named=0)
    places = ThreadPlace.objects.values_list("pk", flat=True)
    return [pk for chunk in batched(ids, CHUNK) for pk in places.filter(thread__in=chunk)]


def absorb(kept: Storyline, gone: Storyline) -> list[int]:
    """`gone` then leads to `kept`, which has its threads and strands. Returns the articles to refile."""
    articles = list(gone.members().values_list("pk", flat=True))
    StoredThread.objects.filter(storyline=gone).update(storyline=kept)
    gone.strands.exclude(pk=kept.pk).update(parent=kept.parent_id or kept.pk)
    Storyline.objects.filter(Q(pk=gone.pk) | Q(merged_into=gone)).update(
        merged_into=kept, parent=None, lead=None, first_published=None, last_published=None, size=0, momentum=0
    )
    return articles


def _summarise(storyline: Storyline, *, must_rename: bool) -> None:
    members = storyline.members()
    latest = list(members.values_list("pk", "date")[:LATEST])
    if not latest:
        Storyline.objects.filter(pk=storyline.pk).delete()
        return
    newest = latest[0][1]
    recent = sum(0.5 ** ((newest - date) / HALF_LIFE) for _, date in latest)
    storyline.momentum = newest.timestamp() / HALF_LIFE.total_seconds() + math.log2(recent)
    storyline.first_published, storyline.last_published = members.values_list("date", flat=True).last(), newest
    storyline.size = members.count()
    storyline.lead_id = _lead(storyline, [pk for pk, date in latest[:LEAD_CANDIDATES] if date >= newest - LEAD_PERIOD])
    storyline.save()
    if not storyline.renamed and (must_rename or storyline.size >= GROWTH_TO_RENAME * storyline.size_when_named):
        name_again(storyline)


def name_again(storyline: Storyline) -> None:
    latest = list(storyline.members().values_list("pk", flat=True)[:LATEST])
    tellings = _tellings(latest[:: math.ceil(len(latest) / TELLINGS)])
    name = name_of(tellings, [storyline.parent.name] if storyline.parent else []) if tellings else storyline.name
    Storyline.objects.filter(pk=storyline.pk).update(name=name, size_when_named=storyline.size)


def _lead(storyline: Storyline, article_ids: list[int]) -> int:
    """A report before a column, from the storyline's own thread, and from the most covered story."""
    rows = Article.objects.filter(pk__in=article_ids).values_list(
        "pk",
        "date",
        "placement__is_report",
        "thread_place__thread__storyline",
        "placement__story__size",
        "placement__copy_of",
    )
    ranks = {
        pk: (bool(is_report), not original, of_thread == storyline.pk, story_size or 0, date, pk)
        for pk, date, is_report, of_thread, story_size, original in rows
    }
    return max(ranks, key=ranks.__getitem__)


def _tellings(article_ids: list[int]) -> list[Telling]:
    labellings = Labelling.objects.defer("vector").in_bulk(article_ids)
    articles = Article.objects.filter(pk__in=labellings).order_by("date", "pk")
    rows = articles.values_list("pk", "title", Substr("body__text", 1, OPENING), "language")
    return [
        Telling(title, text, labellings[pk].found_entities(), labellings[pk].found_keyphrases(), language or "en")
        for pk, title, text, language in rows
    ]
