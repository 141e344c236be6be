"""The rankers of trends and briefings: against values worked out by hand, and their floors on the dev files."""

import json

import numpy as np
import pytest

from labeling.entities.located import Reading
from labeling.results import FoundEntity
from labeling.training import briefings, trends
from labeling.training.corpus import read
from labeling.trends.context import Context


def reading(vector, **saliences):
    entities = [FoundEntity(name, name.lower(), "PERSON", salience, (name,)) for name, salience in saliences.items()]
    return Reading(0, "", "", np.array(vector, np.float32), entities, (), 0)


def test_personalized_pagerank_is_the_walk_that_its_graph_defines():
    readings = [reading([1, 0], Ann=1, Bob=0.5), reading([0, 1], Ann=1, Cy=1)]
    # Ann's embedding is half way between Bob's and Cy's, so salience alone decides which she leads to.
    steps = np.array([[0, 1 / 3, 2 / 3], [1, 0, 0], [1, 0, 0]])
    restart = np.array([1, 0.5, 1]) ** 3
    expected = np.linalg.solve(np.eye(3) - 0.85 * steps.T, 0.15 * restart / restart.sum())
    assert Context(readings[0].entities[0], readings).personalized_pagerank() == pytest.approx(expected, abs=0.01)


def test_a_linked_page_is_found_by_its_title_or_anchor_but_only_once():
    links = briefings.Links([{"links": [{"page": "Harlow Dam (Oregon)", "anchor": "Harlow Dam"}]}, {}])
    assert links.hits(["Oregon", "Harlow Dam", "Harlow Dam (Oregon)"]) == [False, True, False]
    assert briefings.average_precision([False, True, True], relevant=4) == pytest.approx((1 / 2 + 2 / 3) / 4)


@pytest.mark.floor
def test_briefings_keep_their_scores_through_import_and_brief(backstory, shared):
    data = shared / "data"
    assert backstory("import", "--processes", 1, data / "briefings/dev-passages.jsonl.gz").returncode == 0
    printed = backstory("brief", data / "briefings/dev-outlines.jsonl.gz", "--json").stdout
    outlines, passages = (read(data, f"briefings/dev-{name}") for name in ("outlines", "passages"))
    scores = briefings.measure(outlines, passages, list(map(json.loads, printed.splitlines())))
    assert scores["passage MAP@20"] >= 0.60
    assert scores["entity MAP@20"] >= 0.135


@pytest.mark.thorough
@pytest.mark.floor
def test_the_context_ranker_keeps_its_lead_over_the_baselines(shared):
    scores = trends.score(shared / "data", days=10)
    assert scores["inflated MAP"] >= 0.80
    assert scores["inflated MAP"] >= 1.15 * scores["best baseline's inflated MAP"]
