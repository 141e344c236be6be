"""Reads the training data folder, and keeps slow steps' results between runs."""

import gzip
import json
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Row = dict[str, Any]
T = TypeVar("T")


def read(data: Path, name: str) -> list[Row]:
    """The rows of one file of the data folder, such as "categories/train-bbc"."""
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def kept(path: Path, compute: Callable[[], T]) -> T:
    """What `compute` returns, from `path` if an earlier run got that far. Only for files in our own work folder."""
    if path.exists():
        return pickle.loads(path.read_bytes())
    value = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(pickle.dumps(value))
    partial.replace(path)
    return value
