"""Trains and scores the rankers of briefings on TREC CAR, where Wikipedia's own sections and links are the answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from labeling.briefings.answer import MOST_PASSAGES
from labeling.briefings.briefer import Briefer
from labeling.briefings.features import Heading
from labeling.briefings.outline import Outline
from labeling.briefings.ranking import ENTITY_RANKER, PASSAGE_RANKER, Evidence, Ranked, rank
from labeling.entities.located import Reading
from labeling.learned.model_files import ModelFiles
from labeling.learned.rankers import Features, Linear
from labeling.text.names import key_of
from labeling.text.term_ids import load_term_counts
from labeling.text.vectors import SentenceEncoder
from labeling.training.collection import Collection, label_rows
from labeling.training.corpus import Row, read
from labeling.training.measures import average_precision
from labeling.training.rankers import Example, coordinate_ascent

Describe = Callable[[Evidence, Heading, Ranked], Features]  # a section's entities


class Links:
    """The pages that a section's passages link to. A name finds one by its title or its anchor, once."""

    def __init__(self, passages: Iterable[Row]) -> None:
        links = [link for passage in passages for link in passage.get("links", ())]
        self._pages = {key_of(link[name]): link["page"] for name in ("anchor", "page") for link in links}
        self.count = len({link["page"] for link in links})

    def hits(self, names: Iterable[str]) -> list[bool]:
        pages = [self._pages.get(key_of(name)) for name in names]
        return [page is not None and page not in pages[:at] for at, page in enumerate(pages)]


def measure(outlines: Sequence[Row], passages: Sequence[Row], answers: Sequence[Row]) -> dict[str, float]:
    """Of answers as `backstory brief --json` prints them. Entities are scored in the sections that have links."""
    by_id, of_passages, of_entities, firsts = {row["id"]: row for row in passages}, [], [], []
    for outline, answer in zip(outlines, answers, strict=True):
        for section in answer["sections"]:
            related = outline["related"][section["heading"]]
            found = [passage["article"] in related for passage in section["passages"][:MOST_PASSAGES]]
            of_passages.append(average_precision(found, len(related)))
            if (links := Links(by_id[id_] for id_ in related)).count:
                hits = links.hits(entity["name"] for entity in section["entities"])
                of_entities.append(average_precision(hits, links.count))
                firsts.append(float(any(hits[:1])))
    figures = {"passage MAP@20": of_passages, "entity MAP@20": of_entities, "first entity is linked": firsts}
    return {name: float(np.mean(values)) for name, values in figures.items()}


@dataclass(frozen=True)
class Split:
    """The outlines of "train" or "dev", and a briefer over their passages."""

    outlines: list[Row]
    passages: list[Row]
    briefer: Briefer

    @classmethod
    def of(cls, data: Path, name: str, models: Path | None, work: Path | None = None) -> Self:
        rows = [row | {"title": ""} for row in read(data, f"briefings/{name}-passages")]
        labels = label_rows(rows, models, work and work / "briefings" / name)
        readings = [Reading.of(at, "", row["text"], labels[at]) for at, row in enumerate(rows)]
        index = Collection.of(rows, labels, load_term_counts(models)).index
        encoder = SentenceEncoder(ModelFiles(models))
        briefer = Briefer(index, lambda ids: [readings[at] for at in ids], cache(encoder.encode), encoder.skim, models)
        return cls(read(data, f"briefings/{name}-outlines"), rows, briefer)

    def evidence(self) -> list[tuple[Evidence, list[list[str]]]]:
        """For each outline that finds anything, with the ids of each section's right passages."""
        briefer = self.briefer
        gathered = (
            Evidence.gather(Outline.read(o), briefer.index, briefer.read, briefer.encode) for o in self.outlines
        )
        return [
            (evidence, [row["related"][heading] for heading in evidence.outline.sections])
            for row, evidence in zip(self.outlines, gathered, strict=True)
            if evidence
        ]

    def ids(self, evidence: Evidence) -> np.ndarray:
        """Of the file's passage that each of the material's is from."""
        material = evidence.material
        return np.array([self.passages[reading.id]["id"] for reading in material.readings])[material.article]

    def passage_examples(self) -> list[Example]:
        return [
            Example(features, np.isin(self.ids(evidence), related))
            for evidence, answers in self.evidence()
            for features, related in zip(evidence.features, answers, strict=True)
        ]

    def entity_examples(
        self, ranker: Linear, describe: Describe = lambda _, __, ranked: ranked.entity_features
    ) -> list[tuple[Example, int]]:
        """For each section that has links, with their number."""
        by_id, examples = {row["id"]: row for row in self.passages}, []
        by_frequency = Linear(np.array(["link frequency"]), np.ones(1))
        for evidence, answers in self.evidence():
            rankings = rank(evidence, ranker, by_frequency, self.briefer.encode)
            for heading, ranked, related in zip(evidence.headings, rankings, answers, strict=True):
                if (links := Links(by_id[id_] for id_ in related)).count:
                    hits = links.hits(evidence.material.entities[at].name for at in ranked.candidates)
                    examples.append((Example(describe(evidence, heading, ranked), np.array(hits, bool)), links.count))
        return examples


def fit(examples: Sequence[Example], names: Sequence[str] = ()) -> Linear:
    weights = coordinate_ascent(examples, names or list(examples[0].features), "map")
    return Linear(np.array(list(weights)), np.array(list(weights.values())))


def train(data: Path, models: Path, work: Path | None = None) -> None:
    split = Split.of(data, "train", models, work)
    ranker = fit(split.passage_examples())
    ranker.save(models / PASSAGE_RANKER)
    fit([example for example, _ in split.entity_examples(ranker)]).save(models / ENTITY_RANKER)


def score(data: Path, models: Path | None = None, work: Path | None = None) -> dict[str, float]:
    split = Split.of(data, "dev", models, work)
    answers = [
        {"sections": [section.as_result(lambda at: split.passages[at]["id"]) for section in sections]}
        for sections in map(split.briefer.in_full, map(Outline.read, split.outlines))
    ]
    return measure(split.outlines, split.passages, answers)
