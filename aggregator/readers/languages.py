"""The languages that a reader reads, and the article that stands for a story in one of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation.trans_real import parse_accept_lang_header

from aggregator.models import Article, ChosenLanguage, Interest, Labelling, Placement
from aggregator.news.ranking import Candidate
from aggregator.readers.cards import Card, cards_for
from aggregator.readers.hiding import is_hidden
from aggregator.runtime.locks import serial_transaction
from labeling.text.language import LANGUAGE_NAMES

SITE_LANGUAGE = "en"  # that of the site's own words, which every reader can make out
MOST_COMPARED = 8  # of a story's articles in the reader's languages, the newest


def chosen_by(user: User) -> list[str]:
    return list(user.languages.order_by("code").values_list("code", flat=True))


def choose(user: User, codes: Iterable[str]) -> None:
    with serial_transaction(f"reader {user.pk}"):
        user.languages.all().delete()
        ChosenLanguage.objects.bulk_create(
            ChosenLanguage(user=user, code=code) for code in LANGUAGE_NAMES.keys() & codes
        )


def languages_of(request: HttpRequest) -> list[str]:
    """Those that the reader chose, or else their browser's. They are looked up once for a request."""
    if "languages" not in vars(request):
        vars(request)["languages"] = _languages_of(request)
    return vars(request)["languages"]


def _languages_of(request: HttpRequest) -> list[str]:
    if request.user.is_authenticated and (chosen := chosen_by(request.user)):
        return chosen
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    codes = (tag.partition("-")[0] for tag, weight in accepted if weight and tag != "*")
    return list(dict.fromkeys(codes)) or [SITE_LANGUAGE]


def readable_languages(request: HttpRequest) -> list[str]:
    """With the site's own, and "" for an article whose language is not yet known."""
    return [*languages_of(request), SITE_LANGUAGE, ""]


def with_unreadable_marked(pool: list[Candidate], readable: list[str]) -> list[Candidate]:
    """Marks the stories that have no article in these languages."""
    foreign = {story.story for story in pool if story.language not in readable}
    shared = [story.story for story in pool if story.story in foreign and story.size > 1]
    members = Placement.objects.filter(story__in=shared, article__language__in=readable)
    foreign.difference_update(members.values_list("story", flat=True))
    return [replace(story, is_unreadable=True) if story.story in foreign else story for story in pool]


def story_cards(request: HttpRequest, leads: Iterable[int]) -> dict[int, Card]:
    """For each of these articles, in their order, the card of its story in a language that the reader reads."""
    shown = preferred(request, leads)
    cards = {card.article.pk: card for card in cards_for(request, shown.values(), as_stories=True)}
    return {lead: cards[pk] for lead, pk in shown.items() if pk in cards}


def preferred(request: HttpRequest, leads: Iterable[int], among: QuerySet[Article] | None = None) -> dict[int, int]:
    """For each article, the one to show for its story: itself, unless another is easier for the reader to read.

    A publisher whom they follow is never passed over, and what their rules hide is never chosen.
    """
    shown, languages = {lead: lead for lead in leads}, languages_of(request)
    foreign = Article.objects.filter(pk__in=shown, placement__story__size__gt=1).exclude(language__in=["", *languages])
    if not foreign.exists():
        return shown
    others = Article.objects.all() if among is None else among
    if request.user.is_authenticated:
        followed = request.user.interests.filter(kind=Interest.Kind.PUBLISHER, stance=Interest.Stance.FOLLOW)
        foreign = foreign.exclude(publisher__slug__in=followed.values("key"))
        others = others.filter(~is_hidden(request.user))
    if rows := list(foreign.values_list("pk", "placement__story", "language")):
        stories = {story for _, story, _ in rows}
        theirs, in_english = _newest(others, stories, languages), _newest(others, stories, [SITE_LANGUAGE])
        choices = {
            lead: theirs[story] or (in_english[story] if language != SITE_LANGUAGE else [])
            for lead, story, language in rows
        }
        shown |= _most_alike({lead: ids for lead, ids in choices.items() if ids})
    return shown


def _newest(articles: QuerySet[Article], stories: Collection[int], languages: list[str]) -> dict[int, list[int]]:
    """Each story's newest reports in these languages or, if it has none, its newest other pieces."""
    members = articles.filter(placement__story__in=stories, placement__copy_of=None, language__in=languages)
    found: dict[tuple[int, bool], list[int]] = defaultdict(list)
    for story, is_report, pk in members.order_by("-date", "-id").values_list(
        "placement__story", "placement__is_report", "pk"
    ):
        found[story, is_report].append(pk)
    return {story: (found[story, True] or found[story, False])[:MOST_COMPARED] for story in stories}


def _most_alike(choices: dict[int, list[int]]) -> dict[int, int]:
    """For each lead, the choice that is nearest to it in meaning."""
    stored = Labelling.objects.filter(pk__in=set(choices).union(*choices.values())).values_list("pk", "vector")
    vectors = {pk: np.frombuffer(vector, "<f4") for pk, vector in stored}

    def likeness(one: int, other: int) -> float:
        return float(vectors[one] @ vectors[other]) if one in vectors and other in vectors else 0

    return {lead: max(ids, key=lambda pk: likeness(lead, pk)) for lead, ids in choices.items()}
