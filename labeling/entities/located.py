"""A labelled article as trends and briefings read it, and where in its text each entity is named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from labeling.results import FoundEntity, FoundTag, Labels
from labeling.text.names import unqualified
from labeling.text.sentences import sentences

MOST_CHARACTERS = 20_000  # about 3,300 words; nothing later in a text is quoted
MOST_ENTITIES = 20

_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    id: int
    title: str
    text: str
    vector: np.ndarray
    entities: Sequence[FoundEntity]  # the main ones, most important first, each key once
    tags: Sequence[FoundTag]
    time: float  # Unix time

    @classmethod
    def of(cls, id_: int, title: str, text: str, labels: Labels, time: float = 0) -> Self:
        return cls.of_parts(id_, title, text, labels.vector, labels.entities, labels.keyphrases, time)

    @classmethod
    def of_parts(
        cls,
        id_: int,
        title: str,
        text: str,
        vector: np.ndarray,
        named: Sequence[FoundEntity],
        tags: Sequence[FoundTag],
        time: float,
    ) -> Self:
        entities: dict[str, FoundEntity] = {}
        for entity in named[:MOST_ENTITIES]:
            entities.setdefault(entity.key, entity)
        if len(text) > MOST_CHARACTERS:
            text = text[:MOST_CHARACTERS]
            text = text.rstrip().removesuffix("".join(sentences(text)[-1:]))  # the last one is cut short
        return cls(id_, title, text, vector, list(entities.values()), tags, time)


def is_adjective(name: str, kind: str) -> bool:
    """True of "Iranian" and "Western", which the parser finds as groups, and not of "Houthis"."""
    return kind == "GROUP" and not name.endswith("s")


def words_in(key: str) -> set[str]:
    return set(unqualified(key).split())


def may_be_the_same(one: FoundEntity, other: FoundEntity) -> bool:
    """True of "Octopus" and "Octopus Energy", which two articles may have given different keys."""
    first, second = words_in(one.key), words_in(other.key)
    return one.type == other.type and (first <= second or second <= first)


def mentions(pieces: Sequence[str], entities: Sequence[FoundEntity]) -> np.ndarray:
    """How often each piece of an article (a row) names each of its entities (a column). The longest name wins."""
    spellings = [(_WORD.findall(form), column) for column, entity in enumerate(entities) for form in entity.forms]
    starting: dict[str, list[tuple[list[str], int]]] = {}
    for words, column in sorted(spellings, key=lambda spelling: -len(spelling[0])):
        if words:
            starting.setdefault(words[0], []).append((words, column))
    counts = np.zeros((len(pieces), len(entities)), np.float32)
    for row, piece in enumerate(pieces):
        if not any(map(piece.__contains__, starting)):
            continue
        words, free = _WORD.findall(piece), 0  # the words before `free` are in a name already
        for at in [at for at, word in enumerate(words) if word in starting]:
            for form, column in starting[words[at]] if at >= free else ():
                if words[at : at + len(form)] == form:
                    counts[row, column] += 1
                    free = at + len(form)
                    break
    return counts
