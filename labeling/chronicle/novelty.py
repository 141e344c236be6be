"""Tells whether a sentence says something that has not been said yet."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labeling.text.sentences import sentences
from labeling.text.term_ids import load_term_counts, term_list

LEAST_NOVELTY = 0.5
MOST_RARITY = 6  # or one unusual name would make any two sentences the same
OF_THE_SUBJECT = 0.3  # what is left of the weight of a word that most sentences on the matter have
IN_ONE_PLACE = 0.75  # what it counts that one earlier sentence has its words, beside their having come up at all

_MONTH = r"(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_NO_FIGURE = re.compile(
    rf"\d+(?:(?:,| and|-) ?\d+)* {_MONTH}|{_MONTH} \d+|\b(?:19|20)\d\d\b|\([£$€][^)]*\)|\d+-year|, \d\d,|\d[\d.:]*[ap]m"
)
_FIGURE = re.compile(r"\d(?<![\w.]\d)\d*(?:[,.]\d+)*")


@lru_cache(2_000)
def _weights(sentence: str) -> dict[int, float]:
    """By each term's rarity, damped, since a common verb may be all the news."""
    terms = np.unique(np.array(term_list(sentence), np.uint32))
    rarity = np.sqrt(load_term_counts().idf(terms).clip(0, MOST_RARITY))
    return dict(zip(terms.tolist(), rarity.tolist(), strict=True))


def figures_of(sentence: str) -> set[str]:
    """Without dates, times, ages, and sums that are given again in another currency."""
    return set(_FIGURE.findall(_NO_FIGURE.sub(" ", sentence)))


class Heard:
    """All that someone has read."""

    def __init__(self, on_the_matter: Sequence[str] = ()) -> None:
        """`on_the_matter` are sentences, heard or not, that show which words only name the subject."""
        uses = Counter(term for sentence in on_the_matter for term in _weights(sentence))
        self._subject = {term for term, count in uses.items() if count >= max(3, len(on_the_matter) / 2)}
        self._sentences: list[set[int]] = []  # each as its terms
        self._terms: set[int] = set()
        self._figures: set[str] = set()

    def add(self, text: str) -> None:
        """A sentence, or a whole article."""
        self._figures.update(_FIGURE.findall(text))
        added = [set(term_list(sentence)) for sentence in sentences(text)]
        self._sentences += added
        self._terms.update(*added)

    def novelty(self, sentence: str) -> float:
        """From 0, when it has been said word for word, to 1."""
        weights = _weights(sentence)
        weights = weights | {term: OF_THE_SUBJECT * weights[term] for term in self._subject & weights.keys()}
        known = self._terms.intersection(weights)
        shared = [
            sum(map(weights.__getitem__, terms)) for terms in filter(None, map(known.intersection, self._sentences))
        ]
        said = IN_ONE_PLACE * max(shared, default=0) + (1 - IN_ONE_PLACE) * sum(map(weights.__getitem__, known))
        return max(0, 1 - said / (sum(weights.values()) or 1))

    def has_new_figure(self, sentence: str) -> bool:
        return not self._figures >= figures_of(sentence)

    def is_new(self, sentence: str) -> bool:
        return self.novelty(sentence) >= LEAST_NOVELTY or self.has_new_figure(sentence)
