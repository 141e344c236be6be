"""Ranks the candidates and prints the best ten as tags."""

import numpy as np

from labeling.entities.mentions import Named
from labeling.keyphrases.candidates import Candidates, table
from labeling.keyphrases.editors import EditorsHabits
from labeling.model_files import AS_EDITOR, AS_INDEXER, HABITS, ModelFiles
from labeling.names import fold, key_of, lexicon
from labeling.parse import WordClass
from labeling.results import Tag
from labeling.scorer import Scorer, sigmoid
from labeling.terms import Terms

MOST_TAGS = 10
MOST_CONSIDERED = 40
LONGEST_NAME = 80  # characters
EDITOR_WEIGHT = 0.6
LEAST_SCORE = 0.01
REPEAT_PENALTY = 0.7  # for a candidate that only ever occurs inside, or around, a better tag


class Tagger:
    """Two models judge each candidate: would an editor file the article under it, and would an indexer list it?"""

    def __init__(self, files: ModelFiles) -> None:
        self._habits = EditorsHabits.load(files / HABITS)
        self._as_editor, self._as_indexer = Scorer.load(files / AS_EDITOR), Scorer.load(files / AS_INDEXER)

    def judge(self, candidates: Candidates, chances: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """The editor's and the indexer's log-odds for each candidate, as two columns."""
        own = table(candidates.features)
        habits = table(self._habits.features(candidates.ids, chances, vector))
        return np.hstack([self._as_editor(np.hstack([own, habits])), self._as_indexer(own)])


def choose_tags(terms: Terms, things: list[Named], candidates: Candidates, odds: np.ndarray) -> tuple[Tag, ...]:
    editor, indexer = sigmoid(odds).T
    scores = 1 - (1 - EDITOR_WEIGHT * editor) * (1 - indexer)
    considered = np.argsort(-scores, kind="stable")[:MOST_CONSIDERED]
    rows = candidates.occurrences[np.isin(candidates.occurrences[:, 0], considered, kind="table")]
    places: dict[int, list[list[int]]] = {number: [] for number in considered.tolist()}
    for number, *place in rows.tolist():
        places[number].append(place)
    covers = {n: {at for start, end, _ in found for at in range(start, end)} for n, found in places.items()}
    waiting = {number: float(scores[number]) for number in places}

    tags: dict[str, Tag] = {}
    while waiting and len(tags) < MOST_TAGS:
        number = max(waiting, key=waiting.__getitem__)
        if (score := waiting.pop(number)) < LEAST_SCORE:
            break
        entity = candidates.entity[number]
        name = _print_name(things[entity]) if entity >= 0 else _print_phrase(terms, places[number])
        if not name or len(name) > LONGEST_NAME or (key := key_of(name)) in tags:
            continue
        forms = tuple(dict.fromkeys(terms.phrase(start, end) for start, end, _ in places[number]))
        found_by = tuple(each for each in ("phrases", "entities", "topics") if candidates.features[each][number] > 0)
        tags[key] = Tag(name, key, round(score, 4), found_by or ("entities" if entity >= 0 else "topics",), forms)
        for other in waiting:
            if shared := len(covers[other] & covers[number]):
                overlap = sum(not covers[number].isdisjoint(range(s, e)) for s, e, _ in places[other])
                waiting[other] *= 1 - REPEAT_PENALTY * overlap / len(places[other]) * shared / len(covers[number])
    return tuple(tags.values())


def _print_name(named: Named) -> str:
    """Nothing for a bare adjective, such as "Western" or the "Turkish" of "Turkish delight"."""
    known, folded = lexicon(), fold(named.name)
    adjective = named.type == "GROUP" and (known.stem(folded) in known.demonyms or not folded.endswith("s"))
    return "" if adjective else named.name


def _print_phrase(terms: Terms, places: list[list[int]]) -> str:
    """The phrase as running text would have it, in the number that the news usually gives it."""
    known, parse = lexicon(), terms.parse

    def telling(place: list[int]) -> tuple[bool, ...]:
        at = terms.at[place[0]]
        return bool(place[2]), at < parse.body_start, at == 0 or parse.sentences[at] != parse.sentences[at - 1]

    start, end, nounified = place = min(places, key=telling)
    first, last = terms.at[start], terms.at[end - 1]
    if nounified:
        return known.nouns[parse.words[first]]
    _, in_headline, opens_sentence = telling(place)
    words = parse.words[first : last + 1]
    for n, word in enumerate(words):
        if word.istitle() and (in_headline or (opens_sentence and not n)):
            proper = parse.classes[first + n] == WordClass.PROPER and known.stem(fold(word)) not in known.noun_kinds
            if not proper and not any(start <= first + n < end for start, end, _ in parse.spans):
                words[n] = word.lower()
    if words[-1].islower() and words[-1].isalpha():
        stems = known.stem(fold(" ".join(words))).split()
        if words[-1] in known.singulars or words[-1] == stems[-1]:
            words[-1] = known.plurals.get(" ".join(stems[-2:])) or known.plurals.get(stems[-1], stems[-1])
    gaps = parse.offsets[first + 1 : last + 1, 0] > parse.offsets[first:last, 1]
    name = "".join(" " * gap + word for gap, word in zip([False, *gaps.tolist()], words, strict=True))
    return known.names.get(fold(name), name) if not name.islower() else name
