"""Answers outlines from an index of articles."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from labeling.briefings.answer import Section, in_full
from labeling.briefings.editing import Editor
from labeling.briefings.features import Encode
from labeling.briefings.outline import Outline
from labeling.briefings.ranking import ENTITY_RANKER, PASSAGE_RANKER, Evidence, Ranked, Read, load_ranker, rank
from labeling.index.article_index import ArticleIndex

Compose = Callable[[Evidence, list[Ranked]], list[Section]]


@dataclass(frozen=True, slots=True)
class Briefer:
    index: ArticleIndex
    read: Read  # gives those of the index's articles that may be quoted
    encode: Encode  # gives a text's sentence vector
    skim: Encode  # and a quick guess at it
    models: Path | None = None

    def in_full(self, outline: Outline) -> list[Section]:
        """For a program: up to 20 passages and entities in each section."""
        return self._answer(outline, in_full)

    def edited(self, outline: Outline) -> list[Section]:
        """For a person: only what suits its section, and nothing twice."""
        proposed = not outline.sections
        sections = self._answer(outline, _edit, closely=not proposed)  # our own sections go by the articles' vectors
        return [section for section in sections if section.passages or not proposed]

    def _answer(self, outline: Outline, compose: Compose, *, closely: bool = True) -> list[Section]:
        evidence = Evidence.gather(outline, self.index, self.read, self.encode if closely else self.skim)
        if evidence is None:
            return list(map(Section, outline.sections))
        passages, entities = (load_ranker(name, self.models) for name in (PASSAGE_RANKER, ENTITY_RANKER))
        return compose(evidence, rank(evidence, passages, entities, self.encode if closely else None))


def _edit(evidence: Evidence, rankings: list[Ranked]) -> list[Section]:
    return Editor(evidence).sections(rankings)
