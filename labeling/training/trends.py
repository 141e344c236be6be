"""Trains and scores the ranker of a trend's context, on a stand-in for the paper's crowdsourced collection.

Trends are found day by day in the Guardian's articles, as a site would find them. An entity explains one when the
editors tagged it on any of the trend's articles of that day.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from tqdm import tqdm

from labeling.entities.context import MOST_ARTICLES, RANKER, Context, Features, load_models
from labeling.entities.located import Reading, is_adjective
from labeling.entities.trends import DAY, MAIN_ENTITIES, PAST_DAYS, Tally, find_trends
from labeling.labeler import Labeler
from labeling.linking import models as linking
from labeling.linking.terms import Frequencies
from labeling.names import key_of
from labeling.results import Labels
from labeling.training.briefings import average_precision
from labeling.training.corpus import Row, kept, read
from labeling.training.linking.collection import label_rows
from labeling.training.linking.rankers import Example, boosted_trees
from labeling.training.parsed import Corpus

FILE = "categories/train-guardian"
FIRST_DEV_DAY = "2026-01-01"
BOOSTING = {"objective": "binary", "num_iterations": 200, "max_depth": 5, "feature_fraction": 0.5}
BASELINES = {
    "Frequency": "frequency: mentions",
    "Co-occurrence": "co-occurrence: articles",
    "Salience": "salience: most",
}


def time_of(day: str) -> int:
    return int(datetime.fromisoformat(day[:10]).replace(tzinfo=UTC).timestamp())


def examples(rows: Sequence[Row], labels: Sequence[Labels], frequencies: Frequencies, days: range) -> Iterator[Example]:
    """One for each trend of those days (as Unix times) that has an entity to explain it."""
    readings = [Reading.of(at, row["title"], row["text"], labels[at]) for at, row in enumerate(rows)]
    entities = {entity.key: entity for reading in readings for entity in reading.entities}
    numbers, numbered = {key: at for at, key in enumerate(entities)}, list(entities.values())
    tally = Tally.of(
        ((at, time_of(row["published"]), 0, 0, 0, 0) for at, row in enumerate(rows)),
        (
            (reading.id, numbers[entity.key], entity.salience)
            for reading in readings
            for entity in reading.entities[:MAIN_ENTITIES]
            if not is_adjective(entity.name, entity.type)
        ),
    )
    for day in tqdm(days, "Finding trends", leave=False, disable=None):
        for trend in find_trends(tally, day + DAY, DAY):
            articles = trend.articles[:MOST_ARTICLES]
            context = Context(numbered[trend.entity], [readings[at] for at in articles])
            tagged = {key_of(re.sub(r" \(.*", "", tag)) for at in articles for tag in rows[at]["source_labels"][1:]}
            relevant = np.array([entity.key in tagged for entity in context.entities[1:]], bool)
            if relevant.any():
                yield Example({name: values[1:] for name, values in context.features(frequencies).items()}, relevant)


def labelled(corpus: Corpus) -> tuple[list[Row], list[Labels]]:
    rows = corpus.rows(FILE)

    def label() -> list[Labels]:
        labeler, parsed = (
            Labeler(corpus.files.folder),
            zip(corpus.parses(rows), corpus.vectors(rows), rows, strict=True),
        )
        bar = tqdm(parsed, "Labelling", len(rows), leave=False, disable=None)
        return [labeler.analyse_parsed(parse, vector, row["title"]) for parse, vector, row in bar]

    return rows, kept(corpus.work / "trends" / f"{corpus.files.version}.pickle", label)


def training_days(rows: Sequence[Row]) -> range:
    return range(time_of(min(row["published"] for row in rows)) + PAST_DAYS * DAY, time_of(FIRST_DEV_DAY), DAY)


def dev_days(rows: Sequence[Row]) -> range:
    return range(time_of(FIRST_DEV_DAY), time_of(max(row["published"] for row in rows)) + DAY, DAY)


def train(corpus: Corpus) -> None:
    rows, labels = labelled(corpus)
    found = list(examples(rows, labels, linking.load_models(corpus.files.folder).frequencies, training_days(rows)))
    boosted_trees(found, list(found[0].features), **BOOSTING).save(corpus.files.folder / RANKER)


def precision_of(example: Example, scores: np.ndarray) -> float:
    """Average precision. Ties go to the entity that comes first, in the article that is most about the trend."""
    return average_precision(example.relevant[np.argsort(-scores, kind="stable")], example.relevant.sum())


def score(data: Path, models: Path | None = None, days: int | None = None) -> dict[str, float]:
    """MAP on the months that the ranker did not learn from, or on their first `days`."""
    rows = read(data, FILE)
    period = dev_days(rows)[:days]
    rows = [row for row in rows if period[0] - PAST_DAYS * DAY <= time_of(row["published"]) <= period[-1]]
    loaded = load_models(models)
    found = list(examples(rows, label_rows(rows, models), loaded.frequencies, period))

    def mean(scores: Sequence[np.ndarray]) -> float:
        return float(np.mean(list(map(precision_of, found, scores))))

    features: list[Features] = [example.features for example in found]
    return {
        "MAP": mean(list(map(loaded.ranker.score, features))),
        "best baseline's MAP": max(mean([each[name] for each in features]) for name in BASELINES.values()),
    }
