"""The trained models that linking uses."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from labeling.linking.terms import Frequencies
from labeling.linking.trees import Trees
from labeling.model_files import ModelFiles

FREQUENCIES, RANKER = "link-terms.npz", "link-ranker.npz"


@dataclass(frozen=True, slots=True)
class LinkModels:
    frequencies: Frequencies
    ranker: Trees


@lru_cache(maxsize=2)
def load_models(folder: Path | None = None) -> LinkModels:
    """Files in `folder` replace the shipped ones."""
    files = ModelFiles(folder)
    return LinkModels(Frequencies.load(files / FREQUENCIES), Trees.load(files / RANKER))
