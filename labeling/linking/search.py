"""Full-text search of the index, with filters and their counts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from tantivy import Occur, Query

from labeling.linking.index import SCHEMA, ArticleIndex, during
from labeling.linking.query import Part, parse
from labeling.linking.terms import encodable

TITLE_BOOST = 2.0
MOST_COUNTS = 30

Counts = list[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class Results:
    ids: list[int]
    total: int
    categories: Counts = field(default_factory=list)
    tags: Counts = field(default_factory=list)
    publishers: Counts = field(default_factory=list)


def search(
    index: ArticleIndex,
    query: str,
    *,
    category: str | None = None,
    tags: Sequence[str] = (),
    publisher: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    newest_first: bool = False,
    limit: int = 20,
    offset: int = 0,
    facets: bool = False,
) -> Results:
    """Articles with every word and phrase of the query, best first. With no word to rank by, newest first."""
    parts = parse(query)
    if query.strip() and not parts:
        return Results([], 0)
    clauses = [(Occur.MustNot if part.excluded else Occur.Must, _anywhere(part)) for part in parts]
    for name, value in [("category", category), ("publisher", publisher), *(("tag", tag) for tag in tags)]:
        if value:
            clauses.append((Occur.Must, Query.const_score_query(Query.term_query(SCHEMA, name, encodable(value)), 0)))
    if since or until or all(occur == Occur.MustNot for occur, _ in clauses):
        start, end = (None if moment is None else int(moment.timestamp()) for moment in (since, until))
        clauses.append((Occur.Must, during(start, end)))
    matches = Query.boolean_query(clauses)

    # tantivy sets aside memory for offset + limit hits, and panics at a limit of 0.
    most = index.searcher.num_docs
    found = index.searcher.search(
        matches,
        limit=max(min(limit, most), 1),
        offset=max(min(offset, most), 0),
        order_by_field="order" if newest_first or all(part.excluded for part in parts) else None,
    )
    counts = _counts(index, matches) if facets else []
    hits = found.hits[: max(limit, 0)]
    ranked = sorted(zip((key for key, _ in hits), index.numbers("id", hits), strict=True), reverse=True)
    return Results([id_ for _, id_ in ranked], found.count, *counts)  # type: ignore[attr-defined]


def _anywhere(part: Part) -> Query:
    def within(name: str) -> Query:
        if len(part.stems) == 1:
            return Query.term_query(SCHEMA, name, part.stems[0], "freq")
        return Query.phrase_query(SCHEMA, name, list(part.stems))

    return Query.boost_query(within("title"), TITLE_BOOST).or_should_match(within("text"))


def _counts(index: ArticleIndex, matches: Query) -> list[Counts]:
    names = ("category", "tag", "publisher")
    found = index.searcher.aggregate(matches, {name: {"terms": {"field": name, "size": MOST_COUNTS}} for name in names})
    counts = [[(bucket["key"], bucket["doc_count"]) for bucket in found[name]["buckets"]] for name in names]
    return [sorted(pairs, key=lambda pair: (-pair[1], pair[0])) for pairs in counts]
