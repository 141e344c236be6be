"""What the index is told of each stored article."""

from collections import defaultdict

import numpy as np

from aggregator.models import Article, ArticleEntity, ArticleTag, Labelling, Placement
from aggregator.models.audience import seeing_everything
from labeling.index.profile import Labelled


def _comparable_vector(labelling: Labelling) -> np.ndarray:
    """Zeros for a text that no model could read."""
    vector = labelling.found_vector()
    return vector if labelling.category else np.zeros_like(vector)


@seeing_everything()  # a reader's request may be what brings the index up to date
def labelled_articles(ids: list[int]) -> dict[int, Labelled]:
    tags = defaultdict(list)
    for pk, key in ArticleTag.objects.filter(article__in=ids).order_by("rank").values_list("article", "tag__key"):
        tags[pk].append(key)
    entities = defaultdict(list)
    for pk, key in ArticleEntity.objects.filter(article__in=ids).values_list("article", "entity__key"):
        entities[pk].append(key)
    originals = dict(Placement.objects.filter(pk__in=ids).values_list("pk", "copy_of"))
    articles = Article.objects.filter(pk__in=ids, labelling__isnull=False)
    return {
        article.pk: Labelled(
            title=article.title,
            text=article.body.text,
            time=article.date,
            vector=_comparable_vector(article.labelling),
            id=article.public_id,
            english=article.english,
            language=article.language,
            dated=article.published is not None,
            url=article.url,
            kickers=[article.kicker, *article.feed_categories],
            publisher=article.publisher.slug if article.publisher else "",
            category=article.category,
            clickbait=article.labelling.clickbait,
            tags=tags[article.pk],
            entities=[(entity["key"], entity["salience"]) for entity in article.labelling.entities],
            main_entities=entities[article.pk],
            audience=article.audience,
            copy_of=originals.get(article.pk),
        )
        for article in articles.select_related("body", "labelling", "publisher").defer("labelling__tags", "excerpt")
    }
