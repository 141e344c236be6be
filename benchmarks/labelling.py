"""Times labelling: each stage, each interface, and the stock tools beside it.

python -m benchmarks.labelling DATA_FOLDER        (needs the extras train and bench)
"""

import json
import os
import pkgutil
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from aggregator.cli import THREAD_POOLS

os.environ |= dict.fromkeys(THREAD_POOLS, "1")  # before numpy loads

from benchmarks import peers
from labeling import Labeler
from labeling.documents.pages import read_page
from labeling.training.corpus import Row, read

STAGES = {
    "parse": ["labeling.text.parser.Parser.parse", "labeling.terms.Terms.of", "labeling.labeler.identify"],
    "sentence vector": ["labeling.text.vectors.SentenceEncoder.of_article"],
    "category": ["labeling.categories.classifier.Classifier.probabilities"],
    "tags": [
        "labeling.labeler.find_candidates",
        "labeling.keyphrases.tags.Tagger.judge",
        "labeling.keyphrases.tags.Tagger.choose",
    ],
    "entities": ["labeling.labeler.group_mentions", "labeling.labeler.rank_entities"],
    "quotations": ["labeling.labeler.find_quotes"],
    "clickbait": ["labeling.labeler.clickbait"],
}
COMMAND = [sys.executable, "-c", "import sys; from aggregator.cli import main; sys.exit(main())"]
STORE = """
import sys; from aggregator.runtime import startup; startup.start_django(); startup.migrate()
from aggregator.pipeline.importing import import_articles; from aggregator.formats.files import read_articles
import_articles(read_articles(sys.argv[1]), "benchmark", print)
"""


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def samples(data: Path) -> dict[str, list[Row]]:
    """Headlines with a lead; full articles as they come; and ten such articles joined into one."""
    rows = read(data, "background/guardian-2019")
    random.Random(0).shuffle(rows)
    joined = [rows[at] | {"text": "\n".join(row["text"] for row in rows[at : at + 10])} for at in range(600, 900, 10)]
    return {"short": read(data, "categories/dev-summaries")[:600], "usual": rows[:600], "very long": joined}


def each_ms(work: Callable[[Any], Any], items: Sequence[Any]) -> float:
    start = time.process_time()
    for item in items:
        work(item)
    return 1000 * (time.process_time() - start) / len(items)


def stage_times(labeler: Labeler, rows: list[Row]) -> dict[str, float]:
    spent: Counter[str] = Counter()

    def timed(stage: str, work: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.process_time_ns()
            answer = work(*arguments)
            spent[stage] += time.process_time_ns() - start
            return answer

        return call

    with ExitStack() as patches:
        for stage, targets in STAGES.items():
            for target in targets:
                patches.enter_context(patch(target, timed(stage, pkgutil.resolve_name(target))))
        whole = each_ms(lambda row: labeler.label(row["text"], row["title"]), rows)
    return {stage: spent[stage] / 1e6 / len(rows) for stage in STAGES} | {"library, in all": whole}


def finish(process: subprocess.Popen[bytes], started: float) -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{process.args!r} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, megabytes)


def start(home: Path, *command: str | Path, **options: Any) -> subprocess.Popen[bytes]:
    environment = os.environ | {"BACKSTORY_HOME": str(home), "DATABASE_URL": "", "REDIS_URL": ""}
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


def run(home: Path, *command: str | Path, **options: Any) -> Cost:
    started = time.perf_counter()
    return finish(start(home, *command, **options), started)


def written(rows: list[Row], folder: Path) -> Path:
    with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".jsonl", delete=False) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return Path(file.name)


def through_workers(rows: list[Row], folder: Path, workers: int = 1) -> Cost:
    """The cost to a worker, and the time, from stored articles to labelled and linked ones."""
    home = Path(tempfile.mkdtemp(dir=folder))
    run(home, sys.executable, "-c", STORE, written(rows, folder))
    started, scheduler = time.perf_counter(), start(home, *COMMAND, "scheduler")
    command = [*COMMAND, "worker", "label", "--until-input-ends"]
    processes = [start(home, *command, stdin=subprocess.PIPE) for _ in range(workers)]
    with closing(sqlite3.connect(next(home.glob("*.sqlite3")))) as database:
        while database.execute("SELECT count(*) FROM aggregator_article WHERE due_at IS NOT NULL").fetchone()[0]:
            time.sleep(0.2)
    scheduler.terminate()
    for process in processes:
        assert process.stdin
        process.stdin.close()
    costs = [finish(process, started) for process in processes]
    scheduler.wait()
    return costs[0]


def show(name: str, values: Sequence[float], form: str = ".1f") -> None:
    print(f"| {name} | " + " | ".join(format(value, form) for value in values) + " |", flush=True)


def main(data: Path) -> None:
    sizes, folder = samples(data), Path(tempfile.mkdtemp())
    texts = [[f"{row['title']}\n{row['text']}" for row in rows] for rows in sizes.values()]
    first = sizes["short"][:1]
    run(folder, *COMMAND, "label", written(first, folder))
    # The commands run first: a child's peak memory starts from its parent's.
    one, idle = run(folder, *COMMAND, "label", written(first, folder)), through_workers(first, folder)
    commands = [run(folder, *COMMAND, "label", "--json", written(rows, folder)) for rows in sizes.values()]
    workers = [through_workers(rows, folder) for rows in sizes.values()]

    print("| CPU ms an article | " + " | ".join(sizes) + " |\n|---|" + "--:|" * len(sizes))
    show("words", [sum(len(text.split()) for text in each) / len(each) for each in texts], ",.0f")
    labeler = Labeler()
    stages = [stage_times(labeler, rows) for rows in sizes.values()]
    for stage in stages[0]:
        show(stage, [times[stage] for times in stages])
    counts = [len(rows) for rows in sizes.values()]
    command = [1000 * (cost.cpu - one.cpu) / count for cost, count in zip(commands, counts, strict=True)]
    show("`backstory label`", command)
    show(
        "worker, with storing and linking",
        [1000 * (c.cpu - idle.cpu) / n for c, n in zip(workers, counts, strict=True)],
    )

    stock = {}
    for name, load, share in [
        ("stock spaCy", peers.stock_spacy, 4),
        ("stock spaCy on numpy's BLAS", peers.stock_spacy_on_numpy, 4),
        ("fastai's stock AWD-LSTM", peers.stock_awd_lstm, 30),
        ("YAKE", peers.stock_yake, 4),
    ]:
        peer = load()
        peer(texts[0][0])
        # The slow tools get every nth text, and their time is scaled to the length of them all.
        scales = [
            sum(map(len, each)) / len(each) / (sum(map(len, each[::share])) / len(each[::share])) for each in texts
        ]
        stock[name] = [each_ms(peer, each[::share]) * scale for each, scale in zip(texts, scales, strict=True)]
        show(name, stock[name])
    for name in list(stock)[:2]:
        show(f"{name} ÷ `backstory label`", [a / b for a, b in zip(stock[name], command, strict=True)])

    pages = [row["html"] for row in read(data, "pages/dev-input")]
    readers = (read_page, peers.stock_newspaper())
    for reader in readers:
        each_ms(reader, pages[::10])  # both load some of their parts only when a page needs them
    ours, theirs = (each_ms(reader, pages) for reader in readers)
    stack = theirs + sum(stock[name][1] for name in ("stock spaCy", "fastai's stock AWD-LSTM", "YAKE"))
    print(f"\nPage to text: {ours:.1f} ms; newspaper3k {theirs:.1f} ms.")
    print(
        f"Page to labels: {ours + command[1]:.1f} ms; stock stack {stack:.0f} ms, {stack / (ours + command[1]):.1f}x."
    )
    print(f"`label` on one short text: {one.wall:.2f} s. `--help`: {run(folder, *COMMAND, '--help').wall:.2f} s.")
    print(
        "Peak MB of `label` and of a worker:", *(round(max(c.megabytes for c in each)) for each in (commands, workers))
    )
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
