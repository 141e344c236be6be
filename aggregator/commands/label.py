"""`backstory label`."""

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from aggregator.errors import BackstoryError
from aggregator.pipeline.analysis import load_labeler
from aggregator.printing import print_json, print_summary
from aggregator.sources.files import Found, read_articles
from aggregator.terminal import complain, progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a JSON Lines, CSV, feed, HTML or text file, a URL, or - for input"
    )
    parser.add_argument("--json", action="store_true", help="print one result per line")
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a model that `backstory train` wrote")


def run(options: Namespace) -> int:
    if options.model and not options.model.is_dir():
        raise BackstoryError(f"{options.model} is not a folder.")
    show = print_json if options.json else print_summary
    failed = False
    with progress("Labelling", hidden=sys.stdout.isatty()) as bar:  # on a terminal, the results are the progress
        for found in chain.from_iterable(map(_read, options.inputs)):
            if isinstance(found, BackstoryError):
                complain(found)
                failed = True
                continue
            labels = load_labeler(options.model).analyse(found.article.text, title=found.article.title)
            show(found.article.as_result() | labels.as_result())
            sys.stdout.flush()
            bar.update()
    return int(failed)


def _read(name: str) -> Iterator[Found | BackstoryError]:
    if not re.match("https?://", name, re.IGNORECASE):
        yield from read_articles(name, prose=True)
        return
    from aggregator.sources.pages import article_from_url

    try:
        article = article_from_url(name)
        yield Found(article.url, article)
    except BackstoryError as error:
        yield error
