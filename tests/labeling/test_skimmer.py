"""The small network that stands in for the sentence model on full articles."""

import numpy as np
import pytest

from aggregator.pipeline import samples
from labeling.learned.model_files import SKIMMER, ModelFiles
from labeling.text.vectors import LONGEST_SUMMARY, SentenceEncoder, opening

OPENINGS = [opening(row["text"], row["title"]) for row in samples.articles()]


def test_it_gives_nearly_the_sentence_models_vector_and_is_nearest_to_that_of_its_own_text(labeler):
    skimmed, read = (np.array(list(map(way, OPENINGS))) for way in (labeler.encoder.skim, labeler.encoder.encode))
    assert np.linalg.norm(skimmed, axis=1) == pytest.approx(1, abs=1e-4)
    cosines = skimmed @ read.T
    assert cosines.diagonal().mean() > 0.83
    assert (cosines.diagonal() > cosines.max(axis=1) - 0.05).mean() > 0.95


def test_a_summary_is_read_by_the_sentence_model_and_a_full_article_is_skimmed(labeler):
    text = " ".join(OPENINGS)
    for length, way in [(LONGEST_SUMMARY, labeler.encoder.encode), (LONGEST_SUMMARY + 1, labeler.encoder.skim)]:
        vector = labeler.label(text[:length], "News", vectors=True)["vector"]
        assert vector == pytest.approx(way(opening(text, "News")), abs=1e-5)


@pytest.mark.parametrize("text", ["", "\ud800", "a", "日本" * 500])
def test_any_text_can_be_skimmed(labeler, text):
    assert np.linalg.norm(labeler.encoder.skim(text)) == pytest.approx(1, abs=1e-4)


def test_training_improves_on_its_start_and_is_exported_with_the_same_answers(
    trainable, labeler, tmp_path, monkeypatch
):
    import torch

    from labeling.training import networks, skimmer

    monkeypatch.setattr(skimmer, "BATCH", 10)
    monkeypatch.setattr(skimmer, "RIDGE", 100)  # or so few texts are known by heart from the start
    pieces = torch.zeros(20, 128, dtype=torch.long)
    for row, [ids] in zip(pieces, map(labeler.encoder.pieces, OPENINGS), strict=False):
        row[: len(ids)] = torch.tensor(ids)
    vectors = torch.tensor(np.array(list(map(labeler.encoder.encode, OPENINGS[:20]))))
    shown = skimmer.Demonstrations(pieces, vectors, torch.randn(30_522, 64, generator=torch.manual_seed(0)))
    before, trained = skimmer.Skimmer(shown).eval(), skimmer.fit(shown, epochs=6).eval()
    assert (trained(pieces) * vectors).sum() > (before(pieces) * vectors).sum()
    skimmer.spread_out(trained, shown)
    guesses = trained(pieces).detach()
    assert abs((guesses @ guesses.T).mean() - (vectors @ vectors.T).mean()) < 0.03
    networks.export(trained, {"pieces": pieces[:1]}, ["vector"], tmp_path / SKIMMER)
    assert SentenceEncoder(ModelFiles(tmp_path)).skim(OPENINGS[1]) @ guesses[1].numpy() > 0.99
