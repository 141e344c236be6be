"""The front page, the plain stream of articles, and the count of new arrivals."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from aggregator.articles import copies
from aggregator.models import Article, Placement, Source, Storyline
from aggregator.news.background import bare_timeline, cited_by
from aggregator.news.lists import find
from aggregator.news.paging import whole_number
from aggregator.news.ranking import Candidate, Variety
from aggregator.news.recent import recent_stories
from aggregator.news.selection import Selection
from aggregator.news.trends.trending import trending
from aggregator.readers.cards import Card
from aggregator.readers.languages import readable_languages, story_cards, with_unreadable_marked
from aggregator.web.atom import feed_href
from aggregator.web.context import reader_of
from aggregator.web.views.trends import in_readers_language
from labeling.results import CATEGORIES

SPAN = timedelta(days=2)
TOP, PER_SECTION, LATEST, TRENDING = 8, 4, 6, 4
MORE_OF_THE_FIRST = 3
MOST_ANNOUNCED = 99


def last_arrival() -> int:
    return Article.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def _other_accounts(card: Card, readable: list[str]) -> list[Article]:
    """The newest headline of each other publisher that covers the story, those in the reader's languages first."""
    accounts = copies.originals().filter(placement__story=card.story).select_related("publisher")
    newest: dict[int | None, Article] = {card.article.publisher_id: card.article}
    for article in sorted(accounts.order_by("-date")[:50], key=lambda one: one.language not in readable):
        newest.setdefault(article.publisher_id, article)
    return list(newest.values())[1:4]


def _just_in(readable: list[str], leaving_out: set[int]) -> dict[int, int]:
    """The newest article of each of the newest stories. One that has no story yet is keyed by minus its own id."""
    newest: dict[int, int] = {}
    ids = find(Selection(), 10 * LATEST, waiting=True).ids
    rows = Article.objects.filter(pk__in=ids).order_by("-date", "-id").values_list("pk", "placement__story")
    for pk, story in rows.filter(language__in=readable) or rows:
        if story not in leaving_out and len(newest) < LATEST:
            newest.setdefault(story or -pk, pk)
    return newest


def _beneath(card: Card, others: Iterable[Card], readable: list[str]) -> dict[str, Any]:
    """What the leading story has under it, but for the articles that the other top stories show."""
    shown = {other.article.pk for other in others}
    cited = [pk for pk in cited_by(card.story) if pk not in shown] if card.story else []
    return {
        "background": bare_timeline(cited[:3]),
        "other_accounts": partial(_other_accounts, card, readable) if card.story else [],  # if the page has room
    }


def _more_of(leading: list[Candidate], pool: list[Candidate], page: Variety) -> list[Candidate]:
    """Other recent news of the storyline that leads the page."""
    storyline = leading[0].storyline if leading else None
    others = [story for story in pool if storyline and story.storyline == storyline and story.story not in page.taken]
    more = Variety().take([story for story in others if story.age_days <= SPAN.days], MORE_OF_THE_FIRST)
    page.taken.update(story.story for story in more)
    return more


def front(request: HttpRequest) -> HttpResponse:
    reader = reader_of(request)
    return redirect("unread") if reader and reader.starts_at_unread else top_stories(request)


def top_stories(request: HttpRequest) -> HttpResponse:
    """No story is on the page twice: what is shown as the leading story's background is not news further down."""
    readable = readable_languages(request)
    pool, page = with_unreadable_marked(recent_stories(SPAN)[0], readable), Variety()
    leading = page.take_leading(pool, TOP)
    more = _more_of(leading, pool, page)
    top = story_cards(request, [story.lead for story in (*leading, *more)])
    beneath = _beneath(next(iter(top.values())), top.values(), readable) if top else {}
    earlier = Placement.objects.filter(pk__in=[link.article.pk for link in beneath.get("background", [])])
    page.taken.update(earlier.exclude(story=None).values_list("story", flat=True))
    trends = [trend for trend in trending().trends if trend.story not in page.taken][:TRENDING]
    page.taken.update(trend.story for trend in trends)
    just_in = _just_in(readable, leaving_out=page.taken)
    sections = page.take_by_category([story for story in pool if story.story not in just_in], PER_SECTION)
    leads = [story.lead for stories in sections.values() for story in stories]
    cards = top | story_cards(request, [*leads, *just_in.values()])
    storylines = Storyline.objects.in_bulk([story.storyline for story in leading if story.storyline])

    def cards_of(stories: list[Candidate]) -> list[Card]:
        return [cards[story.lead] for story in stories if story.lead in cards]

    context = {
        "top": [(top[story.lead], storylines.get(story.storyline)) for story in leading if story.lead in top],
        "more": cards_of(more),
        "trending": in_readers_language(request, trends),
        "sections": [(name, cards_of(sections[name])) for name in CATEGORIES if sections.get(name)],
        "latest": [cards[pk] for pk in just_in.values() if pk in cards],
        "has_sources": Source.objects.exists,
        "last_arrival": last_arrival(),
        "feed": feed_href(request, Selection()),
    }
    return render(request, "front.html", context | beneath)


def arrivals(request: HttpRequest) -> JsonResponse:
    count = Article.objects.filter(pk__gt=whole_number(request.GET.get("after")))[: MOST_ANNOUNCED + 1].count()
    amount = f"Over {MOST_ANNOUNCED}" if count > MOST_ANNOUNCED else count
    return JsonResponse({"count": count, "message": f"{amount} new article{'' if count == 1 else 's'}"})
