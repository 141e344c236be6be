"""Times labelling, linking and search on a site that benchmarks.large_site made, with an index to match.

    BACKSTORY_HOME=FOLDER python -m benchmarks.link_speed FILE

FILE holds articles that the site lacks, oldest first. They are taken in, and deleted again at the end.
"""

import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

import numpy as np
from tqdm import tqdm

from aggregator.startup import start_django
from labeling.linking.index import ArticleIndex, document_of
from labeling.linking.profile import Profile

RARE_IDF, RENAMED = 4, 0.4
ROUNDS = 20
SINGLES = 32  # several rounds of segment merging


def renamed(profile: Profile, rare: np.ndarray, chance: np.random.Generator) -> Profile:
    """With some of its rarer words replaced, so that repeats are articles on one subject and not copies."""
    salts = chance.integers(1, 50, len(rare), np.uint32) * (rare & (chance.random(len(rare)) < RENAMED))
    vocabulary = profile.vocabulary ^ salts
    order = np.argsort(vocabulary)
    sequence = np.argsort(order).astype(np.uint16)[profile.sequence]
    return replace(profile, vocabulary=vocabulary[order], sequence=sequence, weights=profile.weights[order])


def index_repeats(index: ArticleIndex) -> None:
    from aggregator.linking.index import labelled_articles
    from aggregator.models import Article

    if index.searcher.num_docs == Article.objects.count():
        return
    ids = dict(Article.objects.exclude(public_id__contains=" ").values_list("public_id", "pk"))
    articles, profiles = labelled_articles(list(ids.values())), index.profiles(ids.values())
    rare = {pk: index.frequencies.idf(profile.vocabulary) > RARE_IDF for pk, profile in profiles.items()}
    repeats = Article.objects.filter(public_id__contains=" ").order_by("date").values_list("pk", "public_id", "date")
    chance = np.random.default_rng(0)
    with index.writing() as writer:
        for pk, public_id, date in tqdm(repeats.iterator(), "Indexing", disable=None):
            original = ids[public_id.rpartition(" ")[0]]
            profile = replace(renamed(profiles[original], rare[original], chance), time=int(date.timestamp()))
            writer.add_document(document_of(pk, articles[original], profile))


def cpu_ms(work: Callable[[], Any]) -> float:
    """Of every thread, tantivy's included."""
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def time_search() -> None:
    from aggregator.linking.search import search
    from aggregator.models import Article

    week = Article.objects.latest("date").date - timedelta(days=7)
    commonest = search("", since=week, facets=True).tags[0][0]
    searches: dict[str, tuple[str, dict[str, Any]]] = {
        "A category": ("", {"category": "Business"}),
        "The commonest tag": ("", {"tags": [commonest]}),
        "The last week": ("", {"since": week}),
        "`prime minister -football`": ("prime minister -football", {}),
        '`"the prime minister"`': ('"the prime minister"', {}),
        "`said`": ("said", {}),
    }
    for name, (query, filters) in searches.items():
        times = [cpu_ms(partial(search, query, facets=True, **filters)) for _ in range(ROUNDS)]
        print(f"| Search with counts: {name} | {statistics.median(times):.1f} |")


def time_linking(path: str) -> None:
    from aggregator.linking.linker import link_pending
    from aggregator.models import Article
    from aggregator.pipeline.importing import import_articles
    from aggregator.pipeline.labelers import current_labeler
    from aggregator.pipeline.labelling import label_next
    from aggregator.sources.files import read_articles

    def take_in(found: list[Any]) -> np.ndarray:
        import_articles(found, "Benchmark", print)
        return np.array([cpu_ms(lambda: list(iter(label_next, 0))), cpu_ms(link_pending)]) / len(found)

    current_labeler().analyse("Warming up.")
    last = Article.objects.latest("pk").pk
    found = list(read_articles(path))
    late, batch, singles = found[:SINGLES], found[SINGLES:-SINGLES], found[-SINGLES:]
    try:
        for name, (labelling, linking) in {
            "in a batch": take_in(batch),
            "one at a time": np.mean([take_in([each]) for each in singles], axis=0),
            "late, in a batch": take_in(late),
        }.items():
            print(f"| Labelling, {name} | {labelling:.1f} |\n| Linking, {name} | {linking:.1f} |")
    finally:
        Article.objects.filter(pk__gt=last).delete()


def main() -> None:
    start_django()
    from aggregator.linking.index import caught_up

    index_repeats(caught_up()[0].index())
    print(f"| CPU ms, at {caught_up()[0].index().searcher.num_docs:,} articles | Each |\n|---|---|")
    time_linking(sys.argv[1])
    time_search()


if __name__ == "__main__":
    main()
