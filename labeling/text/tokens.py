"""Splits text into words with spaCy's English tokenizer."""

import re
import threading
import unicodedata
from bisect import bisect_right
from itertools import chain, pairwise
from typing import Any

import numpy as np

from labeling.text.spacy_english import English, Vocab

# Every distinct word is remembered; starting afresh keeps a long-lived worker small.
MOST_REMEMBERED_WORDS = 75_000
# No word is this long, and spaCy's affix rules take quadratic time on such a run.
LONGEST_WORD = 60
NARROWEST_WRAP, WIDEST_WRAP = 30, 120  # characters
FULL_LINE = 0.6  # of the width, with the word that did not fit

_PLAIN = {"‘": "'", "’": "'", "“": '"', "”": '"', "``": '"', "''": '"', "‑": "-", "‐": "-", "…": "..."}
_UNPLAIN = re.compile("[‘’“”‑‐…\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff]|``|''")
_SPACES = re.compile(r"(\s+)")
_SENTENCE_END = re.compile(r"""[.?!:]["')]*$""")
# A word with the commonest marks. spaCy splits them just so, unless it has a rule, as for "Mr." or "it's".
_WORD_AND_MARKS = re.compile(r"""("?)([A-Za-z]*[a-z])('s)?([,.]?)("?)""")
_LIST_MARK = re.compile(r"[-*•–] |\d+[.)] ")


def tidy(text: str) -> str:
    """The text with plain quotes, no invisible characters, single spaces and one line per paragraph."""
    lines = _plain(text).splitlines()
    wrapped, pieces = _wrapped(lines), []
    for number, line in enumerate(lines):
        words = line.split()
        if words and max(map(len, words)) > LONGEST_WORD:
            words = [word for word in words if len(word) <= LONGEST_WORD]
        if words:
            runs_on = words[0].islower() or number in wrapped
            pieces += [" " if runs_on else "\n", " ".join(words)]
    return "".join(pieces[1:])


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", _UNPLAIN.sub(lambda match: _PLAIN.get(match[0], ""), text))


def _wrapped(lines: list[str]) -> set[int]:
    """The lines that go on with the sentence above, in text that an editor or a mail program cut to one width."""
    width = max((len(line) for line in lines if " " in line), default=0)
    if not NARROWEST_WRAP <= width <= WIDEST_WRAP:
        return set()
    wrapped: set[int] = set()
    sentence: list[int] = []  # its lines so far. A list of headlines also fills the width, but ends no sentence
    for number, (line, below) in enumerate(pairwise([*map(str.strip, lines), ""])):
        if _SENTENCE_END.search(line):
            wrapped.update(sentence)
            sentence = []
        elif _is_full(line, below, width) and (sentence or not _is_heading(line)):
            sentence.append(number + 1)
        else:
            sentence = []
    return wrapped if len(wrapped) > 1 else set()  # one such line alone is as likely to be a heading


def _is_full(line: str, below: str, width: int) -> bool:
    """Whether it seems that the next word did not fit."""
    return bool(below) and not _LIST_MARK.match(below) and len(f"{line} {below.split()[0]}") > FULL_LINE * width


def _is_heading(line: str) -> bool:
    """True of a byline, and of a line whose longer words all have capitals."""
    has_small_words = any(word.islower() and len(word) > 3 for word in line.split())
    return line.startswith("By ") or not (has_small_words or "," in line)


def in_source(source: str, tidied: str, ranges: np.ndarray) -> np.ndarray:
    """Where some starts and ends (two columns) of a tidied text lie in the text that it was made from."""
    parts = _SPACES.split(source)
    runs, source_starts = parts[::2], np.cumsum([0, *map(len, parts)])[::2]
    tidy_runs = tidied.split()
    if len(runs) != len(tidy_runs):
        kept = [
            at
            for at, run in enumerate(runs)
            if 0 < len(run if run.isascii() and run.isalpha() else _plain(run)) <= LONGEST_WORD
        ]
        runs, source_starts = [runs[at] for at in kept], source_starts[kept]
    tidy_starts = np.cumsum([0, *map(len, tidy_runs)]) + np.arange(len(tidy_runs) + 1)  # one space after each
    places = ranges.ravel()
    numbers = tidy_starts.searchsorted(places, "right") - 1
    within = places - tidy_starts[numbers]
    for at, number in enumerate(numbers.tolist()):
        if len(run := runs[number]) != len(tidy_runs[number]):
            cuts = range(len(run) + 1)
            within[at] = bisect_right(cuts, within[at], key=lambda cut: len(_plain(run[:cut]))) - 1
    return (source_starts[numbers] + within).reshape(-1, 2)


class Tokenizer:
    """Asks spaCy about each distinct run of characters once, which takes half the time of giving it whole texts."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._forget()

    def _forget(self) -> None:
        self._spacy: Any = English(Vocab()).tokenizer
        self._words_of: dict[str, tuple[str, ...]] = {"\n": ("\n",)}

    def split(self, tidied: str) -> tuple[list[str], np.ndarray]:
        """The words of a tidied text, and where each starts and ends, as an array of two columns."""
        runs = list(filter(None, tidied.replace("\n", " \n ").split(" ")))
        with self._lock:
            if len(self._words_of) > MOST_REMEMBERED_WORDS:
                self._forget()
            self._learn(sorted(set(runs).difference(self._words_of)))
            words = list(chain.from_iterable(map(self._words_of.__getitem__, runs)))
        # The words follow each other through every character that is not a space.
        characters = np.frombuffer(tidied.encode("utf-32-le"), np.uint32)
        places = np.flatnonzero(characters != ord(" "))
        lengths = np.fromiter(map(len, words), np.int32, len(words))
        starts = places[lengths.cumsum() - lengths]
        return words, np.column_stack([starts, starts + lengths]).astype(np.int32)

    def _learn(self, runs: list[str]) -> None:
        special = self._spacy.rules
        for plain in filter(None, map(_WORD_AND_MARKS.fullmatch, runs)):
            word = plain[2]
            if not (word in special or f"{word}." in special or f"{word}'s" in special):
                self._words_of[plain[0]] = tuple(filter(None, plain.groups()))
        words: list[str] = []
        for token in self._spacy("".join(f"{run} " for run in runs if run not in self._words_of)):
            words.append(token.text)
            if token.whitespace_:
                self._words_of["".join(words)], words = tuple(words), []
