"""Labels and background for a link or text that someone brings. Nothing of it is stored."""

import re
from dataclasses import dataclass

from aggregator.linking.background import Background, background_for
from aggregator.pipeline.labelers import current_labeler
from labeling.articles import Article
from labeling.results import Labels


@dataclass(frozen=True, slots=True)
class Pasted:
    article: Article
    labels: Labels
    background: list[Background]


def link_in(typed: str) -> str | None:
    """The address, if that is all that was typed. "example.org/news" is one too."""
    typed = typed.strip()
    if re.fullmatch(r"https?://\S+", typed, re.IGNORECASE):
        return typed
    return f"https://{typed}" if re.fullmatch(r"(?:[\w-]+\.)+[a-z]{2,}/\S*", typed) else None


def label(article: Article) -> Pasted:
    labels = current_labeler().analyse(article.text, title=article.title)
    return Pasted(article, labels, background_for(article.title, article.text, labels))
