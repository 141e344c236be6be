import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labeling.results import CATEGORIES
from labeling.text.names import key_of
from labeling.text.spacy_english import English
from labeling.text.tokens import Tokenizer

MATCH = (
    "Harlow Rovers won the cup final 3-1 on Saturday after two late goals from their striker. The goalkeeper saved a "
    "penalty before half-time, and the coach praised his players, who also lead the league this season."
)
BANK = (
    "The central bank raised interest rates by half a point on Thursday to fight inflation. Shares fell and bond "
    "yields rose, as investors weighed what higher interest rates will mean for company profits and the economy."
)
TRIAL = (
    "A jury found a man guilty of murder on Monday after a three-week trial. Prosecutors said that he stabbed a "
    "neighbour, and police arrested him the next day. The judge will sentence him to prison next month."
)


@pytest.mark.parametrize(("text", "category"), [(MATCH, "Sports"), (BANK, "Business"), (TRIAL, "Law and Order")])
def test_an_article_is_filed_under_its_category(labeler, text, category):
    result = labeler.label(text)
    assert result["category"] == category
    assert list(result["category_scores"]) == list(CATEGORIES)
    assert sum(result["category_scores"].values()) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("title", ["Rovers win cup final", "Zelenskyy, Macron, Merz meet in Kyiv", "Dam opens", "Oil"])
def test_a_short_headline_gets_a_category(labeler, title):
    assert labeler.label(title=title)["category"] in CATEGORIES


def test_house_style_does_not_move_the_category(labeler):
    british = "The programme’s organisers criticised the defence centre, Mr Hale said. Neighbours were labelled “rude”."
    american = 'The program\'s organizers criticized the defense center, Hale said. Neighbors were labeled "rude."'
    plain = labeler.label(f"{TRIAL}\n{american}")["category_scores"]
    styled = labeler.label(f"By Jane Okafor, sports editor\n{TRIAL}\n{british}\nPhotograph: Tom Reed/Getty Images")
    assert styled["category_scores"] == pytest.approx(plain, abs=0.06)


def test_clickbait_is_told_from_news_whatever_its_capitals(labeler):
    bait = "17 things you won't believe your cat is thinking"
    assert labeler.label(title=bait)["clickbait"] == labeler.label(title=bait.title())["clickbait"] > 0.9
    assert labeler.label(title="Earthquake kills 12 in northern Peru")["clickbait"] < 0.1
    assert labeler.label(BANK)["clickbait"] is None


def test_a_result_does_not_depend_on_its_batch_or_on_other_threads(labeler):
    articles = [{"text": text} for text in (MATCH, BANK, TRIAL)]
    alone = [labeler.label(article["text"]) for article in articles]
    assert labeler.label_many(articles[::-1])[::-1] == alone
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(labeler.label, [MATCH, BANK, TRIAL] * 4)) == alone * 4


def test_a_name_that_first_appears_late_is_found(labeler):
    text = "\n".join([BANK] * 150 + ["The governor, Marta Lindqvist, will speak in Oslo on Friday."])
    result = labeler.label(text)
    assert {"Marta Lindqvist", "Oslo"} <= {entity["name"] for entity in result["entities"]}
    assert not result["truncated"]


def test_past_the_limit_the_rest_is_not_analysed_and_the_result_says_so(labeler):
    text = "\n".join([BANK] * 500 + ["The governor, Marta Lindqvist, will speak on Friday."])
    result = labeler.label(text)
    assert result["truncated"]
    assert result["text"] == text
    assert "Marta Lindqvist" not in {entity["name"] for entity in result["entities"]}


def test_text_with_no_noun_phrase_gets_no_tags(labeler):
    assert labeler.label("Oh, and so it was, or so we are.")["tags"] == []


PIECES = [
    "Mr",
    "Trump",
    "U.S.",
    "-",
    "'s",
    "\n",
    "King",
    "Italians",
    "Inc.",
    "AI",
    "elected",
    "far-right",
    "By",
    "(",
    ".",
]


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=12) | st.sampled_from(PIECES), max_size=25).map(" ".join), st.text(max_size=30))
def test_any_text_gets_well_formed_labels(labeler, text, title):
    labels = labeler.analyse(text, title)
    json.dumps(labels.as_result(), allow_nan=False)
    for named in (labels.tags, labels.entities):
        keys = [each.key for each in named]
        assert all(keys)
        assert keys == [key_of(each.name) for each in named] or not labels.english
        assert len(set(keys)) == len(keys)
    assert len(labels.tags) <= 10


def test_the_library_loads_neither_django_nor_torch_nor_anything_for_other_languages():
    code = "import sys; from labeling import Labeler; Labeler().label('Dam opens'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "spacy" in loaded
    assert not {"django", "aggregator", "torch", "labeling.training"} & set(loaded)
    assert not {"sentencepiece", "onnx", "py3langid", "stopwordsiso"} & set(loaded)


def test_words_are_split_as_spacy_splits_them():
    spacy, words = English().tokenizer, "dam Dam iPhone NATO a x Mr Jan vs it It cannot gonna let Ohio".split()
    marks = ["", ",", ".", "'s", "'s.", '"', ',"', '."', "?", "):"]
    text = " ".join(f"{before}{word}{after}" for before in ("", '"', "(") for word in words for after in marks)
    assert Tokenizer().split(text)[0] == [token.text for token in spacy(text)]
