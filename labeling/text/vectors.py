"""One vector for an article's meaning, from the all-MiniLM-L6-v2 sentence model or the skimmer that imitates it."""

from functools import cached_property
from pathlib import Path

import numpy as np
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from labeling.learned.downloads import HubModel
from labeling.learned.model_files import SKIMMER, ModelFiles
from labeling.learned.onnx_models import open_model

WEIGHTS, VOCABULARY = "onnx/model_quantized.onnx", "tokenizer.json"
SENTENCE_MODEL = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    checksums={
        VOCABULARY: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)
MOST_TOKENS = 128
MOST_CHARACTERS = 700  # enough for those tokens; the tokenizer would read it all before cutting
LONGEST_SUMMARY = 1000  # characters


def fetch_model() -> Path:
    """The sentence model's folder. Downloads it, with a progress bar, only when it is missing or damaged."""
    return SENTENCE_MODEL.fetch()


def opening(text: str, title: str) -> str:
    """What an article's vector is made from."""
    return f"{title[:MOST_CHARACTERS]}\n{text[:MOST_CHARACTERS]}".strip()


class SentenceEncoder:
    def __init__(self, files: ModelFiles | None = None) -> None:
        self._folder = fetch_model()
        self.tokenizer = Tokenizer.from_file(str(self._folder / VOCABULARY))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self._skimmer = open_model((files or ModelFiles()) / SKIMMER)

    @cached_property
    def _model(self) -> InferenceSession:
        """A process that only skims is spared its memory."""
        return open_model(self._folder / WEIGHTS)

    def of_article(self, text: str, title: str) -> np.ndarray:
        """A short text has little else to go on, so it is read closely. A full article is skimmed."""
        return (self.skim if len(text) > LONGEST_SUMMARY else self.encode)(opening(text, title))

    def encode(self, text: str) -> np.ndarray:
        """A unit vector for the opening of the text. One text a call: int8 results shift with their batch."""
        vector = self.states(self.pieces(text))[0].mean(axis=0)
        return vector / np.linalg.norm(vector)

    def skim(self, text: str) -> np.ndarray:
        """Nearly the same vector, from a small network that has learned to guess it, in a fraction of the time."""
        return self._skimmer.run(None, {"pieces": self.pieces(text)})[0][0]

    def pieces(self, text: str) -> np.ndarray:
        """The ids of its first word pieces, as one row."""
        encoded = self.tokenizer.encode(text[:MOST_CHARACTERS].encode(errors="replace").decode())
        return np.array([encoded.ids], np.int64)

    def states(self, ids: np.ndarray) -> np.ndarray:
        """The sentence model's last layer, for each piece of each row."""
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._model.run(None, inputs)[0]
