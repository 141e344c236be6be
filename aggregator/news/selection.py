"""A reader's choice of words, category, tags, name, publisher, source, languages and dates.

It lives in a list's address.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from aggregator.errors import BackstoryError
from aggregator.models import Entity, Publisher, Source, Tag
from aggregator.news.languages import language_name
from aggregator.news.paging import whole_number
from aggregator.news.times import zone_named
from labeling.index.query import LONGEST_QUERY
from labeling.results import CATEGORIES
from labeling.text.language import language_code

CATEGORY_BY_SLUG = {slugify(name): name for name in CATEGORIES}
MOST_TAGS = 10
EARLIEST, LATEST = date(1000, 1, 1), date(9000, 1, 1)


class UnknownFilter(BackstoryError):
    pass


@dataclass(frozen=True, slots=True)
class Selection:
    q: str = ""
    category: str = ""
    tags: tuple[Tag, ...] = ()
    entity: Entity | None = None
    publisher: Publisher | None = None
    source: Source | None = None
    languages: tuple[str, ...] = ()  # any of them
    first_day: date | None = None
    last_day: date | None = None
    zone: ZoneInfo | None = None  # of those days, if not the reader's own
    newest_first: bool = False  # a search is ordered by relevance unless this is set

    @classmethod
    def parse(cls, query: QueryDict) -> Selection:
        """Raises UnknownFilter, which names the value that it cannot use."""
        category, publisher = query.get("category", ""), query.get("publisher", "")
        if category and slugify(category) not in CATEGORY_BY_SLUG:
            raise UnknownFilter(f"There is no category “{category}”.")
        first, last = _day(query.get("from", "")), _day(query.get("to", ""))
        if first and last and last < first:
            first, last = last, first
        return cls(
            q=" ".join(query.get("q", "").split())[:LONGEST_QUERY],
            category=CATEGORY_BY_SLUG.get(slugify(category), ""),
            tags=_tags([slug for slug in query.getlist("tag") if slug]),
            entity=_entity(entity) if (entity := query.get("entity")) else None,
            publisher=_publisher(publisher) if publisher else None,
            source=_source(source) if (source := query.get("source")) else None,
            languages=_languages(",".join(query.getlist("language"))),
            first_day=first,
            last_day=last,
            zone=_zone(zone) if (zone := query.get("zone")) else None,
            newest_first=query.get("sort") == "newest",
        )

    def but(self, **changes: Any) -> Selection:
        return replace(self, **changes)

    def start_of(self, day: date) -> datetime:
        return datetime.combine(day, time.min, self.zone or timezone.get_current_timezone())

    @property
    def since(self) -> datetime | None:
        return self.start_of(self.first_day) if self.first_day else None

    @property
    def until(self) -> datetime | None:
        """The moment after its last day."""
        return self.start_of(self.last_day + timedelta(days=1)) if self.last_day else None

    def for_anywhere(self) -> Selection:
        """The same days for a feed reader, which has neither the reader's cookies nor their zone."""
        return self.but(zone=self.zone or zone_named(timezone.get_current_timezone_name()))

    def parameters(self) -> list[tuple[str, str]]:
        pairs = [
            ("q", self.q),
            ("category", slugify(self.category)),
            *(("tag", tag.slug) for tag in self.tags),
            ("publisher", self.publisher.slug if self.publisher else ""),
            ("entity", self.entity.slug if self.entity else ""),
            ("source", str(self.source.pk) if self.source else ""),
            ("language", ",".join(self.languages)),
            ("from", str(self.first_day or "")),
            ("to", str(self.last_day or "")),
            ("zone", self.zone.key if self.zone and (self.first_day or self.last_day) else ""),
            ("sort", "newest" if self.q and self.newest_first else ""),
        ]
        return [(name, value) for name, value in pairs if value]

    def address(self) -> tuple[str, list[tuple[str, str]]]:
        """The path of its first filter's page, and the parameters that narrow that page."""
        pairs = self.parameters()
        if pairs and pairs[0][0] in ("category", "tag", "publisher"):
            return reverse(pairs[0][0], args=[pairs[0][1]]), pairs[1:]
        return reverse("search" if self.q else "latest"), pairs

    def href(self) -> str:
        if self.entity and len(self.parameters()) == 1:
            return self.entity.get_absolute_url()
        path, pairs = self.address()
        return f"{path}?{urlencode(pairs)}" if pairs else path

    @property
    def title(self) -> str:
        parts = [self.q and f"Search: {self.q}", self.category, *self.tags, self.entity, self.publisher, self.source]
        subject = " · ".join(str(part) for part in parts if part) or "Latest"
        return f"{subject} · {self.language_names}" if self.languages else subject

    @property
    def language_names(self) -> str:
        return ", ".join(sorted(map(language_name, self.languages)))


def _tags(slugs: list[str]) -> tuple[Tag, ...]:
    if not slugs:
        return ()
    if len(slugs) > MOST_TAGS:
        raise UnknownFilter(f"A list can be narrowed by {MOST_TAGS} tags at most.")
    rows = Tag.objects.filter(slug__in=slugs).select_related("merged_into")
    known = {tag.slug: tag.shown_as for tag in rows if tag.shown_as}
    for slug in slugs:
        if slug not in known:
            raise UnknownFilter(f"There is no tag “{slug}”.")
    return tuple(dict.fromkeys(known[slug] for slug in slugs))


def _languages(listed: str) -> tuple[str, ...]:
    codes = set()
    for typed in filter(str.strip, listed.split(",")):
        if (code := language_code(typed)) is None:
            raise UnknownFilter(f"There is no language “{typed}”. Write its code, such as fr.")
        codes.add(code)
    return tuple(sorted(codes))


def _publisher(typed: str) -> Publisher:
    found = Publisher.objects.filter(slug=typed).first() or Publisher.objects.filter(name=typed).first()
    if found is None:
        raise UnknownFilter(f"There is no publisher “{typed}”.")
    return found


def _source(number: str) -> Source:
    if (found := Source.objects.filter(pk=whole_number(number)).first()) is None:
        raise UnknownFilter(f"There is no source “{number}”.")
    return found


def _day(typed: str) -> date | None:
    try:
        return min(max(date.fromisoformat(typed.strip()), EARLIEST), LATEST) if typed.strip() else None
    except ValueError:
        raise UnknownFilter(f"“{typed}” is not a date. Write one like 2026-03-28.") from None


def _zone(name: str) -> ZoneInfo:
    if (zone := zone_named(name)) is None:
        raise UnknownFilter(f"“{name}” is not a time zone. Write one like America/New_York.")
    return zone


def _entity(slug: str) -> Entity:
    asked = Entity.objects.filter(slug=slug).first()
    if (found := asked.shown_as if asked else None) is None:
        raise UnknownFilter(f"There is no name “{slug}”.")
    return found


def category_and_day(category: str, day: str) -> tuple[str, date | None]:
    """Read as a list's filters are. Raises UnknownFilter."""
    selection = Selection.parse(QueryDict(urlencode({"category": category, "to": day})))
    return selection.category, selection.last_day
