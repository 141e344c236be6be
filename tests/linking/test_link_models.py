"""The retrieval models and rankers against values worked out by hand or by their own libraries, and the dev floors."""

import random
from math import log

import numpy as np
import pytest

from labeling.index.retrieval import Documents, WeightedTerms
from labeling.linking.models import load_models
from labeling.text.term_ids import TermCounts
from labeling.training.collection import Collection, label_rows
from labeling.training.corpus import read
from labeling.training.linking import background, judge, stories
from labeling.training.rankers import Example, as_trees, coordinate_ascent

FREQUENCIES = TermCounts(np.array([1, 2]), np.array([2.0, 3.0, 9.0]), np.log([0.1, 0.01, 0.001]))


def documents(*lists):
    return Documents([np.array(terms, np.uint32) for terms in lists], FREQUENCIES, usual_length=4)


def test_bm25_and_query_likelihood_match_their_formulas():
    pool, query = documents([1, 1, 5, 6], [2, 7], []), WeightedTerms.of(np.array([1, 2], np.uint32))
    assert pool.bm25(query) == pytest.approx([2 * 4.4 / 3.2 / 2, 3 * 2.2 / 1.75 / 2, 0])
    first = (log((2 + 12 * 0.1) / 16 / 0.1) + log(12 * 0.01 / 16 / 0.01)) / 2
    assert pool.likelihood(query)[[0, 2]] == pytest.approx([first, 0])


def test_sdm_prefers_the_phrase_then_its_words_nearby_then_its_words_apart():
    filler = [9] * 8
    phrase, near, apart = documents([1, 2, *filler], [2, 1, *filler], [1, *filler, 2]).sdm([(np.array([1, 2]), 1)])
    assert phrase > near > apart


def test_a_relevance_model_weighs_terms_by_their_documents():
    model = documents([1, 1, 2, 5], [2, 7], [8]).relevance_model(np.array([0.8, 0.2, 0]), size=2)
    assert (model.terms.tolist(), model.weights.tolist()) == ([1, 2], pytest.approx([4 / 7, 3 / 7]))


def test_coordinate_ascent_finds_the_feature_that_ranks():
    pytest.importorskip("fastrank")
    tables = np.random.default_rng(0).normal(size=(40, 2, 12))
    examples = [Example({"age": 100 * age, "noise": noise}, age == age.min()) for age, noise in tables]
    weights = coordinate_ascent(examples, ["age", "noise"])
    assert [np.argmax(weights["age"] * 100 * age + weights["noise"] * noise) for age, noise in tables] == [
        age.argmin() for age, _ in tables
    ]


def test_trees_as_arrays_score_as_lightgbm_does():
    lightgbm = pytest.importorskip("lightgbm")
    table = np.random.default_rng(0).normal(size=(500, 2)).astype(np.float32)
    booster = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(table, table[:, 0] * table[:, 1]), 10)
    scores = as_trees(booster, ["a", "b"]).score({"b": table[:, 1], "a": table[:, 0]})
    assert scores == pytest.approx(booster.predict(table, num_threads=1), abs=1e-5)


@pytest.mark.floor
@pytest.mark.parametrize(
    ("name", "floor"), [("stories/dev-leads", 0.94), ("stories/dev-headlines", 0.87), ("languages/dev-stories", 0.95)]
)
def test_stories_keep_their_dev_scores_and_are_the_same_in_a_shuffled_order(shared, name, floor):
    wanted, articles = stories.labelled_set(shared / "data", name)
    frequencies = load_models().frequencies
    at_once = stories.stories_of(articles, frequencies, at_a_time=len(articles))
    assert stories.b_cubed(wanted, at_once) >= floor
    order = random.Random(1).sample(range(len(articles)), len(articles))
    shuffled = stories.stories_of([articles[place] for place in order], frequencies, at_a_time=25)
    assert stories.b_cubed([at_once[place] for place in order], shuffled) == 1


@pytest.mark.floor
def test_background_links_keep_their_score_on_a_small_site_of_dev_articles(shared):
    rows = background.small_site(read(shared / "data", background.DATA_SET), 300)
    models = load_models()
    assert background.mean_ndcg(Collection.of(rows, label_rows(rows, None), models.frequencies), models) >= 0.78


@pytest.mark.floor
def test_few_links_that_are_shown_are_unrelated_and_most_good_ones_are_shown(shared):
    scores = judge.score(shared / "data")
    assert scores["unrelated among shown"] <= 0.03
    assert scores["good links shown"] >= 0.80


@pytest.mark.thorough
@pytest.mark.floor
def test_background_links_keep_their_dev_score(shared):
    assert background.score(shared / "data")["NDCG@5"] >= 0.64
