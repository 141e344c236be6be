"""Runs every stage over one shared parse and one sentence vector."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from labeling.articles import read_article
from labeling.categories.classifier import Classifier
from labeling.categories.clickbait import clickbait
from labeling.categories.own import OWN_CATEGORIES, OwnCategories
from labeling.categories.tokens import has_words
from labeling.corpus.batches import Wanted, label_rows, result_of
from labeling.corpus.links import add_links
from labeling.documents.teasers import without_teasers
from labeling.entities.mentions import group_mentions
from labeling.entities.salience import rank_entities
from labeling.foreign.labelling import ForeignLabeler
from labeling.keyphrases.candidates import find_candidates
from labeling.keyphrases.frequencies import Frequencies
from labeling.keyphrases.tags import Tagger
from labeling.learned.model_files import (
    CLICKBAIT,
    LABELLING_FILES,
    NAME_COUNTS,
    PHRASE_COUNTS,
    SALIENCE,
    SHIPPED,
    ModelFiles,
)
from labeling.learned.ngrams import NgramModel
from labeling.learned.rankers import FeatureNetwork
from labeling.quotes.speakers import find_quotes
from labeling.results import CATEGORIES, Labels
from labeling.terms import Terms
from labeling.text.language import identify
from labeling.text.parse import Parse
from labeling.text.parser import MOST_CHARACTERS, MOST_HEADLINE_CHARACTERS, Parser, is_cut
from labeling.text.vectors import SentenceEncoder


class Labeler:
    """Labels articles on one thread each; threads may share it. Files in `folder` replace the shipped models."""

    def __init__(self, folder: str | Path | None = None) -> None:
        files = ModelFiles(folder)
        self._folder = Path(folder) if folder else None
        has_own = files.folder != SHIPPED and (files / OWN_CATEGORIES).exists()
        self.own_categories = OwnCategories.load(files / OWN_CATEGORIES) if has_own else None
        self.categories = tuple(self.own_categories.names.tolist()) if self.own_categories else CATEGORIES
        self.version = files.digest(*LABELLING_FILES, OWN_CATEGORIES) if has_own else files.version
        self.encoder = SentenceEncoder(files)
        self.parser = Parser(files)
        self.classifier = Classifier(files)
        self.phrase_counts = Frequencies.load(files / PHRASE_COUNTS)
        self.name_counts = Frequencies.load(files / NAME_COUNTS)
        self._tagger = Tagger(files)
        self._salience = FeatureNetwork.load(files / SALIENCE)
        self._clickbait = NgramModel.load(files / CLICKBAIT)
        self._foreign = ForeignLabeler(files, self.encoder, self.version)
        self.analyse("Mr Lee opened a dam in Norway.")  # a model that does not fit this release fails here and now

    def label(
        self, text: str = "", title: str | None = None, *, vectors: bool = False, paper: bool = False
    ) -> dict[str, Any]:
        """One result. Raises ArticleError when there is neither text nor title."""
        article = read_article({"text": text, "title": title})
        return result_of(self, article, self.analyse(article.text, article.title), Wanted(vectors, paper))

    def label_many(self, articles: Iterable[Any], **options: Any) -> list[dict[str, Any]]:
        """A result for each string, mapping or row of a frame, in order. No result depends on the others.

        The options are `columns`, `vectors`, `paper`, `cores`, `progress` and `strict`, as `label_rows` takes them.
        """
        return list(self.label_each(articles, **options))

    def label_each(self, articles: Iterable[Any], **options: Any) -> Iterator[dict[str, Any]]:
        """The same, one at a time, for more articles than fit in memory."""
        return label_rows(self, articles, **options)

    def link_many(self, articles: Iterable[Any], *, vectors: bool = False, **options: Any) -> list[dict[str, Any]]:
        """As `label_many`, and each result also has what a site holding just these articles would link it to."""
        results = self.label_many(articles, vectors=True, **options)
        add_links(results, self._folder, progress=options.get("progress", True))
        if not vectors:
            for result in results:
                del result["vector"]
        return results

    def analyse(
        self, text: str, title: str | None = None, *, declared: str = "", usual: str = "", wait: bool = True
    ) -> Labels:
        """Everything that is known of an article, with the keys, spellings and vector that a site needs.

        The language that its page or feed has `declared`, and its source's `usual` one, settle a close call. The first
        foreign article fetches a further model, and raises ModelError if it cannot. With `wait=False` nothing is
        fetched, and until the model is there such an article's labels are `pending`.
        """
        title = title or ""
        text = without_teasers(text[:MOST_CHARACTERS]) + text[MOST_CHARACTERS:]
        read = f"{title[:MOST_HEADLINE_CHARACTERS]}\n{text[:MOST_CHARACTERS]}"
        language = identify(read, self.classifier.vocabulary.ids, declared, usual)
        if language and language != "en":
            return self._refiled(self._foreign.analyse(text, title, language, wait=wait))
        vector = self.encoder.of_article(text, title)
        if language is None:
            return self._of_no_text(vector, is_cut(text, title))
        return self.analyse_parsed(self.parser.parse(text, title), vector, title)

    def analyse_parsed(self, parse: Parse, vector: np.ndarray, title: str) -> Labels:
        """The same for English, from a parse and a sentence vector that training has kept."""
        if not has_words(parse):
            return self._of_no_text(vector, parse.truncated)

        terms = Terms.of(parse)
        chances = self.classifier.probabilities(terms, vector)
        category = CATEGORIES[chances.argmax()]
        things = group_mentions(terms)
        candidates = find_candidates(terms, things, self.phrase_counts, self.name_counts, category)
        odds = self._tagger.judge(candidates, chances, vector)
        tags, keyphrases = self._tagger.choose(terms, things, candidates, odds, vector)
        entities = rank_entities(parse, things, candidates.features_of(things, odds), self._salience)
        labels = Labels(
            category=category,
            category_scores=dict(zip(CATEGORIES, np.round(chances.astype(float), 6).tolist(), strict=True)),
            tags=tags,
            keyphrases=keyphrases,
            entities=entities,
            quotes=find_quotes(parse.source, entities),
            clickbait=round(clickbait(title, self._clickbait), 4) if title.strip() else None,
            vector=vector,
            english=True,
            truncated=parse.truncated,
            model_version=self.version,
        )
        return self._refiled(labels)

    def _of_no_text(self, vector: np.ndarray, truncated: bool) -> Labels:
        return Labels(None, {}, (), (), (), None, vector, True, truncated, self.version, language=None)

    def _refiled(self, labels: Labels) -> Labels:
        return self.own_categories.refile(labels) if self.own_categories and labels.category else labels
