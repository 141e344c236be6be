"""Searches the site."""

from typing import Any

from aggregator.linking.index import for_reading
from labeling.linking import search as engine
from labeling.linking.search import Results

__all__ = ["Results", "search"]


def search(query: str, **options: Any) -> Results:
    """See labeling.linking.search.search. Tags are given and counted by key, and publishers by slug."""
    return engine.search(for_reading(), query, **options)
