"""Articles that share tags with one."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from operator import or_

from django.db.models import Q

from aggregator.models import Article, ArticleTag, Placement, Tag

EACH_WAY = 25  # only a tag's nearest articles are looked at, so a common tag costs no more than a rare one
MAIN = 2  # one shared tag is enough only if it is among the first of both articles


@dataclass(frozen=True, slots=True)
class Similar:
    article: Article
    shared: list[Tag]


def similar_articles(tags: list[Tag], date: datetime, leave_out: int | None = None, most: int = 5) -> list[Similar]:
    """The articles around a date that share most with these tags (best first). Rare and leading tags count most.

    `leave_out` is an original article, whose copies are left out with it.
    """
    if not tags:
        return []
    before = ArticleTag.objects.filter(date__lte=date).order_by("-date", "-article").values("pk")
    after = ArticleTag.objects.filter(date__gt=date).order_by("date", "article").values("pk")
    among = reduce(or_, (Q(pk__in=side.filter(tag=tag)[:EACH_WAY]) for tag in tags for side in (before, after)))
    rows = list(ArticleTag.objects.filter(among).values_list("article", "tag", "rank"))
    frequency = Counter(tag for _, tag, _ in rows)
    place = {tag.pk: index for index, tag in enumerate(tags)}
    shared: dict[int, dict[int, int]] = defaultdict(dict)
    for article, tag, rank in rows:
        if article != leave_out:
            shared[article][tag] = rank + place[tag]

    def closeness(article: int) -> tuple[float, int]:
        weights = (1 / math.log(2 + frequency[tag]) / (1 + ranks / 10) for tag, ranks in shared[article].items())
        return sum(weights), article

    close = [article for article, ranks in shared.items() if len(ranks) > 1 or min(ranks.values()) <= MAIN]
    copies = set(Placement.objects.filter(pk__in=close).exclude(copy_of=None).values_list("pk", flat=True))
    best = sorted(set(close) - copies, key=closeness, reverse=True)[:most]
    articles = Article.objects.select_related("publisher").in_bulk(best)
    return [Similar(articles[pk], [tag for tag in tags if tag.pk in shared[pk]]) for pk in best if pk in articles]
