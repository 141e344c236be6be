"""A linear model over hashed words and word pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from labeling.learned.arrays import Arrays, rows_of


@lru_cache(50_000)
def _hash(word: str) -> int:
    return crc32(word.encode())


def count_ngrams(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the words and of their neighbouring pairs, with the damped count of each."""
    singles = np.fromiter(map(_hash, words), np.uint32, len(words))
    pairs = singles[:-1] * np.uint32(1_000_003) + singles[1:]
    ids, counts = np.unique(np.append(singles, pairs), return_counts=True)
    return ids, 1 + np.log(counts, dtype=np.float32)


@dataclass(frozen=True)
class NgramModel(Arrays):
    ids: np.ndarray  # sorted
    rarity: np.ndarray  # float16
    weights: np.ndarray  # int8, a column an answer
    scale: np.ndarray
    bias: np.ndarray

    def __call__(self, words: Sequence[str]) -> np.ndarray:
        ids, counts = count_ngrams(words)
        rows = rows_of(self.ids, ids)
        known = rows[rows >= 0]
        tf_idf = counts[rows >= 0] * self.rarity[known]
        length = max(np.linalg.norm(tf_idf), 1e-6)
        return tf_idf @ self.weights[known] * self.scale / length + self.bias
