"""What tells whether a passage is on a briefing's topic, which section it belongs in, and which entities matter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from labeling.briefings.material import Material
from labeling.briefings.outline import Outline, path_of
from labeling.entities.located import Reading
from labeling.index.profile import DAY
from labeling.index.retrieval import Documents, WeightedTerms
from labeling.learned.arrays import unit
from labeling.learned.rankers import Features
from labeling.learned.scorer import sigmoid, softmax
from labeling.text.names import key_of
from labeling.text.term_ids import terms_of

Encode = Callable[[str], np.ndarray]

FIRST_FEEDBACK, SECOND_FEEDBACK = 12, 20  # articles
FEEDBACK_TERMS = 40
OPENING_TERMS = 10
LEAST_CHANCE, LEAST_COVERAGE = 0.3, 0.6  # that an article is on the topic, and of the topic's words
OPENING_CHARACTERS = 300
FRESH = 14 * DAY  # an article this much older than the topic's newest is half as fresh
CANDIDATE_PASSAGES = 20  # a section's best, whose entities are ranked
RANK_DECAY = 0.6  # each passage weighs this much of the one before it
RIVALRY = 0.15  # a section whose fit is this much better takes e times the share of a passage


def best_shares(scores: np.ndarray, count: int) -> np.ndarray:
    """Weights that sum to 1 over the `count` best scores, for relevance feedback."""
    weights = np.zeros(len(scores))
    best = np.argsort(-scores, kind="stable")[:count]
    weights[best] = scores[best].clip(1e-6)
    return weights / weights.sum()


def scaled(scores: np.ndarray) -> np.ndarray:
    return scores / (np.abs(scores).max(initial=0) or 1)


@dataclass(frozen=True, slots=True)
class Topic:
    """Arrays have a value for each article, but for the last, which has one for each passage."""

    terms: np.ndarray
    vector: np.ndarray
    coverage: np.ndarray  # the share of the topic's words that it has, the rare ones counting most
    closeness: np.ndarray  # to the centre of the topic's articles
    chance: np.ndarray  # 0 to 1: that it is on the topic, though it may never name it
    is_about: np.ndarray  # it is on the topic, which is in its headline or its opening
    freshness: np.ndarray  # 0 to 1
    may_quote: np.ndarray  # its article is about the topic, or is on it and names it in this passage

    @classmethod
    def of(cls, topic: str, material: Material, encode: Encode) -> Self:
        """Two rounds of feedback on sentence vectors, then a relevance model (RM3) of the articles that they find."""
        articles, vectors, terms, vector = material.articles, material.vectors, terms_of(topic), encode(topic)
        query, key = WeightedTerms.of(terms), key_of(topic)
        idf = material.frequencies.idf(query.terms)

        def covered(documents: Documents) -> np.ndarray:
            return (documents.counts(query.terms) > 0) @ idf / (idf.sum() or 1)

        keys = ({e.key for e in each.entities} | {tag.key for tag in each.tags} for each in material.readings)
        named = np.array([key in own for own in keys])
        coverage = np.maximum(covered(articles), named)
        words = np.maximum(scaled(articles.bm25(query)), named / 2)

        first_centre = unit(best_shares(words + 2 * vectors @ vector, FIRST_FEEDBACK) @ vectors)
        weights = best_shares(vectors @ first_centre + 0.15 * words, SECOND_FEEDBACK)
        closeness = vectors @ unit(weights @ vectors)
        likely = articles.relevance_model(weights, 5 * FEEDBACK_TERMS)
        tf_idf = likely.weights * material.frequencies.idf(likely.terms)
        telling = WeightedTerms.of(likely.terms, tf_idf).best(FEEDBACK_TERMS)
        evidence = scaled(closeness) + 0.3 * scaled(articles.bm25(telling)) + 0.2 * coverage
        chance = sigmoid(10 * (evidence - 0.8))

        is_on = (chance >= LEAST_CHANCE) & (coverage >= LEAST_COVERAGE)
        opens_with_it = np.array([_opens_with(key, each) for each in material.readings])
        is_about = is_on & (opens_with_it | (covered(material.openings) >= LEAST_COVERAGE))
        may_quote = is_about[material.article] | is_on[material.article] & (
            covered(material.passages) >= LEAST_COVERAGE
        )
        times = np.array([each.time for each in material.readings])
        ages = (times[is_on].max(initial=times.min()) - times).clip(0)
        return cls(terms, vector, coverage, closeness, chance, is_about, FRESH / (FRESH + ages), may_quote)


def _opens_with(key: str, reading: Reading) -> bool:
    """Whether it has that tag or name early on, in any form, such as "AI" for "artificial intelligence"."""
    opening = f"{reading.title} {reading.text[:OPENING_CHARACTERS]}"
    forms = [form for tag in reading.tags if tag.key == key for form in tag.forms]
    forms += [form for entity in reading.entities if entity.key == key for form in entity.forms]
    return any(form in opening for form in forms)


@dataclass(frozen=True, slots=True)
class Heading:
    """A section's query: its path in words, and in meaning."""

    above: np.ndarray  # the terms of the headings above it
    terms: np.ndarray  # its own, less the topic's if it has others
    vector: np.ndarray
    turn: np.ndarray  # the direction in which its path moves the topic's vector

    @classmethod
    def of(cls, heading: str, outline: Outline, topic: Topic, encode: Encode) -> Self:
        *above, own = path = path_of(heading)
        terms = terms_of(own)
        new = terms[~np.isin(terms, topic.terms)]
        turn = unit(encode(f"{outline.topic}: {', '.join(path)}") - topic.vector)
        return cls(terms_of(" ".join(above)), new if len(new) else terms, encode(own), turn)


def describe_passages(material: Material, topic: Topic, headings: list[Heading], vectors: np.ndarray) -> list[Features]:
    """For each section. `vectors` has a row for each passage."""
    passages, chance = material.passages, topic.chance[material.article]
    openings = Documents([terms[:OPENING_TERMS] for terms in material.terms], material.frequencies, OPENING_TERMS)
    apart = unit(vectors - chance @ vectors / chance.sum())  # how each differs from the topic at large
    sections = []
    for heading in headings:
        query = WeightedTerms.of(heading.terms)
        counts = passages.counts(query.terms)
        rarity = np.log((chance.sum() + 1) / (chance @ (counts > 0) + 0.5))  # within the topic
        sections.append(
            {
                "on topic": np.log(chance + 0.001),
                "path, SDM": passages.sdm([(topic.terms, 1), (heading.above, 0.5), (heading.terms, 1)]),
                "heading's words": counts / (counts + 1) @ rarity / (rarity.sum() or 1),
                "heading's words early": openings.bm25(query),
                "heading's meaning": apart @ heading.vector,
                "path's meaning": apart @ heading.turn,
            }
        )
    # A passage that suits another section better is the less likely to belong in this one.
    fits = np.array([each["heading's words"] / 2 + fit_in_meaning(each) for each in sections])
    for features, share in zip(sections, softmax(fits.T / RIVALRY).T, strict=True):
        features["share among sections"] = np.log(share + 0.001)
    return sections


def fit_in_meaning(features: Features) -> np.ndarray:
    """How well each passage suits the heading, whatever its topic. A passage at random has 0."""
    return features["heading's meaning"] + features["path's meaning"]


def path_query(topic: Topic, heading: Heading) -> WeightedTerms:
    return WeightedTerms.of(np.concatenate([topic.terms, heading.above, heading.terms]))


def rank_weights(material: Material, ranking: np.ndarray) -> np.ndarray:
    weights = np.zeros(len(material.texts))
    weights[ranking[:CANDIDATE_PASSAGES]] = RANK_DECAY ** np.arange(len(ranking[:CANDIDATE_PASSAGES]))
    return weights


def describe_entities(
    material: Material, topic: Topic, heading: Heading, ranking: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, Features]:
    """The entities of the first passages of `ranking`, and their features."""
    weights, (passages, entities) = rank_weights(material, ranking), material.links.T
    frequency = material.to_entities(weights > 0)
    candidates = np.flatnonzero(frequency)

    def most(of_links: np.ndarray) -> np.ndarray:
        highest = np.full(len(frequency), -np.inf)
        np.maximum.at(highest, entities, np.where(weights[passages] > 0, of_links, -np.inf))
        return highest

    query = path_query(topic, heading)
    bm25 = material.passages.bm25(query)
    features = {
        "link frequency": np.log1p(frequency),
        "passages' ranks": np.sqrt(material.to_entities(weights)),
        "best passage": most(scores[passages] - scores.max()),
        "best context": most(scaled(bm25)[passages]),
        "salience": most(material.saliences),
        "name has the heading": material.names.bm25(WeightedTerms.of(heading.terms)),
        "name has the topic": material.names.bm25(WeightedTerms.of(topic.terms)),
        "spread over the topic": np.log1p(material.to_entities(topic.chance[material.article])),
    }
    return candidates, {name: values[candidates] for name, values in features.items()}
