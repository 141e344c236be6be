"""Turns text into term ids, and knows how common each term is in news."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from labeling.learned.arrays import Arrays, rows_of
from labeling.learned.model_files import ModelFiles

TERM_COUNTS = "link-terms.npz"
LONGEST_WORD_BYTES = 60

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being between both but by can could
    d did didn do does doesn doing don down during each few for from had has have having he her here hers him his how i
    if in into is isn it its just ll m me more most mr mrs ms my no nor not now of off on once only or other our out
    over own re s said same say says she should so some such t than that the their them then there these they this those
    through to told too under until up ve very was wasn we were what when where which while who whom why will with would
    you your""".split()
)


def _words() -> TextAnalyzerBuilder:
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(LONGEST_WORD_BYTES))
    return builder.filter(Filter.lowercase()).filter(Filter.ascii_fold())


WORDS: TextAnalyzer = _words().build()
STEMS: TextAnalyzer = _words().filter(Filter.stemmer("english")).build()


def encodable(text: str) -> str:
    """The text without lone surrogates, which tantivy cannot take."""
    return text.encode(errors="replace").decode()


def id_of(name: str) -> int:
    """A 32-bit id that is the same on every machine, so no vocabulary is stored."""
    return crc32(name.encode(errors="replace"))


@lru_cache(50_000)
def _term_of(word: str) -> int:
    return 0 if word in STOP_WORDS else id_of("".join(STEMS.analyze(word)))


def term_list(text: str) -> list[int]:
    return list(filter(None, map(_term_of, WORDS.analyze(encodable(text)))))


def terms_of(text: str) -> np.ndarray:
    """The ids of the text's stems, in order, without stop words."""
    return np.array(term_list(text), dtype=np.uint32)


def runs(terms: np.ndarray, length: int) -> np.ndarray:
    """An id for each run of `length` terms, at the place where it starts."""
    count = max(len(terms) - length + 1, 0)
    ids = terms[:count]
    for offset in range(1, length):
        ids = ids * np.uint32(0x9E3779B1) + terms[offset : offset + count]
    return ids


@dataclass(frozen=True)
class TermCounts(Arrays):
    """How common terms are in news at large.

    These ship as a model and are not counted on the site, so that an article's links do not depend on what else has
    arrived so far, and a site of 200 articles weighs words as well as a large one.
    """

    terms: np.ndarray  # sorted
    idfs: np.ndarray  # one for each term, then one for all unknown terms
    log_shares: np.ndarray  # of all words, laid out like `idfs`

    @cached_property
    def version(self) -> int:
        return crc32(self.idfs.data)

    def idf(self, terms: np.ndarray) -> np.ndarray:
        return self.idfs[rows_of(self.terms, terms)].astype(np.float32)

    def probability(self, terms: np.ndarray) -> np.ndarray:
        return np.exp(self.log_shares[rows_of(self.terms, terms)].astype(np.float64))


@lru_cache(maxsize=2)
def load_term_counts(folder: Path | None = None) -> TermCounts:
    return TermCounts.load(ModelFiles(folder) / TERM_COUNTS)
