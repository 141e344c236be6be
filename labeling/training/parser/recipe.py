"""The steps from news text to a trained parser."""

from functools import partial
from pathlib import Path

from labeling.training.corpus import kept, read
from labeling.training.parser.corrections import correct, second_opinions
from labeling.training.parser.student import train_student
from labeling.training.parser.teacher import SOURCES, annotate


def train_parser(data: Path, work: Path, folder: Path) -> None:
    work /= "parser"
    lessons = [each for name in SOURCES for each in kept(work / f"{name}.pickle", partial(annotate, data, name))]
    opinions = kept(work / "opinions.pickle", lambda: second_opinions(lessons))
    correct(lessons, opinions, {row["name"] for row in read(data, "countries")})
    train_student(lessons, folder)
