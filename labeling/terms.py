"""An article's words as arrays, with an integer id for every phrase, for counting without strings."""

import re
import struct
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np

from labeling.text.boilerplate import boilerplate
from labeling.text.names import fold, lexicon
from labeling.text.parse import Parse, WordClass
from labeling.text.spacy_english import STOP_WORDS

LONGEST_PHRASE = 5
_MIX = 0x9E3779B1
_HYPHEN, _STOP, _SYMBOL, _FIGURE, _FOREIGN, _PARTICLE, _SMALL, _BREAK = (1 << bit for bit in range(8))
_STOP_UNLESS_CAPITAL = frozenset(["us", "new", "latest", "recent"])
_DEBRIS = re.compile(r'[]/@"()[<>|•]|^(?:[Tt]he|an?|and|in|of|to)[A-Z]|^[a-z]\.$')  # addresses and run-together words
_UNITS = frozenset(["&", "m", "bn", "tn", "k", "p"])
# spaCy's list has words that make good tags, and lacks the words of reporting.
_STOP_WORDS = STOP_WORDS - {"top", "front", "call", "name", "show", "side", "move", "us", "amount", "part", "bottom"}
_STOP_WORDS |= set("said says say saying told mr mrs ms dr including according amid despite".split())
# The grammar of the languages that English news quotes, less what is also an English word or a part of names.
_FOREIGN_GRAMMAR = frozenset(
    """nous vous ne je ils elle elles est sont une pas que qui dans avec sur nos notre cette aussi ont c'est et aux
    ich wir nicht ist sind und ein eine das dass mit auf für wird werden haben sich auch zu keine sie uns
    nosotros está están pero por para una muy más esto porque vamos nunca somos che sono siamo questo questa più
    anche della perché è não nós uma com isso mais vou het een niet wij zijn voor maar ook dat nie się że
    och att inte är jag det""".split()
)
_PARTICLES = frozenset("le la les du des de der den dem el los las del il di da".split())  # before no name
_BREAKS = frozenset('\n.!?:"«»„')
LEAST_FOREIGN_WORDS = 2


def _stems_id(stems: str) -> int:
    number = 0
    for stem in stems.split():
        number = (number * _MIX + crc32(stem.encode())) & 0xFFFFFFFF
    return number


def pair_ids(phrases: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The id of each phrase with a word added to its end."""
    return phrases * np.uint32(_MIX) + words


def phrase_ids(words: np.ndarray) -> np.ndarray:
    """From each word's id, those of the phrases that start at it: a row for each length."""
    phrases = np.zeros((LONGEST_PHRASE, len(words)), np.uint32)
    phrases[0] = words
    for n in range(1, LONGEST_PHRASE):
        phrases[n, :-n] = pair_ids(phrases[n - 1, :-n], words[n:])
    return phrases


@lru_cache(50_000)
def phrase_id(phrase: str) -> int:
    """The id that `Terms.ids` gives the same words."""
    return _stems_id(lexicon().stem(fold(phrase).removeprefix("the ")))


@lru_cache(50_000)
def _describe(word: str) -> bytes:
    """Its stem's id, its flags, its noun's id and its kind of noun, as bytes so that a text's words join quickly."""
    known, folded = lexicon(), fold(word)
    stem = known.stem(folded)
    stop = (word.lower() in _STOP_WORDS and not (len(word) > 1 and word.isupper())) or word in _STOP_UNLESS_CAPITAL
    symbol = not folded or word in _UNITS or word[-1] == "-" or _DEBRIS.search(word) is not None
    figure = not (word.isalpha() or any(map(str.isalpha, word)))
    flags = _HYPHEN * (word == "-") | _STOP * stop | _SYMBOL * symbol | _FIGURE * figure
    flags |= _FOREIGN * (word in _FOREIGN_GRAMMAR) | _BREAK * (word in _BREAKS)
    flags |= _PARTICLE * (word in _PARTICLES) | _SMALL * (word.islower() and not stop)
    noun = _stems_id(known.nouns.get(word, ""))
    return struct.pack("=4I", _stems_id(stem), flags, noun, known.noun_kinds.get(stem, 0))


def _in_foreign_passage(flags: np.ndarray) -> np.ndarray:
    """For each word, whether its sentence or quotation has more of another language's grammar than of English's."""
    is_foreign = flags & _FOREIGN > 0
    is_foreign[:-1] |= (flags[:-1] & _PARTICLE > 0) & (flags[1:] & _SMALL > 0)
    if is_foreign.sum() < LEAST_FOREIGN_WORDS:
        return np.zeros(len(flags), bool)
    passage = np.cumsum(flags & _BREAK > 0)
    foreign, english = np.bincount(passage, is_foreign), np.bincount(passage, flags & _STOP > 0)
    return ((foreign >= LEAST_FOREIGN_WORDS) & (foreign > english))[passage] & (flags & _BREAK == 0)


@dataclass(frozen=True, slots=True)
class Terms:
    """The parse without the hyphens inside compounds, so that "far-right" and "far right" are one phrase."""

    parse: Parse
    added: np.ndarray  # for each word of the parse, whether it is boilerplate or in another language
    at: np.ndarray  # each term's place in the parse
    ids: np.ndarray  # ids[n - 1, i] is the phrase of n terms from i
    classes: np.ndarray
    content: np.ndarray  # not a stop word, symbol, date or boilerplate
    nominal: np.ndarray  # a content term that is a noun or adjective
    joined: np.ndarray  # a hyphen joins it to the term before; one longer than the rest
    noun_ids: np.ndarray  # the noun of a verb or adjective, or 0
    noun_kinds: np.ndarray

    @classmethod
    def of(cls, parse: Parse) -> "Terms":
        ids, flags, nouns, kinds = np.frombuffer(b"".join(map(_describe, parse.words)), np.uint32).reshape(-1, 4).T
        added = boilerplate(parse) | _in_foreign_passage(flags)
        barred = added | (flags & _SYMBOL > 0)
        touching = parse.offsets[1:, 0] == parse.offsets[:-1, 1]
        hyphen = np.zeros(len(ids), bool)
        between_words = touching[:-1] & touching[1:] & ~barred[:-2] & ~barred[2:]
        hyphen[1:-1] = (flags[1:-1] & _HYPHEN > 0) & between_words
        for start, end, kind in parse.spans:
            if kind in ("DATE", "NUMBER"):
                barred[start:end] = True

        at = np.flatnonzero(~hyphen)
        joined = np.append(np.roll(hyphen, 1)[at], False)
        compound = joined[1:] | joined[:-1]
        content = ~barred[at] & (compound | (flags[at] & (_STOP | _FIGURE) == 0))
        classes = parse.classes[at]
        nominal = content & (compound | ((classes >= WordClass.NOUN) & (classes <= WordClass.ADJECTIVE)))
        return cls(parse, added, at, phrase_ids(ids[at]), classes, content, nominal, joined, nouns[at], kinds[at])

    def runs_within(self, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts and ends of every phrase made of allowed terms alone that splits no compound, in text order."""
        starts = np.flatnonzero(allowed & ~self.joined[:-1])
        barriers = np.append(np.flatnonzero(~allowed), len(allowed))
        ends = starts[:, None] + np.arange(1, LONGEST_PHRASE + 1)
        next_barrier = barriers[barriers.searchsorted(starts)]
        rows, lengths = np.nonzero(ends <= next_barrier[:, None])
        starts, ends = starts[rows], ends[rows, lengths]
        return starts[~self.joined[ends]], ends[~self.joined[ends]]

    def whole(self, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each phrase, whether it opens, and whether it closes, its run of nouns and adjectives."""
        nominal = np.append(self.nominal, False)
        return ~nominal[starts - 1], ~nominal[ends]

    def id_of(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return self.ids[ends - starts - 1, starts]

    def phrase(self, start: int, end: int) -> str:
        return self.parse.phrase(self.at[start], self.at[end - 1] + 1)
