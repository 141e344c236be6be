"""Stored articles, as trends and briefings read them."""

from collections.abc import Iterable

from django.db.models.functions import Left

from aggregator.models import Article
from labeling.entities.located import MOST_CHARACTERS, MOST_ENTITIES, Reading


def with_readings(ids: Iterable[int]) -> dict[int, tuple[Article, Reading]]:
    """Those that still exist, have labels and are in English, which alone they can read. In one query."""
    articles = (
        Article.objects.filter(pk__in=list(ids), labelling__isnull=False, english=True)
        .select_related("labelling", "publisher", "placement")
        .defer("placement__neighbours", "labelling__quotes", "labelling__category_scores")
        .annotate(opening=Left("body__text", MOST_CHARACTERS + 1))
    )
    return {article.pk: (article, _reading_of(article, article.opening)) for article in articles}


def _reading_of(article: Article, opening: str) -> Reading:
    stored = article.labelling
    labels = (stored.found_vector(), stored.found_entities(MOST_ENTITIES), stored.found_keyphrases())
    return Reading.of_parts(article.pk, article.title, opening, *labels, article.date.timestamp())
