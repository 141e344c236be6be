"""The tantivy index: articles' words for search, and their signatures and profiles for linking."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import tantivy
from tantivy import DocAddress, FieldType, Occur, Query

from labeling.index.profile import DAY, Labelled, Profile
from labeling.index.search_terms import ENGLISH, add_words
from labeling.text.term_ids import STEMS, TermCounts

FORMAT = 13  # raise it when the schema or the profile changes, and every site rebuilds its index
SIGNATURE_TERMS = 80
HEAD_TERMS = 16
HIGHEST_IDF = 8
LEAST_IDF_OF_REST = 4  # commoner terms count only in a head: they are half of the work and find little
STRETCH = 10 * DAY  # traits are indexed apart for each
TRAITS, TRAIT_SCORE = 64, 2  # of 768; unrelated articles share about 7, and those with a cosine of 0.5 about 19
SEARCHED_CHARACTERS = 200_000
WRITER_MEMORY = 50_000_000
REMEMBERED_PROFILES = 1_000


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("time", fast=True)
    builder.add_integer_field("order", fast=True)  # by time and then by id, as the site's other lists are
    for name in ("title", "text"):
        builder.add_text_field(name, tokenizer_name="stems")
    for name in ("category", "tag", "publisher", "language"):
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("entity", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("copy_of", fast=True)
    builder.add_integer_field("audience", indexed=True)
    builder.add_boolean_field("is_copy", indexed=True)
    for name in ("head", "rest"):  # of its signature
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("traits", tokenizer_name="whitespace", index_option="basic")
    for name in ("is_report", "is_english"):
        builder.add_boolean_field(name, indexed=True)
    builder.add_bytes_field("profile", stored=True)
    return builder.build()


SCHEMA = _schema()


@dataclass(frozen=True, slots=True)
class Hit:
    id: int
    score: int
    profile: Profile


def during(since: int | None, until: int | None) -> Query:
    """Articles from `since` up to but not including `until`, in Unix time. It adds nothing to their score."""
    if since is None and until is None:
        return Query.const_score_query(Query.all_query(), 0)
    last = None if until is None else until - 1
    return Query.const_score_query(Query.range_query(SCHEMA, "time", FieldType.Integer, since, last), 0)


def _worth(score: float, field: str, term: str) -> tuple[Occur, Query]:
    return Occur.Should, Query.const_score_query(Query.term_query(SCHEMA, field, term, "basic"), score)


def in_english(query: Query) -> Query:
    return _unless("is_english", False, query)


def _unless(field: str, value: bool, query: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query), (Occur.MustNot, Query.term_query(SCHEMA, field, value, "basic"))])


def _signature(profile: Profile) -> np.ndarray:
    """Its weightiest terms, in order. The first few are the head."""
    return profile.vocabulary[np.argsort(-profile.weights, kind="stable")[:SIGNATURE_TERMS]]


def _traits(profile: Profile, stretch: int) -> list[str]:
    """The strongest dimensions of its vector, with their signs, as words that an index can look up.

    Each also names a stretch of days, so a search reads no more as the years are added.
    """
    strongest = np.argsort(-np.abs(profile.vector.astype(np.float32)), kind="stable")[:TRAITS]
    return [
        f"{stretch}{'+' if value > 0 else '-'}{dimension}"
        for dimension, value in zip(strongest.tolist(), profile.vector[strongest].tolist(), strict=True)
        if value
    ]


def document_of(id_: int, article: Labelled, profile: Profile) -> tantivy.Document:
    signature = list(map(str, _signature(profile).tolist()))
    fields = {
        "id": id_,
        "time": profile.time,
        "order": (profile.time << 24) + id_ % (1 << 24),
        "language": [article.language] if article.language else [],
        "category": [article.category] if article.category else [],
        "publisher": [article.publisher] if article.publisher else [],
        "tag": list(article.tags),
        "entity": list(article.main_entities),
        "copy_of": article.copy_of or 0,
        "audience": article.audience,
        "is_copy": article.copy_of is not None,
        "head": " ".join(signature[:HEAD_TERMS]),
        "rest": " ".join(signature[HEAD_TERMS:]),
        "traits": " ".join(_traits(profile, profile.time // STRETCH)),
        "is_report": profile.is_report,
        "is_english": profile.english,
    }
    document = tantivy.Document.from_dict(fields, SCHEMA)
    add_words(document, "title", article.title, article.language or ENGLISH)
    add_words(document, "text", article.text[:SEARCHED_CHARACTERS], article.language or ENGLISH)
    document.add_bytes("profile", profile.to_bytes())
    return document


class ArticleIndex:
    """The index in `folder`, or in memory, as it stood when it was opened or last written through this object."""

    def __init__(self, folder: Path | None, frequencies: TermCounts) -> None:
        self.folder, self.frequencies = folder, frequencies
        self._index = tantivy.Index(SCHEMA, folder and str(folder), sort_by_field="time")  # type: ignore[arg-type]
        self._index.config_reader("Manual")
        self._index.register_tokenizer("stems", STEMS)
        self._refresh()

    def _refresh(self) -> None:
        self._index.reload()
        searcher = self.searcher = self._index.searcher()

        @lru_cache(maxsize=REMEMBERED_PROFILES)
        def profile_at(segment: int, place: int) -> Profile:
            return Profile.from_bytes(searcher.doc(DocAddress(segment, place))["profile"][0])

        self._profile_at = profile_at

    def write(self, articles: Iterable[tuple[int, Labelled | None]]) -> None:
        """Add or replace each article, or remove it if it is None. One process may write at a time."""
        with self.writing() as writer:
            for id_, article in articles:
                writer.delete_documents_by_term("id", id_)
                if article:
                    writer.add_document(document_of(id_, article, Profile.of(article, self.frequencies)))

    @contextmanager
    def writing(self) -> Iterator[tantivy.IndexWriter]:
        """Commits all or nothing. It waits for merges, which tantivy would otherwise abandon with the writer."""
        writer = self._index.writer(WRITER_MEMORY, num_threads=1)
        try:
            writer.garbage_collect_files()  # a commit that was killed leaves files whose names the next one needs
            yield writer
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._refresh()

    def numbers(self, field: str, hits: list[tuple[float, DocAddress]]) -> list[int]:
        return self.searcher.fast_field_values(field, [address for _, address in hits])  # type: ignore[return-value]

    def profiles(self, ids: Iterable[int]) -> dict[int, Profile]:
        ids = list(ids)
        hits = self.searcher.search(Query.term_set_query(SCHEMA, "id", ids), len(ids) + 1, count=False).hits
        return {hit.id: hit.profile for hit in self._read(hits)}

    def resembling(self, profile: Profile) -> Query:
        """Scores articles by the signature terms that they share with this one.

        BM25 would move with every article added to the site. This score depends on the two articles alone, is the
        same from either side, and is a whole number, so that the order of additions cannot round it differently.
        """
        signature = _signature(profile)
        idfs = self.frequencies.idf(signature).tolist()
        clauses = []
        for place, (term, idf) in enumerate(zip(map(str, signature.tolist()), idfs, strict=True)):
            weight, in_head = math.ceil(16 * min(idf, HIGHEST_IDF)), place < HEAD_TERMS
            for field in ("rest", "head"):
                heads = in_head + (field == "head")  # how many of the two articles have the term in their heads
                if heads or idf >= LEAST_IDF_OF_REST:
                    clauses.append(_worth(weight * (1 + heads), field, term))
        return Query.boolean_query(clauses)

    def alike_in_meaning(self, profile: Profile, since: int, until: int, least_score: int, limit: int) -> list[Hit]:
        """The articles of that time that share most traits and head terms with it, in any language.

        This score too is the same from either side.
        """
        return self._best_from(self._sharing_traits(profile, since, until), least_score, limit)

    def across_languages(self, profile: Profile, since: int, until: int, least_score: int, limit: int) -> list[Hit]:
        """The same, but for an English article only among those that are not."""
        if not profile.english:
            return self.alike_in_meaning(profile, since, until, least_score, limit)
        if not self.searcher.doc_freq("is_english", False):
            return []
        return self._best_from(
            _unless("is_english", True, self._sharing_traits(profile, since, until)), least_score, limit
        )

    def _sharing_traits(self, profile: Profile, since: int, until: int) -> Query:
        head, stretches = _signature(profile)[:HEAD_TERMS], range(since // STRETCH, (until - 1) // STRETCH + 1)
        weights = np.ceil(self.frequencies.idf(head).clip(max=HIGHEST_IDF))
        clauses = [_worth(TRAIT_SCORE, "traits", trait) for stretch in stretches for trait in _traits(profile, stretch)]
        clauses += [_worth(weight, "head", str(term)) for term, weight in zip(head, weights.tolist(), strict=True)]
        return Query.boolean_query(clauses).and_must_match(during(since, until))

    def _best_from(self, query: Query, least_score: int, limit: int) -> list[Hit]:
        hits = self.searcher.search(query, limit, count=False).hits
        return self._read([hit for hit in hits if hit[0] >= least_score])

    def best_reports(self, query: Query, period: Query, limit: int) -> tuple[list[Hit], int]:
        """Up to `limit` best English reports, and the score that another would have to beat to change them.

        tantivy breaks ties by order of arrival, so those that tie with the first one left out go too.
        """
        reports = _unless("is_report", False, in_english(query.and_must_match(period)))
        hits = self.searcher.search(reports, limit + 1, count=False).hits
        floor = int(hits[limit][0]) if len(hits) > limit else 0
        return self._read([hit for hit in hits[:limit] if hit[0] > floor]), floor

    def scores(self, query: Query, period: Query, limit: int) -> tuple[list[int], list[int], list[int]]:
        """The ids, times and scores of the best matches."""
        hits = self.searcher.search(query.and_must_match(period), limit, count=False).hits
        return self.numbers("id", hits), self.numbers("time", hits), [int(score) for score, _ in hits]

    def _read(self, hits: list[tuple[float, DocAddress]]) -> list[Hit]:
        return [
            Hit(id_, int(score), self._profile_at(address.segment_ord, address.doc))
            for id_, (score, address) in zip(self.numbers("id", hits), hits, strict=True)
        ]
