"""The site's trends, now or on an earlier day. Days are those of UTC, in which a date with no time is stored."""

import math
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time

from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from aggregator.models import Article, Entity, Membership
from aggregator.models.audience import seeing_what_is_public
from aggregator.news.trends import tallies
from aggregator.news.trends.pictures import bars
from labeling.entities.located import is_adjective
from labeling.results import CATEGORIES
from labeling.text.headlines import drawback, unsigned
from labeling.trends import rises as statistics
from labeling.trends.rises import DAY, PAST_DAYS, Happening, Tally

SHOWN, CONSIDERED = 10, 20
MOST_HEADLINES = 20  # of a story, to choose from
_SHOWN = ("title", "excerpt", "public_id", "url", "date", "language", "category", "publisher", "placement__is_report")


@dataclass(frozen=True, slots=True)
class Trend:
    entity: Entity  # whose coverage rose
    story: int  # that explains the rise
    reports: list[Article]  # of that story, the one with the plainest headline first
    articles: list[int]  # that name the entity, those most about it first
    core: list[int]  # those of them that are in the story
    publishers: int
    usual: float  # articles in as long a time, before the period
    counts: list[int]  # articles in each 24 hours, up to the period's end
    with_it: list[Entity]  # which rise in the same articles
    days: int  # how many of the counts are the period's

    @property
    def headline(self) -> str:
        return unsigned(self.reports[0].title)

    @property
    def story_address(self) -> str:
        return reverse("story", args=[self.story])

    @property
    def briefing_address(self) -> str:
        return reverse("brief", query={"topic": self.entity.name, "story": self.story})

    @property
    def chart(self) -> dict[str, str | int]:
        past, now = bars(self.counts, end=-self.days), bars(self.counts, start=-self.days)
        return {"width": 10 * len(self.counts), "past": past, "now": now}


@dataclass(frozen=True, slots=True)
class Trending:
    day: date | None = None  # on which the period ends; None on a site with no dated article
    is_latest: bool = True
    hours: int = 24  # the period's length
    trends: list[Trend] = field(default_factory=list)

    @property
    def days(self) -> int:
        return math.ceil(self.hours / 24)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def _counted() -> QuerySet[Article]:
    return Article.objects.filter(tallies.HAS_A_DATE, arrived_at__isnull=False)


def newest_before(moment: datetime) -> datetime | None:
    return _counted().filter(date__lt=moment).order_by("-date").values_list("date", flat=True).first()


def oldest_from(moment: datetime) -> datetime | None:
    coming = _counted().filter(date__gte=moment)
    return coming.order_by("date").values_list("date", flat=True).first()


@seeing_what_is_public()
def trending(category: str = "", day: date | None = None) -> Trending:
    """Counted back from the newest article, or from the end of an earlier day."""
    if not (newest := newest_before(timezone.now())):
        return Trending()
    last_day = newest.astimezone(UTC).date()
    day = min(day or last_day, last_day)
    end = int(newest.timestamp()) + 1 if day == last_day else int(start_of(day).timestamp()) + DAY

    def reaching_back(seconds: float) -> Tally:
        tally = tallies.between(end - seconds, end)
        return tally.within(CATEGORIES.index(category)) if category else tally

    tally = reaching_back((PAST_DAYS + 1) * DAY)
    span = statistics.span_of(tally.articles["time"], end) or DAY
    found = statistics.find_happenings(tally if span <= DAY else reaching_back(PAST_DAYS * DAY + span), end, span)
    trends = _as_trends(found[:CONSIDERED], math.ceil(span / DAY))
    return Trending(day, day == last_day, max(round(span / 3600), 1), _each_matter_once(trends)[:SHOWN])


def _as_trends(found: list[Happening], days: int) -> list[Trend]:
    entities = Entity.objects.in_bulk([pk for one in found for pk in (one.rise.entity, *one.rise.with_it)])
    ids = [pk for one in found for pk in one.reports[:MOST_HEADLINES]]
    articles = Article.objects.select_related("publisher", "placement").only(*_SHOWN).in_bulk(ids)
    trends = []
    for one in found:
        rise = one.rise
        named = [entities[pk] for pk in (rise.entity, *rise.with_it) if pk in entities]
        named = [entity for entity in named if not is_adjective(entity.name, entity.type)]
        reports = sorted((articles[pk] for pk in one.reports if pk in articles and articles[pk].title), key=_drawback)
        if reports and named and named[0].pk == rise.entity:
            core = [pk for pk in one.reports if pk in rise.articles]
            counted = (rise.publishers, rise.usual, rise.daily)
            trends.append(Trend(named[0], one.story, reports, rise.articles, core, *counted, named[1:], days))
    return trends


def _drawback(article: Article) -> tuple[bool, float]:
    return not article.placement.is_report, drawback(unsigned(article.title))


def _each_matter_once(trends: list[Trend]) -> list[Trend]:
    """A storyline has one trend, or one for each of its strands."""
    members = Membership.objects.filter(article__in=[trend.reports[0].pk for trend in trends])
    matters = {article: tuple(matter) for article, *matter in members.values_list("article", "storyline", "strand")}
    strongest: dict[object, Trend] = {}
    for trend in trends:
        strongest.setdefault(matters.get(trend.reports[0].pk, trend.story), trend)
    return list(strongest.values())
