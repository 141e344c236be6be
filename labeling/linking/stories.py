"""How strongly two articles seem to report one event."""

from dataclasses import dataclass

import numpy as np

from labeling.arrays import Arrays
from labeling.linking.copies import is_copy
from labeling.linking.index import ArticleIndex, during
from labeling.linking.overlap import Overlap
from labeling.linking.profile import DAY, Profile
from labeling.scorer import sigmoid

WINDOW = 5 * DAY
MOST_NEIGHBOURS = 50
SAME_STORY = 0.3
LEAST_AFFINITY = 0.03
COPY = 2.0  # in place of an affinity, which is at most 1
NEIGHBOUR = np.dtype([("id", "<i8"), ("affinity", "<f2")])


@dataclass(frozen=True)
class PairModel(Arrays):
    weights: np.ndarray

    def affinities(self, pairs: Overlap) -> np.ndarray:
        lengths = np.minimum([len(other.sequence) for other in pairs.others], len(pairs.article.sequence))
        bar = np.interp(np.log(lengths), np.log([10, 60]), [0.26, 0.46])
        score = (pairs.cosine + pairs.dot("vector")) / 2 - 0.1 * np.clip(abs(pairs.ages) - 1, 0, 2)
        return sigmoid(10 * (score - bar))


def find_neighbours(id_: int, article: Profile, index: ArticleIndex, model: PairModel) -> bytes:
    """The articles of the days around it that may share its story, as an array of NEIGHBOUR."""
    hits, _ = index.best(
        index.resembling(article), during(article.time - WINDOW, article.time + WINDOW), MOST_NEIGHBOURS
    )
    hits = [hit for hit in hits if hit.id != id_]
    if not hits:
        return b""
    affinities = model.affinities(Overlap(article, [hit.profile for hit in hits], index.frequencies)).tolist()
    neighbours = [
        (hit.id, COPY if is_copy(article, hit.profile) else affinity)
        for hit, affinity in zip(hits, affinities, strict=True)
        if affinity >= LEAST_AFFINITY
    ]
    return np.array(neighbours, NEIGHBOUR).tobytes()


def read_neighbours(stored: bytes | memoryview) -> dict[int, float]:
    return dict(np.frombuffer(stored, NEIGHBOUR).tolist())
