"""Ranks passages and entities for each section of an outline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from labeling.briefings.features import Encode, Heading, Topic, describe_entities, describe_passages
from labeling.briefings.material import Material
from labeling.briefings.outline import Outline
from labeling.briefings.pool import sections_pool, topic_pool
from labeling.briefings.subtopics import OVERVIEW, propose_stories
from labeling.entities.located import Reading
from labeling.index.article_index import ArticleIndex
from labeling.learned.model_files import SHIPPED, ModelFiles
from labeling.learned.rankers import Features, Linear, needs_retired_feature
from labeling.text.names import fold, lexicon
from labeling.text.passages import is_call_out
from labeling.text.term_ids import term_list

PASSAGE_RANKER, ENTITY_RANKER = "briefing-passages.npz", "briefing-entities.npz"
MOST_ENCODED = 48  # passages; the sentence model is most of a briefing's cost
ENCODED_OF_AN_ARTICLE = 4  # for one section

Read = Callable[[list[int]], list[Reading]]


@lru_cache(maxsize=4)
def load_ranker(name: str, folder: Path | None = None) -> Linear:
    path = ModelFiles(folder) / name
    return Linear.load(SHIPPED / name if needs_retired_feature(path, "walk") else path)


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that the rankers go on. Lists have an item for each section."""

    outline: Outline
    material: Material
    topic: Topic
    headings: list[Heading]
    features: list[Features]
    stories: dict[str, list[int]]  # the articles of each heading that we proposed

    @classmethod
    def gather(cls, outline: Outline, index: ArticleIndex, read: Read, encode: Encode) -> Self | None:
        """None when no article has a word of the topic. An outline with no sections is given some.

        `read` gives the articles that may be quoted. Each passage is taken to mean what its article does.
        """
        if not term_list(outline.topic):  # "WHO" is a stop word
            outline = replace(outline, topic=lexicon().names.get(fold(outline.topic), outline.topic))
        pooled = topic_pool(outline, index)
        if not (readings := _reports(read(pooled))):
            return None
        more = [id_ for id_ in dict.fromkeys(sections_pool(outline, index)) if id_ not in pooled]
        material = Material([*readings, *_reports(read(more))], index.frequencies)
        topic = Topic.of(outline.topic, material, encode)
        stories = {} if outline.sections else propose_stories(material, topic)
        outline = replace(outline, sections=outline.sections or (OVERVIEW, *stories))
        headings = [Heading.of(heading, outline, topic, encode) for heading in outline.sections]
        features = describe_passages(material, topic, headings, material.vectors[material.article])
        return cls(outline, material, topic, headings, features, stories)


def _reports(readings: list[Reading]) -> list[Reading]:
    return [each for each in readings if not is_call_out(each.title, each.text)]


@dataclass(frozen=True, slots=True)
class Ranked:
    """One section's answer, in rows of the material."""

    features: Features
    scores: np.ndarray
    passages: np.ndarray  # all of them, best first
    candidates: np.ndarray  # the entities of the first passages
    entity_features: Features
    entities: np.ndarray  # those, best first


def _read_closely(evidence: Evidence, ranker: Linear, encode: Encode) -> list[Features]:
    """The features again, once the leading passages have sentence vectors of their own."""
    material = evidence.material
    vectors = material.vectors[material.article]
    # An article's vector is made from its headline and opening, so it is the vector of a lone passage.
    is_alone = np.diff(material.starts)[material.article] == 1
    rankings = [np.argsort(-ranker.score(features), kind="stable") for features in evidence.features]
    leading = np.array([at_most(ENCODED_OF_AN_ARTICLE, ranking, material) for ranking in rankings])
    turns = leading.T.ravel()  # every section's first, then every section's second, and so on
    for row in list(dict.fromkeys(turns[~is_alone[turns]].tolist()))[:MOST_ENCODED]:
        vectors[row] = encode(material.texts[row])
    return describe_passages(material, evidence.topic, evidence.headings, vectors)


def rank(evidence: Evidence, ranker: Linear, entity_ranker: Linear, encode: Encode | None) -> list[Ranked]:
    """With `encode`, in two rounds: the leading passages of the first are read closely, and ranked again."""
    material, sections = evidence.material, []
    described = _read_closely(evidence, ranker, encode) if encode else evidence.features
    for heading, features in zip(evidence.headings, described, strict=True):
        scores = ranker.score(features)
        passages = np.argsort(-scores, kind="stable")
        candidates, of_entities = describe_entities(material, evidence.topic, heading, passages, scores)
        entities = candidates[np.argsort(-entity_ranker.score(of_entities), kind="stable")]
        sections.append(Ranked(features, scores, passages, candidates, of_entities, entities))
    return sections


def at_most(count: int, ranking: Sequence[int] | np.ndarray, material: Material) -> np.ndarray:
    """The ranking with only the first `count` passages of each article."""
    seen, kept = [0] * len(material.readings), []
    for row, article in zip(ranking, material.article[ranking].tolist(), strict=True):
        seen[article] += 1
        if seen[article] <= count:
            kept.append(row)
    return np.array(kept, int)
