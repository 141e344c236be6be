"""The classifier's tokens, with a typed unknown token for rare words in names (Pranav et al.)."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from labeling.entities.mentions import ENTITY_TYPES
from labeling.terms import Terms
from labeling.text.names import fold, lexicon
from labeling.text.parse import Parse

MOST_TOKENS = 400
UNKNOWN, PADDING, START, BODY = "UNK", "PAD", "START", "BODY"
SPECIAL_TOKENS = (UNKNOWN, PADDING, START, BODY, *(f"{kind}-UNK" for kind in (*ENTITY_TYPES, "DATE", "NUMBER")))
# Punctuation and courtesy titles tell one publisher from another, and nothing about the subject.
HOUSE_STYLE = frozenset(["", "mr", "mrs", "ms"])
_SIGNS = {"$": "$", "£": "$", "€": "$", "%": "percent"}
_TWO_LETTERS = re.compile(r"[^\W\d_]\W?[^\W\d_]")  # "U.S." has them
_ADDRESS = re.compile(r"://|^www\.|\w@\w")


def has_words(parse: Parse) -> bool:
    """Whether there is anything to file: figures, symbols, single letters and addresses are not words."""
    return any(_TWO_LETTERS.search(word) and not _ADDRESS.search(word) for word in parse.words)


def story_words(terms: Terms) -> tuple[list[str], list[str]]:
    """The opening's words, free of house style and in one spelling, and the token that stands in for each if rare."""
    parse, known = terms.parse, lexicon()
    stand_ins = [UNKNOWN] * len(parse.words)
    in_organisation = [False] * len(parse.words)  # where spelling is left alone: Labour is not labor
    for start, end, kind in parse.spans:
        if start > 2 * MOST_TOKENS:
            break
        if kind == "PLACE" and known.names.get(fold(parse.phrase(start, end))) in known.countries:
            kind = "COUNTRY"
        stand_ins[start:end] = [f"{kind}-UNK"] * (end - start)
        in_organisation[start:end] = [kind == "ORG"] * (end - start)

    words, others = [START], [START]
    for at in np.flatnonzero(~terms.added)[: 2 * MOST_TOKENS].tolist():
        if at == parse.body_start - 1:
            words.append(BODY)
            others.append(BODY)
        elif word := _plain(parse.words[at]):
            words.append(word if in_organisation[at] else known.american.get(word, word))
            others.append(UNKNOWN if parse.words[at] in _SIGNS else stand_ins[at])
        if len(words) == MOST_TOKENS:
            break
    return words, others


@lru_cache(50_000)
def _plain(word: str) -> str:
    """Empty for house style."""
    folded = _SIGNS.get(word) or fold(word)
    if folded == "us" and word != "us":
        return "usa"
    if len(folded) == 4 and folded.startswith(("19", "20")):
        return "year"
    return "" if folded in HOUSE_STYLE else folded


def headline_twice(words: list[str]) -> list[str]:
    """What the word-pair model reads."""
    return words[: words.index(BODY)] + words if BODY in words else words


class Vocabulary:
    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tokens
        self.ids = {token: number for number, token in enumerate(tokens)}

    def encode(self, words: Sequence[str], stand_ins: Sequence[str]) -> np.ndarray:
        ids = self.ids
        return np.array([ids.get(word) or ids[other] for word, other in zip(words, stand_ins, strict=True)], np.int64)
