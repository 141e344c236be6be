"""Where the trained models are, and which version they make."""

import hashlib
from functools import cached_property
from pathlib import Path

SHIPPED = Path(__file__).parents[1] / "models"

PARSER, PARSER_WORDS = "parser.onnx", "parser-words.json"
SKIMMER = "skimmer.onnx"
LEXICON = "lexicon.json.gz"
KNOWN_NAMES, NAME_SENSES, NAME_TYPES = "known-names.txt", "name-senses.txt", "name-types.npz"
ULMFIT, WORD_PAIRS, MEANING = "category.onnx", "category-ngrams.npz", "category-meaning.npz"
CATEGORY_SETTINGS = "category.json"
PHRASE_COUNTS, NAME_COUNTS = "frequencies-phrases.npz", "frequencies-names.npz"
HABITS, AS_EDITOR, AS_INDEXER = "tags-editors.npz", "tags-as-editor.npz", "tags-as-indexer.npz"
USAGE, SUBJECTS, WORTH = "tags-usage.npz", "tags-subjects.txt", "tags-worth.npz"
SALIENCE = "salience.npz"
CLICKBAIT = "clickbait.npz"
VECTOR_MAP, FOREIGN_MEANING = "foreign-map.npz", "foreign-category-meaning.npz"
FOREIGN_WORD_PAIRS, FOREIGN_WORDS = "foreign-category-ngrams.npz", "foreign-words.npz"
FOREIGN_NAMES, FOREIGN_PLACES = "foreign-names.txt", "foreign-places.json.gz"
LABELLING_FILES = (
    *(PARSER, PARSER_WORDS, SKIMMER, LEXICON, ULMFIT, WORD_PAIRS, MEANING, CATEGORY_SETTINGS),
    *(PHRASE_COUNTS, NAME_COUNTS, HABITS, AS_EDITOR, AS_INDEXER, USAGE, SUBJECTS, WORTH, SALIENCE, CLICKBAIT),
    *(KNOWN_NAMES, NAME_SENSES, NAME_TYPES),
    *(VECTOR_MAP, FOREIGN_MEANING, FOREIGN_WORD_PAIRS, FOREIGN_WORDS, FOREIGN_NAMES, FOREIGN_PLACES),
)


class ModelError(Exception):
    """Why a model cannot be used, and what to do about it."""


class ModelFiles:
    """`files / name` is that file in the given folder, or else the shipped one."""

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = Path(folder or SHIPPED)
        if not self.folder.is_dir():
            raise FileNotFoundError(f"{self.folder} is not a folder of models.")

    def __truediv__(self, name: str) -> Path:
        return self.folder / name if (self.folder / name).exists() else SHIPPED / name

    def digest(self, *names: str) -> str:
        digest = hashlib.sha256()
        for name in names:
            digest.update((self / name).read_bytes())
        return digest.hexdigest()[:12]

    @cached_property
    def version(self) -> str:
        return self.digest(*LABELLING_FILES)
