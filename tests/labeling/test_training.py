import csv
import json
import pickle
import random

import numpy as np
import pytest

from aggregator.articles import corrections
from aggregator.articles.labelers import current_labeler, current_version
from labeling import Labeler
from labeling.learned.model_files import CATEGORY_SETTINGS, SHIPPED, ModelFiles
from labeling.results import CATEGORIES
from labeling.terms import Terms, phrase_id

# Each category gets a subject that has nothing to do with it, so only a newly trained model can know the answers.
SUBJECTS = "kettle ladder violin harbor carpet pencil meadow walnut lantern saddle pillow barrel".split()
FILLER = "the a old new small town report said people week today found near after before while group plan".split()


def invented(each, seed=0):
    chance = random.Random(seed)
    return [
        {"text": " ".join(chance.sample(FILLER * 2 + [subject] * 12, 14)), "category": category}
        for category, subject in zip(CATEGORIES, SUBJECTS, strict=True)
        for _ in range(each)
    ]


def written(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_a_better_model_is_trained_from_files_and_corrections_and_put_to_use(trainable, backstory, site, tmp_path):
    rows = invented(10)
    sport = [row for row in rows if row["category"] == "Sports"]
    for article in site.store([{"text": row["text"]} for row in sport]):
        corrections.correct_category(article, "Sports")
    dev = written(tmp_path / "dev.jsonl", invented(2, seed=1))
    file = written(tmp_path / "rows.jsonl", [row for row in rows if row not in sport])

    assert "now labels with model" in backstory("train", file, "--dev", dev).stdout
    assert current_version() != ModelFiles().version
    assert current_labeler().label("the saddle report said a saddle")["category"] == "Sports"
    assert json.loads(backstory("evaluate", dev, "--json").stdout)["accuracy"] > 0.9

    backstory("train", "--shipped")
    assert current_version() == ModelFiles().version


def test_a_worse_model_is_not_used(trainable, backstory, tmp_path):
    real = [
        {"text": "The striker scored twice as Rovers won the cup final on Saturday.", "category": "Sports"},
        {"text": "Shares fell as the bank cut its profit forecast and investors sold.", "category": "Business"},
        {"text": "The band's new album and its tour were announced at a film festival.", "category": "Entertainment"},
    ]
    finished = backstory(
        "train", written(tmp_path / "a.jsonl", invented(3)), "--dev", written(tmp_path / "b.jsonl", real)
    )
    assert "keeps the one that it has" in finished.stdout
    assert current_version() == ModelFiles().version


def test_training_can_go_on_from_another_models_ulmfit(trainable, backstory, labeler, tmp_path, monkeypatch):
    monkeypatch.setattr("labeling.training.categories.recipe.LEAST_STEPS", 5)
    rows, dev = written(tmp_path / "rows.jsonl", invented(6)), written(tmp_path / "dev.jsonl", invented(1, seed=1))
    assert backstory("train", rows, "--dev", dev, "--start", SHIPPED, "--out", tmp_path / "model").returncode == 0
    trained = Labeler(tmp_path / "model")
    assert trained.classifier.vocabulary.tokens == labeler.classifier.vocabulary.tokens
    assert trained.label("the saddle report said a saddle")["category"] == "Sports"


def test_the_rows_that_decide_between_models_have_no_effect_on_the_new_one(trainable, backstory, tmp_path):
    rows = written(tmp_path / "rows.jsonl", invented(8))
    right = invented(2, seed=1)
    wrong = [row | {"category": "World"} for row in right]
    for name, dev in {"right": right, "wrong": wrong}.items():
        backstory("train", rows, "--dev", written(tmp_path / f"{name}.jsonl", dev), "--out", tmp_path / name)
    first, second = (json.loads((tmp_path / name / CATEGORY_SETTINGS).read_text()) for name in ("right", "wrong"))
    assert first["blend"] == second["blend"]
    assert len(set(first["blend"]["weights"].values())) == 3  # it was fitted, and not left even


@pytest.mark.parametrize("dev", [[], invented(2)])
def test_no_text_is_in_two_of_teaching_blending_and_comparing(trainable, dev):
    from aggregator.training.classifier import split_rows

    rows = invented(20)
    split = split_rows([rows, rows[::3]], corrections=rows[::7], dev=dev)
    taught = [row for file in split.taught for row in file]
    parts = [{row["text"] for row in part} for part in (taught, split.blended, split.compared)]
    assert all(parts)
    assert sum(map(len, parts)) == len(set().union(*parts)) == len({row["text"] for row in rows + dev})


def test_the_blend_trusts_the_member_that_knows_even_from_rows_that_allow_two_categories(trainable):
    from labeling.training.categories.blending import fit_blend

    chance = np.random.default_rng(0)
    right = np.eye(12)[chance.integers(12, size=300)]
    scores = chance.normal(size=(300, 3, 12))
    scores[:, 1] += 3 * right
    allowed = (right + np.roll(right, 1, axis=1)) > 0
    weights = fit_blend(scores, np.zeros(300), allowed).as_settings()["weights"]
    assert weights["word pairs"] > 1.5
    assert abs(weights["ULMFiT"]) < 0.3 and abs(weights["sentence vector"]) < 0.3


def test_files_that_leave_out_a_category_are_refused(trainable, backstory, tmp_path):
    finished = backstory("train", written(tmp_path / "rows.jsonl", invented(5)[:-5]))
    assert finished.returncode == 1
    assert "nothing to learn Miscellaneous from" in finished.stderr


def test_an_unknown_category_is_named_with_its_line(backstory, tmp_path):
    rows = [{"text": "Rovers win", "category": "sports"}, {"text": "Rovers lose", "category": "Footy"}]
    finished = backstory("evaluate", written(tmp_path / "rows.jsonl", rows))
    assert finished.returncode == 1
    assert 'line 2: "category" is "Footy"' in finished.stderr
    assert "line 1" not in finished.stderr


def test_evaluate_draws_the_confusion_matrix(backstory, tmp_path):
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        match = "The striker scored twice as Rovers won the cup final."
        csv.writer(file).writerows([["text", "category"], [match, "Sports"], [match, "Science"]])
    lines = backstory("evaluate", tmp_path / "rows.csv").stdout.splitlines()
    assert "accuracy 0.500" in lines[0]
    assert next(line for line in lines if "Science" in line).split()[2:] == [*"." * 9, "1█", *"." * 3]


def test_recounting_adds_the_sites_articles_once(backstory, site):
    site.store([{"title": f"Report {n}", "text": "Farmers fear the kelp blight in the bay."} for n in range(30)])
    blight = np.array([phrase_id("kelp blight")], np.uint32)
    shipped = current_labeler().phrase_counts
    for _ in range(2):
        assert backstory("train", "--part", "frequencies").returncode == 0
        counted = current_labeler().phrase_counts
        assert counted.articles.sum() == shipped.articles.sum() + 30
        assert counted.rarity(blight) == pytest.approx(shipped.rarity(blight) - np.log2(31), abs=0.01)


@pytest.fixture
def tiny(trainable, tmp_path):
    """Trains a tiny ULMFiT in the given work folder, and gives its scores for its own training texts."""
    from labeling.training.categories.examples import ExampleSet
    from labeling.training.categories.recipe import Recipe, train_ulmfit
    from labeling.training.parsed import Corpus

    corpus = Corpus(None, tmp_path, ModelFiles())
    source = ExampleSet.of(corpus, invented(4), 1)

    def train(work, **changes):
        recipe = Recipe(**{"width": 16, "pretraining_tokens": 10_000, "steps": 60} | changes)
        model, vocabulary = train_ulmfit(corpus, [source], recipe, tmp_path / work)
        return model, source.encoded(vocabulary)

    return train


def test_an_interrupted_training_resumes_and_ends_as_an_unbroken_one(tiny, monkeypatch):
    from labeling.training.categories import fitting

    monkeypatch.setattr(fitting, "CHECKPOINT_STEPS", 20)
    unbroken, texts = tiny("unbroken")
    save, rounds = fitting.Checkpoints.after_train, []

    def save_and_stop(self):
        save(self)
        rounds.append(self.file.name)
        if len(rounds) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting.Checkpoints, "after_train", save_and_stop)
    with pytest.raises(KeyboardInterrupt):
        tiny("broken")
    resumed, _ = tiny("broken")
    assert len(rounds) == 6  # the language model, two frozen stages and three rounds: none twice
    assert resumed.scores(texts) == pytest.approx(unbroken.scores(texts), abs=1e-4)


def test_the_onnx_model_agrees_with_fastais(tiny, tmp_path):
    from labeling.learned.onnx_models import open_model
    from labeling.training.categories.ulmfit_file import export_ulmfit

    model, texts = tiny("work")
    export_ulmfit(model, tmp_path / "model.onnx")
    exported = open_model(tmp_path / "model.onnx")
    scores = np.vstack([exported.run(None, {"tokens": text[None]})[0] for text in texts])
    assert np.abs(scores - model.scores(texts)).max() < 0.05 * np.ptp(scores)


@pytest.mark.parametrize("layers", [1, 2])
def test_an_exported_ulmfit_is_read_back_with_the_same_answers(tiny, tmp_path, layers):
    from labeling.training.categories.ulmfit_file import export_ulmfit, import_ulmfit

    model, texts = tiny("work", layers=layers, pretraining_tokens=0)
    export_ulmfit(model, tmp_path / "model.onnx")
    scores = model.scores(texts)
    assert np.abs(import_ulmfit(tmp_path / "model.onnx", [1]).scores(texts) - scores).max() < 0.03 * np.ptp(scores)


def test_training_can_start_from_a_language_model_that_fastai_saved(tiny, tmp_path):
    import torch
    from fastai.text.models import AWD_LSTM, awd_lstm_lm_config, get_language_model

    words = ["xxunk", "xxpad", *SUBJECTS]
    saved = get_language_model(AWD_LSTM, len(words), awd_lstm_lm_config | {"emb_sz": 8, "n_hid": 12, "n_layers": 2})
    torch.save(saved.state_dict(), tmp_path / "lstm_fwd.pth")
    (tmp_path / "itos_wt103.pkl").write_bytes(pickle.dumps(words))
    model, _ = tiny("work", wikitext=tmp_path, pretraining_tokens=0, steps=1)
    before, after = saved[0].rnns[0].weight_hh_l0_raw, model.encoder.rnns[0].weight_hh_l0_raw
    assert torch.allclose(before, after.cpu(), atol=0.02)


def test_a_rare_name_becomes_the_unknown_token_of_its_type(labeler):
    from labeling.categories.tokens import story_words

    terms = Terms.of(labeler.parser.parse("The minister, Quorvin Tazzlewick, bought a zorblat."))
    vocabulary = labeler.classifier.vocabulary
    tokens = [vocabulary.tokens[number] for number in vocabulary.encode(*story_words(terms))]
    assert tokens[:5] == ["START", "the", "minister", "PERSON-UNK", "PERSON-UNK"]
    assert tokens[-1] == "UNK"
