"""The entity-UNK ULMFiT, blended with a model of word pairs and one of the sentence vector."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labeling.categories.tokens import MOST_TOKENS, Vocabulary, headline_twice, story_words
from labeling.learned.model_files import CATEGORY_SETTINGS, MEANING, ULMFIT, WORD_PAIRS, ModelFiles
from labeling.learned.ngrams import NgramModel
from labeling.learned.onnx_models import open_model
from labeling.learned.scorer import Scorer, softmax
from labeling.results import CATEGORIES
from labeling.terms import Terms

MEMBERS = ("ULMFiT", "word pairs", "sentence vector")
# ULMFiT is the slow one. Where the other two alone give a category this chance, it reads only the opening.
PLAIN_CASE, TOKENS_OF_A_PLAIN_CASE = 0.7, 100


@dataclass(frozen=True)
class Blend:
    """Turns the members' scores into calibrated log-odds."""

    weights: np.ndarray  # for each of MEMBERS
    biases: np.ndarray  # for each of CATEGORIES
    caution: float  # a full article piles up evidence faster than it gets easier to file, so its odds are shrunk

    def __call__(self, member_scores: np.ndarray, fullness: float | np.ndarray) -> np.ndarray:
        """For one article, or for many at once."""
        odds = self.weights @ member_scores + self.biases
        shrinking = np.exp(-self.caution * np.expand_dims(fullness, -1))
        return odds * shrinking

    def as_settings(self) -> dict[str, Any]:
        return {
            "weights": dict(zip(MEMBERS, self.weights.tolist(), strict=True)),
            "biases": dict(zip(CATEGORIES, self.biases.tolist(), strict=True)),
            "caution": self.caution,
        }

    @classmethod
    def from_settings(cls, saved: Mapping[str, Any]) -> "Blend":
        return cls(_in_order(saved["weights"], MEMBERS), _in_order(saved["biases"], CATEGORIES), saved["caution"])


def _in_order(saved: Mapping[str, float] | list[float], names: Sequence[str]) -> np.ndarray:
    """Release 0.1 saved these numbers as a list, without their names."""
    return np.array(saved if isinstance(saved, list) else [saved[name] for name in names])


def fullness(terms: Terms) -> float:
    """Near 0 for a headline, and 1 for as much text as the classifier reads."""
    return min(1, len(terms.at) / MOST_TOKENS)


class Classifier:
    def __init__(self, files: ModelFiles) -> None:
        settings = json.loads((files / CATEGORY_SETTINGS).read_text("utf-8"))
        self.vocabulary = Vocabulary(settings["tokens"])
        self.blend = Blend.from_settings(settings["blend"])
        saved_order = settings.get("categories", CATEGORIES)  # what each of the members' columns stands for
        self._columns = [saved_order.index(name) for name in CATEGORIES]
        self._ulmfit = open_model(files / ULMFIT)
        self._word_pairs = NgramModel.load(files / WORD_PAIRS)
        self._meaning = Scorer.load(files / MEANING)

    def member_scores(self, terms: Terms, vector: np.ndarray, *, may_stop_early: bool = False) -> np.ndarray:
        """A row for each of MEMBERS, with a column for each of CATEGORIES."""
        words, stand_ins = story_words(terms)
        scores = np.stack([np.zeros(len(CATEGORIES)), self._word_pairs(headline_twice(words)), self._meaning(vector)])
        scores = scores[:, self._columns]
        is_plain = may_stop_early and softmax(self.blend(scores, 0)).max() > PLAIN_CASE
        read = slice(TOKENS_OF_A_PLAIN_CASE if is_plain else None)
        [ulmfit] = self._ulmfit.run(None, {"tokens": self.vocabulary.encode(words[read], stand_ins[read])[None]})
        scores[0] = ulmfit[0, self._columns]
        return scores

    def probabilities(self, terms: Terms, vector: np.ndarray) -> np.ndarray:
        return softmax(self.blend(self.member_scores(terms, vector, may_stop_early=True), fullness(terms)))
