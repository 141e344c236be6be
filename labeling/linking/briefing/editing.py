"""Chooses, from the rankings, what a person should read: a few good passages a section, and nothing twice."""

import numpy as np

from labeling.entities.located import mentions
from labeling.linking.briefing.answer import KeyEntity, Passage, Section
from labeling.linking.briefing.features import fit
from labeling.linking.briefing.outline import path_of
from labeling.linking.briefing.passages import stands_alone
from labeling.linking.briefing.ranking import Evidence, Ranked
from labeling.linking.profile import DAY
from labeling.linking.terms import sentences, terms_of
from labeling.names import fold, key_of

PASSAGES, ENTITIES = 3, 4  # in a section
LEAST_CHANCE, LEAST_COVERAGE = 0.5, 0.6  # that an article is on the topic, and of the topic's words
LEAST_FIT, LEAST_FIT_UNNAMED = 0.3, 0.35  # to a heading, for a passage with and without one of its words
REPEAT = 0.55  # a passage that shares this much of its words' weight with another says the same
FRESH = 14 * DAY
# These ask for no aspect of the topic, so they get the openings of its main reports.
OVERVIEWS = frozenset(["overview", "summary", "introduction", "latest", "what happened", "the story so far"])


class Editor:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.material, topic = evidence, evidence.material, evidence.topic
        self.on_topic = ((topic.chance >= LEAST_CHANCE) & (topic.coverage >= LEAST_COVERAGE))[self.material.article]
        self.readable = np.array(list(map(stands_alone, self.material.texts)))
        times = np.array([reading.time for reading in self.material.readings])[self.material.article]
        ages = (times[self.on_topic].max(initial=times.min()) - times).clip(0)
        self.freshness = FRESH / (FRESH + ages)
        self._said: list[np.ndarray] = []
        self._named = {key_of(evidence.outline.topic)}

    def sections(self, rankings: list[Ranked]) -> list[Section]:
        """Sections take turns, so that an early one cannot use up what a later one needs."""
        sections = [Section(heading) for heading in self.evidence.outline.sections]
        suitable = [self._suitable(section.heading, ranked) for section, ranked in zip(sections, rankings, strict=True)]
        for _ in range(PASSAGES):
            for section, rows in zip(sections, suitable, strict=True):
                quoted = {passage.article for passage in section.passages}
                for row in rows[self.readable[rows]]:
                    passage = Passage.of(self.material, row)
                    if passage.article not in quoted and self._takes(passage.text):
                        section.passages.append(passage)
                        break
        for section, rows, ranked in zip(sections, suitable, rankings, strict=True):
            self._add_entities(section, rows, ranked)
        return sections

    def _suitable(self, heading: str, ranked: Ranked) -> np.ndarray:
        """Passages, best first."""
        if fold(path_of(heading)[-1]) in OVERVIEWS:
            worth = self.evidence.topic.closeness[self.material.article] + self.freshness / 4
            suits = self.material.place == 0
        else:
            worth = ranked.scores / ranked.scores.std().clip(1e-6) + self.freshness
            suits = fit(ranked.features) >= np.where(ranked.features["heading's words"], LEAST_FIT, LEAST_FIT_UNNAMED)
        rows = np.argsort(-worth, kind="stable")
        return rows[(suits & self.on_topic)[rows]][: 10 * PASSAGES]

    def _takes(self, text: str) -> bool:
        """Whether the text says something that the page does not yet. If so, it does from now on."""
        terms, idf = np.unique(terms_of(text)), self.material.frequencies.idf
        weights = idf(terms)
        if any(weights @ np.isin(terms, said) >= REPEAT * min(weights.sum(), idf(said).sum()) for said in self._said):
            return False
        self._said.append(terms)
        return True

    def _add_entities(self, section: Section, rows: np.ndarray, ranked: Ranked) -> None:
        for number in ranked.entities if section.passages else ():
            entity = self.material.entities[number]
            if len(section.entities) == ENTITIES:
                return
            if entity.key not in self._named and (support := self._support(number, section, rows)):
                self._named.add(entity.key)
                section.entities.append(KeyEntity(entity, support))

    def _support(self, entity: int, section: Section, rows: np.ndarray) -> Passage | None:
        """A new sentence that names the entity, or else a passage of the section that does."""
        key, shown = self.material.entities[entity].key, None
        for row in self.material.naming(entity, rows):
            passage = Passage.of(self.material, row)
            if passage in section.passages:
                shown = shown or passage
                continue
            spelled = [e for e in self.material.readings[self.material.article[row]].entities if e.key == key]
            pieces = sentences(passage.text)
            for at in np.flatnonzero(mentions(pieces, spelled)):
                if stands_alone(pieces[at]) and self._takes(pieces[at]):
                    return Passage(passage.article, pieces[at])
        return shown
