"""Trains the ranker of background links on the links that editors made, and scores it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
from tqdm import tqdm

from labeling.linking.background import candidates_for, find_background
from labeling.linking.features import features_of
from labeling.linking.index import Hit
from labeling.linking.models import NETWORK, TREES, load_models
from labeling.linking.overlap import Overlap
from labeling.linking.profile import DAY, Profile
from labeling.linking.ranker import Ranker
from labeling.training.corpus import Row, read
from labeling.training.linking import frequencies
from labeling.training.linking.collection import Collection, label_rows
from labeling.training.linking.rankers import Example, boosted_trees, network

DATA_SET = "background/guardian-2019"
FIRST_DEV_DAY = "2019-02-05"
MOST_RELATED = 8  # an article with more links is a digest of the day's news
SMALL_SITE = 0.25  # the share of a pool that is kept to imitate one
DISCOUNTS = 1 / np.log2(np.arange(5) + 2)


def ndcg(ranked: Sequence[str], related: Sequence[str]) -> float:
    """Of the first five."""
    found = sum(discount for id_, discount in zip(ranked, DISCOUNTS, strict=False) if id_ in related)
    return float(found / DISCOUNTS[: len(related)].sum())


def collect(data: Path, models: Path | None, work: Path | None = None) -> Collection:
    rows = read(data, DATA_SET)
    return Collection.of(rows, label_rows(rows, models, work), load_models(models).frequencies)


def is_for_training(row: Row) -> bool:
    return row["published"] < FIRST_DEV_DAY and 0 < len(row["related"]) <= MOST_RELATED


def relevance(collection: Collection, place: int, hits: list[Hit]) -> np.ndarray:
    return np.array([collection.rows[hit.id]["id"] in collection.rows[place]["related"] for hit in hits])


def examples_of(collection: Collection) -> Iterator[Example]:
    """Each training article's pool. Half of them come again, as a smaller site or a barer file would give them."""
    chance = np.random.default_rng(0)

    def example(place: int, article: Profile, hits: list[Hit]) -> Iterator[Example]:
        if hits:
            pool = Overlap(article, [hit.profile for hit in hits], collection.index.frequencies)
            yield Example(features_of(pool), relevance(collection, place, hits))

    def bare(profile: Profile) -> Profile:
        return replace(profile, time=profile.time // DAY * DAY, section=0)

    places = [place for place, row in enumerate(collection.rows) if is_for_training(row)]
    for number, place in enumerate(tqdm(places, "Pooling", leave=False, disable=None)):
        article = collection.profiles[place]
        hits, _ = candidates_for(article, collection.index)
        yield from example(place, article, hits)
        if number % 4 == 0:
            yield from example(place, article, [hit for hit in hits if chance.random() < SMALL_SITE])
        if number % 4 == 1:
            earlier = [hit for hit in hits if hit.profile.time < bare(article).time]
            yield from example(place, bare(article), [replace(hit, profile=bare(hit.profile)) for hit in earlier])


def fit(examples: Sequence[Example], names: Sequence[str]) -> Ranker:
    return Ranker(boosted_trees(examples, names), network(examples, names))


def train(data: Path, work: Path, models: Path) -> None:
    """Writes the term counts and the ranker into `models`, whose other files stand in for the shipped labeller's."""
    frequencies.train(data, models)
    load_models.cache_clear()
    examples = list(examples_of(collect(data, models, work)))
    ranker = fit(examples, list(examples[0].features))
    ranker.trees.save(models / TREES)
    ranker.network.save(models / NETWORK)
    load_models.cache_clear()


def mean_ndcg(collection: Collection, ranker: Ranker) -> float:
    """Over the rows that are marked as queries, with every filter that a site applies."""
    rows = collection.rows
    return mean(
        ndcg([rows[id_]["id"] for id_, _ in find_background(profile, collection.index, ranker)[0]], row["related"])
        for row, profile in zip(rows, collection.profiles, strict=True)
        if row.get("query")
    )


def small_site(rows: list[Row], size: int, seed: int = 0) -> list[Row]:
    """Some dev queries with the articles that they link, among as many others again drawn at random."""
    chance = np.random.default_rng(seed)
    queries: set[str] = set()
    kept: set[str] = set()
    for place in chance.permutation(len(rows)):
        if len(kept) < size // 2 and rows[place].get("query"):
            queries.add(rows[place]["id"])
            kept |= {rows[place]["id"], *rows[place]["related"]}
    others = [rows[place]["id"] for place in chance.permutation(len(rows)) if rows[place]["id"] not in kept]
    kept.update(others[: size - len(kept)])
    return [row | {"query": row["id"] in queries} for row in rows if row["id"] in kept]


def score(data: Path, models: Path | None = None) -> dict[str, float]:
    return {"NDCG@5": mean_ndcg(collect(data, models), load_models(models).ranker)}
