"""The models that can be rebuilt from the data folder. Importing this loads no training library."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from labeling.learned.model_files import ModelFiles

if TYPE_CHECKING:
    from labeling.training.parsed import Corpus

# Each learns from the output of those before it.
PARTS = (
    "parser",
    "skimmer",
    "lexicon",
    "names",
    "category",
    "clickbait",
    "frequencies",
    "tags",
    "tag-worth",
    "entities",
    "foreign-words",
    "foreign-categories",
    "links",
    "trends",
    "briefings",
)


@dataclass(frozen=True, slots=True)
class Rebuild:
    data: Path
    work: Path
    folder: Path  # where new files go; they stand in for the shipped ones in later parts
    wordnet: Path

    @property
    def corpus(self) -> "Corpus":
        from labeling.training.parsed import Corpus

        return Corpus(self.data, self.work, ModelFiles(self.folder))

    def rebuild(self, part: str) -> None:
        """Any part but the category, which also takes a user's files."""
        from labeling.training import briefings, lexicon, names, ngrams, salience, skimmer, tag_worth, tags, trends
        from labeling.training.languages import recipe, word_lists
        from labeling.training.linking import background
        from labeling.training.parser.recipe import train_parser

        steps = {
            "parser": lambda: train_parser(self.data, self.work, self.folder),
            "skimmer": lambda: skimmer.train_skimmer(self.data, self.work, self.folder),
            "lexicon": lambda: lexicon.build_lexicon(self.corpus, self.wordnet, self.folder),
            "names": lambda: names.train_typer(self.corpus),
            "clickbait": lambda: ngrams.train_clickbait(self.corpus.rows("clickbait/train"), self.folder),
            "frequencies": lambda: tags.train_frequencies(self.corpus),
            "tags": lambda: tags.train_tags(self.corpus),
            "tag-worth": lambda: tag_worth.train_worth(self.corpus),
            "entities": lambda: salience.train_salience(self.corpus),
            "foreign-words": lambda: word_lists.build_word_lists(self.folder),
            "foreign-categories": lambda: recipe.train_meaning(self.data, self.work, self.folder),
            "links": lambda: background.train(self.data, self.work, self.folder),
            "trends": lambda: trends.train(self.corpus),
            "briefings": lambda: briefings.train(self.data, self.folder, self.work),
        }
        steps[part]()
