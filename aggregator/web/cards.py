"""Articles and stories as lists show them, loaded in a fixed number of queries."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.http import HttpRequest

from aggregator.models import Article, ArticleTag, Mark, Story, Tag
from aggregator.web.marks import read_stories

TAGS_SHOWN = 4


@dataclass(slots=True)
class Card:
    article: Article
    story: Story | None
    tags: list[Tag] = field(default_factory=list)
    stands_for_story: bool = False
    read: bool = False
    has_news: bool = False  # since the reader last read the story
    saved: bool = False
    wants_more: bool = False
    wants_less: bool = False
    headline: list[tuple[str, bool]] = field(default_factory=list)  # in pieces, with the words of a search marked
    snippet: list[tuple[str, bool]] = field(default_factory=list)
    why: str = ""
    from_outside: bool = False

    @property
    def original(self) -> int:
        """The same for an article and its copies."""
        return (self.story and self.article.placement.copy_of_id) or self.article.pk


def story_of(article: Article) -> Story | None:
    return article.placement.story if hasattr(article, "placement") else None


def cards_for(request: HttpRequest, ids: Iterable[int], as_stories: bool = False) -> list[Card]:
    """Cards for these articles, in their order. With `as_stories`, each is read when its story is."""
    ids = list(ids)
    articles = Article.objects.select_related("publisher", "placement__story").in_bulk(ids)
    cards = {
        pk: Card(articles[pk], story_of(articles[pk]), stands_for_story=as_stories) for pk in ids if pk in articles
    }
    for row in ArticleTag.objects.filter(article__in=cards, rank__lt=TAGS_SHOWN).select_related("tag").order_by("rank"):
        cards[row.article_id].tags.append(row.tag)
    if not request.user.is_authenticated:
        return list(cards.values())
    for mark in Mark.objects.filter(user=request.user, article__in=cards):
        card = cards[mark.article_id]
        card.read, card.saved = bool(mark.read_at), bool(mark.saved_at)
        card.wants_more, card.wants_less = mark.vote > 0, mark.vote < 0
    if as_stories:
        news = read_stories(request.user, [card.story.pk for card in cards.values() if card.story])
        for card in cards.values():
            if card.story and card.story.pk in news:
                card.has_news = news[card.story.pk]
                card.read = not card.has_news
    return list(cards.values())


def without_copies(cards: list[Card]) -> list[Card]:
    firsts: dict[int, Card] = {}
    for card in cards:
        firsts.setdefault(card.original, card)
    return list(firsts.values())
