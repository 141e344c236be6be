"""Keeps each storyline's page in step with its articles. Only the days on which something changed are done again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zlib import crc32

from django.db.models import OuterRef, Subquery

from aggregator.articles.entities import as_shown
from aggregator.models import (
    Article,
    ArticleEntity,
    ArticleNotes,
    Chronicle,
    ChronicleDay,
    IndexChange,
    Link,
    Membership,
    Storyline,
)
from aggregator.models.audience import seeing_everything
from aggregator.runtime.batches import batched
from aggregator.runtime.locks import serial_transaction
from labeling.chronicle.days import Account, Day, Summary
from labeling.chronicle.figures import Figure, find_figures
from labeling.chronicle.involved import Involved, in_their_own_right, role_of
from labeling.chronicle.remarks import worth_quoting
from labeling.chronicle.sentences import TellingSentence, telling_sentences
from labeling.results import FoundEntity

CHUNK = 200  # articles in one query
RECENT = timedelta(days=10)
MAIN_NAMES = 10  # of an article

_MEMBER = ("article_id", "change", "article__placement__story", "article__placement__copy_of", "date", "strand")
_DIGEST = ("storyline", "day", "digest")
_LAST_CHANGE = Subquery(IndexChange.objects.filter(article=OuterRef("article")).values("pk")[:1])


@seeing_everything()
@serial_transaction("stories")
def update(storyline_ids: Iterable[int], since: datetime | None = None) -> None:
    """These storylines and their strands, after any article has come, gone or changed.

    `since` promises that none has gone, and that none of an earlier date has changed. Earlier days are then not read.
    """
    outermost = Storyline.objects.filter(pk__in=list(storyline_ids)).values_list("pk", "parent")
    for pk in sorted({parent or pk for pk, parent in outermost}):
        living = [pk, *Storyline.objects.filter(parent=pk).values_list("pk", flat=True)]
        merged = Storyline.objects.filter(merged_into__in=living).values_list("pk", flat=True)
        before: dict[int, dict[date, int]] = {one: {} for one in [*living, *merged]}
        for one, day, digest in ChronicleDay.objects.filter(storyline__in=before).values_list(*_DIGEST):
            before[one][day] = digest
        first = _day_of(since) if since else date.min
        members = _members_from(first, pk, before)
        if since and not all(_sums_the_same(members[one], before[one], first) for one in before):
            first, members = date.min, _members_from(date.min, pk, before)
        accounts: dict[int, Account] = {}
        for one in before:
            _update(one, members[one], before[one], first, accounts)


def _day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def _members_from(first: date, outermost: int, parts: Iterable[int]) -> dict[int, list[Any]]:
    """Of a storyline and of each of its strands, in time order."""
    rows = Membership.objects.filter(storyline=outermost, date__gte=datetime.combine(first, time.min, UTC))
    members = list(rows.annotate(change=_LAST_CHANGE).order_by("date", "article_id").values_list(*_MEMBER, named=True))
    return {one: [member for member in members if one in (outermost, member.strand)] for one in parts}


def _sums_the_same(members: Sequence[Any], days: Collection[date], first: date) -> bool:
    """Whether these latest members leave every month that is summed up, or now should be, as it is."""
    if not (members and days):
        return True
    return _first_single_day(_day_of(members[-1].date)) == _first_single_day(max(days)) <= first


@seeing_everything()
def update_for(article_ids: Iterable[int]) -> None:
    """The storylines of these articles, whose words or labels have changed."""
    storylines = Membership.objects.values_list("storyline", flat=True)
    update({pk for chunk in batched(article_ids, CHUNK) for pk in storylines.filter(article__in=chunk)})


def _update(
    storyline_id: int, members: Sequence[Any], before: dict[date, int], first: date, accounts: dict[int, Account]
) -> None:
    """From the day `first` on. `before` has its stored days' digests, and `accounts` the articles already read."""
    before = {day: digest for day, digest in before.items() if day >= first}
    by_day: dict[date, list[Any]] = defaultdict(list)
    dates = [_day_of(member.date) for member in members]
    for member, day in zip(members, dates, strict=True):
        by_day[_summed_under(day, latest=dates[-1])].append(member)
    digests = {day: crc32(repr([member[:4] for member in own]).encode()) for day, own in by_day.items()}
    if before == digests:
        return
    stored = ChronicleDay.objects.filter(storyline=storyline_id)
    stored.filter(day__in=[day for day in before if before[day] != digests.get(day)]).delete()
    for day in [day for day in digests if digests[day] != before.get(day)]:
        ids = {member.article_id for member in by_day[day]}
        texts = [member for member in by_day[day] if member.article__placement__copy_of not in ids]
        for chunk in batched([member for member in texts if member.article_id not in accounts], CHUNK):
            accounts |= _accounts({member.article_id: member.change or 0 for member in chunk})
        summary = Day.of([accounts[one.article_id] for one in texts if one.article_id in accounts], len(ids))
        stored.create(storyline_id=storyline_id, day=day, digest=digests[day], content=vars(summary))
    if members:
        counted = Chronicle.objects.filter(pk=storyline_id).values_list("coverage", flat=True).first() or {}
        earlier = {day: count for day, count in counted.items() if day < first.isoformat()}
        _compose(storyline_id, earlier | Counter(map(str, dates)))
    else:
        Chronicle.objects.filter(pk=storyline_id).delete()


def _summed_under(day: date, latest: date) -> date:
    """A month that is well past is summed up as one day, so that a long storyline is nearly as cheap as a short one."""
    return day.replace(day=1) if day < _first_single_day(latest) else day


def _first_single_day(latest: date) -> date:
    return (latest - RECENT).replace(day=1)


def _compose(storyline_id: int, coverage: dict[str, int]) -> None:
    days = ChronicleDay.objects.filter(storyline=storyline_id).order_by("day").values_list("content", flat=True)
    summary = Summary.of([Day.from_json(day) for day in days])
    Chronicle(
        storyline_id=storyline_id,
        coverage=coverage,
        turning_points=summary.points,
        latest=max(summary.points, key=lambda point: (point.time, point.weight), default=None),
        quotes=summary.remarks,
        figures=summary.series,
        names=summary.names,
    ).save()


def _accounts(changes: dict[int, int]) -> dict[int, Account]:
    """Of these articles, each given with the id of its latest change."""
    notes = ArticleNotes.objects.in_bulk(changes)
    if stale := [pk for pk in changes if pk not in notes or notes[pk].digest != changes[pk]]:
        ArticleNotes.objects.filter(pk__in=stale).delete()
        notes |= {one.pk: one for one in ArticleNotes.objects.bulk_create(_take_notes(stale, changes))}
    cites = defaultdict(list)
    links = Link.objects.filter(article__in=changes, explains=True).order_by("rank")
    for pk, earlier in links.values_list("article", "earlier"):
        cites[pk].append(earlier)
    columns = ("pk", "date", "title", "language", "publisher", "placement__story")
    return {
        pk: Account(
            *(pk, moment.timestamp(), title, language or "en", publisher, story or -pk, cites[pk]),
            sentences=[TellingSentence(*one) for one in notes[pk].sentences],
            figures=[Figure(*one) for one in notes[pk].figures],
            quotes=notes[pk].quotes,
            names=[Involved(*one) for one in notes[pk].names],
        )
        for pk, moment, title, language, publisher, story in Article.objects.filter(pk__in=notes).values_list(*columns)
    }


def sentences_in(article: Article) -> list[TellingSentence]:
    """Select its body and placement with it. Opinion tells nothing."""
    if _is_opinion(article):
        return []
    return telling_sentences(article.title, article.body.text, is_english=article.english)


def _is_opinion(article: Article) -> bool:
    return article.english and hasattr(article, "placement") and not article.placement.is_report


def _take_notes(ids: list[int], changes: dict[int, int]) -> list[ArticleNotes]:
    labelled = Article.objects.filter(pk__in=ids, labelling__isnull=False)
    articles = list(labelled.select_related("body", "labelling", "placement").defer("body__html"))
    found = as_shown({article.pk: article.labelling.found_entities() for article in articles})
    rows = ArticleEntity.objects.filter(article__in=ids).values_list("entity__key", "entity")
    entity_ids = dict(rows)
    return [_notes_on(article, changes[article.pk], found[article.pk], entity_ids) for article in articles]


def _notes_on(article: Article, change: int, entities: list[FoundEntity], entity_ids: dict[str, int]) -> ArticleNotes:
    text, sentences = article.body.text, sentences_in(article)
    entities = [entity for entity in in_their_own_right(entities, text) if entity.key in entity_ids]
    notes = ArticleNotes(article=article, digest=change, sentences=sentences)
    if article.english and not _is_opinion(article):
        # By how the article spells each, since an editor may have given it another key and name.
        by_form = {form: entity_ids[entity.key] for entity in entities for form in entity.forms}
        speakers = {one.key: by_form.get(one.forms[0]) for one in article.labelling.found_entities() if one.forms}
        said = [(speakers.get(quote.key or ""), quote.text) for quote in article.labelling.found_quotes()]
        notes.quotes = worth_quoting([(who, words) for who, words in said if who], article.title, sentences)
        notes.figures = find_figures(text, article.date.year)
    quoted = {speaker for speaker, _, _ in notes.quotes}
    notes.names = [
        Involved(entity_ids[one.key], one.type, one.salience, role_of(one, text) if article.english else "")
        for rank, one in enumerate(entities)
        if rank < MAIN_NAMES or entity_ids[one.key] in quoted
    ]
    return notes
