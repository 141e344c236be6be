"""Answers an outline from the stored articles."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from aggregator.articles import copies
from aggregator.articles.labelers import current_folder
from aggregator.index.catching_up import consult
from aggregator.models import Article, ArticleTag, Entity
from aggregator.news.readings import with_readings
from aggregator.runtime.analysis import load_encoder
from labeling.briefings.answer import Passage, Section
from labeling.briefings.briefer import Briefer
from labeling.briefings.outline import Outline, path_of
from labeling.entities.located import Reading
from labeling.index.article_index import ArticleIndex
from labeling.index.opinion import is_opinion
from labeling.results import FoundTag

REMEMBERED_VECTORS = 2_000


@dataclass(frozen=True, slots=True)
class Quotation:
    article: Article
    text: str  # one paragraph a line; empty where the reader may not see it

    @property
    def paragraphs(self) -> list[str]:
        return self.text.splitlines()


@dataclass(frozen=True, slots=True)
class Name:
    entity: Entity
    support: Quotation
    is_above: bool  # its support is one of the section's passages


@dataclass(frozen=True, slots=True)
class Chapter:
    heading: str
    passages: list[Quotation]
    names: list[Name]

    @property
    def title(self) -> str:
        """With the headings above it."""
        return " › ".join(path_of(self.heading))


@lru_cache(REMEMBERED_VECTORS)
def _encode(text: str) -> np.ndarray:
    return load_encoder().encode(text)


class Sources:
    """The articles that one briefing may quote: reports, each text once."""

    def __init__(self, index: ArticleIndex) -> None:
        self.articles: dict[int, Article] = {}
        self._texts: set[int] = set()
        self.briefer = Briefer(index, self._read, _encode, load_encoder().skim, current_folder())

    def _read(self, ids: list[int]) -> list[Reading]:
        tags = defaultdict(list)  # with editors' corrections
        rows = ArticleTag.objects.filter(article__in=ids).order_by("rank")
        for pk, name, key in rows.values_list("article", "tag__name", "tag__key"):
            tags[pk].append(FoundTag(name, key, 1, (), ()))
        readings = []
        for article, reading in filter(None, map(with_readings(ids).get, ids)):
            original = copies.original_id(article)
            opinion = is_opinion(article.title, [article.kicker, *article.feed_categories], article.url)
            if original not in self._texts and not opinion:
                self._texts.add(original)
                self.articles[article.pk] = article
                found = {tag.key: tag for tag in reading.tags}  # these have the article's own words for them
                readings.append(replace(reading, tags=[found.get(tag.key, tag) for tag in tags[article.pk]]))
        return readings


def results(outline: Outline, index: ArticleIndex) -> list[dict[str, Any]]:
    """The sections as `backstory brief --json` prints them."""
    sources = Sources(index)
    return [
        section.as_result(lambda pk: sources.articles[pk].result_id) for section in sources.briefer.in_full(outline)
    ]


def chapters(outline: Outline, index: ArticleIndex | None = None, *, quoting: bool = True) -> list[Chapter]:
    """The briefing as a person reads it. Without `quoting`, an article's excerpt stands in for its passages."""
    if index is None:
        return consult(lambda index: chapters(outline, index, quoting=quoting))
    sources = Sources(index)
    sections = sources.briefer.edited(outline)
    keys = {named.entity.key for section in sections for named in section.entities}
    entities = Entity.objects.in_bulk(keys, field_name="key")
    excerpted = set()

    def quote(passage: Passage, is_support: bool = False) -> Quotation:
        article = sources.articles[passage.article]
        if quoting or is_support or article in excerpted:
            return Quotation(article, passage.text if quoting else "")
        excerpted.add(article)
        return Quotation(article, article.excerpt)

    def chapter(section: Section) -> Chapter:
        names = [
            Name(entities[named.entity.key], quote(named.support, True), named.support in section.passages)
            for named in section.entities
            if named.entity.key in entities
        ]
        return Chapter(section.heading, list(map(quote, section.passages)), names)

    return list(map(chapter, sections))
