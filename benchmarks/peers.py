"""The stock tools that the labeller is timed against. Each function loads one and returns a call for one article."""

from collections.abc import Callable
from typing import Any

from labeling.training.stock import load_stock

Peer = Callable[[str], Any]


def stock_spacy() -> Peer:
    return load_stock("en_core_web_sm")


def stock_spacy_on_numpy() -> Peer:
    """spaCy's own BLAS falls back to slow code on processors newer than itself. This is the harder baseline there."""
    from thinc.api import NumpyOps, get_current_ops, set_current_ops

    usual = get_current_ops()
    set_current_ops(NumpyOps(use_blis=False))
    try:
        return load_stock("en_core_web_sm")
    finally:
        set_current_ops(usual)


def stock_awd_lstm() -> Peer:
    """fastai's default classifier (400/1152/3) with its tokenizer. Untrained weights take as long as trained ones."""
    import torch
    from fastai.text.all import AWD_LSTM, Tokenizer, WordTokenizer, get_text_classifier

    torch.set_num_threads(1)
    words = 60_000
    model, tokenize = get_text_classifier(AWD_LSTM, words, 12).eval(), Tokenizer(WordTokenizer())

    @torch.no_grad()
    def classify(text: str) -> Any:
        return model(torch.tensor([[2 + hash(token) % (words - 2) for token in tokenize(text)]]))

    return classify


def stock_yake() -> Peer:
    import yake

    return yake.KeywordExtractor(n=3, top=10).extract_keywords


def stock_newspaper() -> Peer:
    import newspaper

    def extract(html: str) -> str:
        article = newspaper.Article("http://localhost/", fetch_images=False)
        article.download(input_html=html)
        article.parse()
        return article.text

    return extract
