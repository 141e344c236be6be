"""Turns the classifier's members' scores into calibrated log-odds."""

from typing import NamedTuple

import numpy as np

from labeling.categories.tokens import MOST_TOKENS
from labeling.terms import Terms


class Blend(NamedTuple):
    weights: list[float]  # one for each member
    biases: list[float]  # one for each category
    caution: float  # a full article piles up evidence faster than it gets easier to file

    def __call__(self, member_scores: np.ndarray, fullness: float | np.ndarray) -> np.ndarray:
        return (self.weights @ member_scores + self.biases) * np.exp(-self.caution * np.expand_dims(fullness, -1))


def fullness(terms: Terms) -> float:
    """Near 0 for a headline, and 1 for as much text as the classifier reads."""
    return min(1, len(terms.at) / MOST_TOKENS)
