"""Who was in the news on each day. A process reads a day once, and again when the log of changes says that it must."""

import threading
from datetime import UTC, datetime

import numpy as np
from django.db.models import Min, Q, QuerySet

from aggregator.models import ArticleEntity, IndexChange, Listing, Placement
from labeling.entities.trends import DAY, MAIN_ENTITIES, Tally
from labeling.results import CATEGORIES

REMEMBERED_DAYS = 120
MOST_FOLLOWED = 2_000  # changes; after more, reading every day again is quicker

State = Placement.State
_CATEGORY_NUMBERS = {name: number for number, name in enumerate(CATEGORIES)}


def dated(states: list[int]) -> QuerySet[Placement]:
    """Without imported articles that came with no date, for which the day of the import stands in."""
    undated = Q(article__is_imported=True, article__published=None)
    return Placement.objects.filter(state__in=states).exclude(undated)


class Tallies:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._days: dict[int, Tally] = {}
        self._position: tuple[int, int] | None = None

    def between(self, start: float, end: float) -> Tally:
        """In Unix time."""
        with self._lock:
            self._forget_changed()
            days = [self._day(day) for day in range(int(start // DAY), int(np.ceil(end / DAY)))]
        return Tally.joined(days).during(start, end)

    def _forget_changed(self) -> None:
        since = IndexChange.objects.filter(pk__gte=self._position[0] if self._position else 0).order_by("pk")
        changes = list(since.values_list("pk", "token", "article")[:MOST_FOLLOWED]) if self._position else []
        if not changes or changes[0][:2] != self._position or len(changes) == MOST_FOLLOWED:
            self._days.clear()
            self._position = IndexChange.objects.order_by("pk").values_list("pk", "token").last()
        elif ids := [article for _, _, article in changes[1:] if article]:
            dates = Placement.objects.filter(pk__in=ids).values_list("date", flat=True)
            touched = {int(date.timestamp() // DAY) for date in dates}
            touched |= {day for day, tally in self._days.items() if np.isin(tally.articles["id"], ids).any()}
            self._days = {day: tally for day, tally in self._days.items() if day not in touched}
            self._position = changes[-1][:2]

    def _day(self, day: int) -> Tally:
        tally, settled = (self._days.pop(day), True) if day in self._days else _read(day)
        if settled:
            self._days[day] = tally
        if len(self._days) > REMEMBERED_DAYS:
            del self._days[next(iter(self._days))]
        return tally


def _read(day: int) -> tuple[Tally, bool]:
    """Also says whether each of the day's articles has its story, and so is known to be a copy or not."""
    start, end = (datetime.fromtimestamp(number * DAY, UTC) for number in (day, day + 1))
    placed = dated(State.values).filter(date__gte=start, date__lt=end)
    fields = ("pk", "date", "article__publisher", "article__category", "state", "story", "copy_of")
    rows = list(placed.values_list(*fields))
    if not rows:
        return Tally.of([], []), True
    of_day = Placement.objects.filter(state__in=State.values, date__gte=start, date__lt=end).values("pk")
    sources = dict(Listing.objects.filter(article__in=of_day).values_list("article").annotate(Min("source")))
    entities = ArticleEntity.objects.filter(article__in=of_day, rank__lt=MAIN_ENTITIES)
    articles = (
        (
            pk,
            int(date.timestamp()),
            publisher or 0,
            (publisher or 0) << 32 | sources.get(pk, 0),
            story,
            _CATEGORY_NUMBERS.get(category, -1),
        )
        for pk, date, publisher, category, _, story, copy_of in rows
        if story and not copy_of
    )
    settled = all(state >= State.OUTDATED for *_, state, _, _ in rows)
    return Tally.of(articles, entities.values_list("article", "entity", "salience")), settled


between = Tallies().between
