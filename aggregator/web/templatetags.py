"""Filters and tags of the site's templates."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify

from aggregator.models import Article
from aggregator.models.articles import cut_at_a_word
from aggregator.news import bodies, languages, times
from aggregator.news.highlighting import Term
from aggregator.readers import interests, offline, topics
from aggregator.readers.access import is_insider
from aggregator.readers.cards import Card, add_marks
from labeling.articles import GivenArticle
from labeling.text.sentences import sentence_spans

SHORTEST_OPENING = 9  # words
CHARACTERS_TO_A_WORD = 3  # in a script without spaces

register = template.Library()
for wording in (times.day, times.exactly, times.when, times.soon, times.day_and_month, times.weekday_and_date):
    register.filter(wording)
register.filter(languages.language_name)


@register.filter
def opening(text: str, words: int) -> str:
    """As many whole sentences as fit in about so many words, or else that many words."""
    if languages.is_unspaced(text):
        return cut_at_a_word(text, CHARACTERS_TO_A_WORD * words)
    most, all_words = words * 5 // 4, text.split()
    openings = (text[:end].split() for _, end in sentence_spans(text) if text[end - 1] != "…")
    fitting = [each for each in openings if SHORTEST_OPENING <= len(each) <= most]
    if fitting or len(all_words) <= most:
        return " ".join(fitting[-1] if fitting else all_words)
    return " ".join(all_words[:words]).rstrip(",;:") + "…"


@register.filter
@lru_cache(256)
def lang(code: str | None) -> SafeString:
    """The attributes of an element that holds words in this language: `<h2 {{ article.language|lang }}>`."""
    return format_html('lang="{}" dir="{}"', code or "", languages.direction_of(code or ""))


@register.filter
def switch(on: bool) -> SafeString:
    """The attributes of a button that shows a state, and sends the other one."""
    return mark_safe('value="off" aria-pressed="true"' if on else 'value="on" aria-pressed="false"')


@register.filter
def web_address(address: str | None) -> str:
    """A publisher's address if it is safe to link to or load, and otherwise nothing."""
    return address if address and address.lower().startswith(("https://", "http://")) else ""


@register.filter
@lru_cache(256)
def category_href(name: str) -> str:
    return reverse("category", args=[slugify(name)])


@register.filter
def percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # a model is never certain


@register.filter
def marked(pieces: list[tuple[str, bool]]) -> SafeString:
    return mark_safe("".join(format_html("<mark>{}</mark>" if hit else "{}", piece) for piece, hit in pieces))


@register.simple_tag(takes_context=True)
def body_of(
    context: template.RequestContext, article: Article | GivenArticle, terms: Iterable[Term]
) -> bodies.ShownBody:
    """A visitor to an open site gets only an excerpt."""
    if isinstance(article, GivenArticle):
        return bodies.of_given(article, terms)
    return bodies.of_stored(article, terms) if is_insider(context.request) else bodies.excerpt_of(article)


@register.simple_tag(takes_context=True)
def session_name(context: template.RequestContext) -> str:
    return offline.session_name(context.request)


@register.simple_tag(takes_context=True)
def current(context: template.Context, href: str) -> str:
    return mark_safe(' aria-current="page"') if context["request"].path == href else ""


@register.inclusion_tag("parts/follow.html", takes_context=True)
def follow_buttons(context: template.Context, kind: str, key: str, name: str, named: bool = False) -> dict[str, Any]:
    """Follow and Mute for a subject of any `Interest.Kind`, which says what its key is."""
    user = context["request"].user
    stance = interests.stance_on(user, kind, str(key)) if user.is_authenticated else ""
    return {"subject": f"{kind}:{key}", "name": name, "named": named, "stance": stance}


@register.inclusion_tag("topics/choices.html", takes_context=True)
def topic_choices(context: template.Context, article: Article) -> dict[str, Any]:
    """Teaches one of the reader's own topics from an article, or makes one."""
    return {"article": article, "rows": topics.standing_of(context["request"].user, article)}


@register.simple_tag(takes_context=True)
def with_cards(context: template.Context, items: Iterable[Any], attribute: str = "") -> list[tuple[Any, Card]]:
    """Each article, or each item that has one as this attribute, with a card that holds the reader's marks."""
    rows = [(item, Card(getattr(item, attribute) if attribute else item, None)) for item in items]
    add_marks(context["request"], {card.article.pk: card for _, card in rows})
    return rows
