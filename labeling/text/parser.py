"""Word classes, sentences and names from spaCy's words, by a small network distilled from larger models."""

import json
import struct
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_letters, digits
from zlib import crc32

import numpy as np

from labeling.learned.model_files import PARSER, PARSER_WORDS, ModelFiles
from labeling.learned.onnx_models import open_model
from labeling.learned.scorer import softmax
from labeling.text.parse import SPAN_TYPES, Guess, Parse, Span
from labeling.text.spacy_english import word_shape
from labeling.text.tokens import Tokenizer, tidy

MOST_CHARACTERS = 100_000  # about 16,000 words; the rest of a text is not analysed
MOST_HEADLINE_CHARACTERS = 1_000
SPELLING_BUCKETS = 8192
CASE_HINTS = 8
OUTSIDE, BEGIN, INSIDE, LAST, UNIT = range(5)
SURELY_OUTSIDE = np.log(0.98)

_AS_PATTERN = bytes.maketrans(f"{ascii_letters}{digits}".encode(), b"x" * 26 + b"X" * 26 + b"0" * 10)
_OPENERS = frozenset(["\n", ".", "?", "!", '"', "'", ":", "("])


def is_cut(text: str, title: str) -> bool:
    return len(text) > MOST_CHARACTERS or len(title) > MOST_HEADLINE_CHARACTERS


def _shape(word: str) -> str:
    """As spaCy gives it: "Xxxxx" for "London". Its own loop is slow, so it is asked once for each pattern."""
    return _shape_of_pattern(word.encode().translate(_AS_PATTERN))


@lru_cache(10_000)
def _shape_of_pattern(pattern: bytes) -> str:
    return word_shape(pattern.decode())


class WordFeatures:
    """Turns words into the network's input, in training and in use alike."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {word: number for number, word in enumerate(vocabulary, 1)}
        self._of_word = lru_cache(50_000)(self._spell)

    def _spell(self, word: str) -> bytes:
        lower = word.lower()
        parts = (f"<{lower[:3]}", f"{lower[-2:]}>", f"{lower[-4:]}>>", _shape(word))
        hashes = [crc32(part.encode()) % SPELLING_BUCKETS for part in parts]
        flags = [crc32(lower.encode()) >> 1, word[0].isupper(), word[0].islower(), word in _OPENERS]
        return struct.pack("=9i", self._ids.get(lower, 0), *hashes, *flags)

    def __call__(self, words: Sequence[str], body_start: int) -> np.ndarray:
        """A row a word: its id, four hashes of its spelling, and how the rest of the article capitalises it."""
        rows = np.frombuffer(b"".join(map(self._of_word, words)), np.int32).reshape(-1, 9)
        lower_case_hash, is_capital, is_small, is_opener = rows[:, 5:].T
        same = np.unique(lower_case_hash, return_inverse=True)[1]
        in_body = np.arange(len(rows)) >= body_start
        telling_capital = (is_capital == 1) & in_body & (np.roll(is_opener, 1) == 0)  # one that opens no sentence
        capital_elsewhere = np.bincount(same, telling_capital)[same] > telling_capital
        small_elsewhere = np.bincount(same, is_small)[same] > is_small
        case_hint = capital_elsewhere + 2 * small_elsewhere + 4 * in_body  # three bits
        return np.column_stack([rows[:, :5], case_hint]).astype(np.int64)


class Parser:
    def __init__(self, files: ModelFiles) -> None:
        self._tokenizer = Tokenizer()
        self._features = WordFeatures(json.loads((files / PARSER_WORDS).read_text("utf-8")))
        self._network = open_model(files / PARSER)

    def parse(self, text: str, title: str = "") -> Parse:
        truncated = is_cut(text, title)
        source = text[:MOST_CHARACTERS]
        title, text = tidy(title[:MOST_HEADLINE_CHARACTERS]).replace("\n", " "), tidy(source)
        text = f"{title}\n{text}" if title else text
        words, offsets = self._tokenizer.split(text)
        if not len(offsets):
            return Parse(text, offsets, np.zeros(0, np.uint8), np.zeros(0, np.int32), [], 0, truncated)
        body_start = words.index("\n") + 1 if title else 0
        inputs = {"features": self._features(words, body_start)[None]}
        classes, starts, edges, types = (output[0] for output in self._network.run(None, inputs))

        breaks = np.frombuffer(text.encode("utf-32-le"), np.uint32)[offsets[:, 0]] == ord("\n")
        edges[breaks] = [0, -99, -99, -99, -99]  # a line break is surely OUTSIDE any name
        opens_sentence = (starts[:, 1] > starts[:, 0]) | np.roll(breaks, 1)
        sentences = np.cumsum(opens_sentence, dtype=np.int32)
        spans, guesses = _typed(_best_ranges(edges), edges, types)
        classes = classes.argmax(1).astype(np.uint8)
        parse = Parse(text, offsets, classes, sentences - sentences[0], spans, body_start, truncated, guesses, source)
        parse.words = words
        return parse


def _best_ranges(edges: np.ndarray) -> list[tuple[int, int]]:
    """Viterbi decoding of BILUO log-probabilities, run only over the words that might be in a name."""
    doubtful = np.flatnonzero(edges[:, OUTSIDE] < SURELY_OUTSIDE)
    impossible = float("-inf")
    # The best path so far that ends outside a name is `closed`, and the best that ends within one is `opened`.
    closed, opened, start, previous = 0.0, impossible, 0, -2
    closed_path: tuple = ()  # linked lists of (earlier, start, end)
    opened_path: tuple = ()
    for at, (outside, begin, inside, last, unit) in zip(doubtful.tolist(), edges[doubtful].tolist(), strict=True):
        if at != previous + 1:
            opened = impossible
        previous = at
        best, path = closed + outside, closed_path
        if closed + unit > best:
            best, path = closed + unit, (closed_path, at, at + 1)
        if opened + last > best:
            best, path = opened + last, (opened_path, start, at + 1)
        if closed + begin > opened + inside:
            opened, opened_path, start = closed + begin, closed_path, at
        else:
            opened += inside
        closed, closed_path = best, path
    ranges = []
    while closed_path:
        closed_path, start, end = closed_path
        ranges.append((start, end))
    return ranges[::-1]


def _typed(ranges: list[tuple[int, int]], edges: np.ndarray, types: np.ndarray) -> tuple[list[Span], list[Guess]]:
    """Gives each range the type that scores most over its words."""
    if not ranges:
        return [], []
    starts, ends = np.array(ranges).T
    totals = np.add.reduceat(np.vstack([types, types[:1]]), np.ravel(ranges))[::2]
    chances = softmax(totals / (ends - starts)[:, None])
    best, second = np.argsort(-totals, kind="stable")[:, :2].T.tolist()
    outer_edges = np.where(ends - starts == 1, edges[starts, UNIT], edges[starts, BEGIN] + edges[ends - 1, LAST])
    spans = [Span(*at, SPAN_TYPES[kind]) for at, kind in zip(ranges, best, strict=True)]
    next_types = [SPAN_TYPES[kind] for kind in second]
    return spans, list(map(Guess, chances.max(axis=1).tolist(), next_types, np.exp(outer_edges).tolist()))
