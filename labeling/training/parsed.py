"""The data folder's articles with their parses and sentence vectors, each computed once."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from labeling.learned.model_files import PARSER, SKIMMER, ModelFiles
from labeling.text.parse import Parse
from labeling.text.parser import Parser
from labeling.text.vectors import SentenceEncoder
from labeling.training.corpus import Row, kept, read

ARTICLES = ("train-guardian", "unmapped-sky", "unmapped-us-outlets", "train-bbc")
SUMMARIES = ("train-nyt", "train-current-events")


@dataclass
class Corpus:
    data: Path
    work: Path  # where slow steps' results and checkpoints go
    files: ModelFiles

    @cached_property
    def parser(self) -> Parser:
        return Parser(self.files)

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.files)

    def rows(self, name: str) -> list[Row]:
        return read(self.data, name)

    def parses(self, rows: list[Row]) -> Iterator[Parse]:
        def compute() -> list[Parse]:
            return [replace(self.parser.parse(*_words(row))) for row in tqdm(rows, "parsing", leave=False)]

        network = self.files.digest(PARSER)
        # Copies, so that the word lists that a stage asks of one parse are freed when it moves on.
        return map(replace, kept(self.work / "parses" / f"{network}-{fingerprint(rows)}.pickle", compute))

    def vectors(self, rows: list[Row]) -> np.ndarray:
        def compute() -> np.ndarray:
            articles = tqdm(list(map(_words, rows)), "sentence vectors", leave=False)
            return np.array([self.encoder.of_article(*article) for article in articles], np.float16)

        skimmer = self.files.digest(SKIMMER)
        return kept(self.work / "vectors" / f"{skimmer}-{fingerprint(rows)}.pickle", compute).astype(np.float32)


def _words(row: Row) -> tuple[str, str]:
    return row.get("text") or "", row.get("title") or ""


def fingerprint(rows: list[Row]) -> str:
    return hashlib.sha256(json.dumps(list(map(_words, rows))).encode()).hexdigest()[:16]
