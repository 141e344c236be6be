"""Reads articles from files: JSON Lines, CSV, saved feeds, pages and plain text, gzipped or not. Needs no database.

A fault is yielded in its place and not raised, so that one bad line costs only itself.
"""

import gzip
import io
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from aggregator.errors import BackstoryError
from aggregator.formats.decoding import decode_html, file_encoding
from aggregator.formats.feeds import read_feed
from aggregator.formats.identity import distinct
from aggregator.formats.items import Item
from aggregator.formats.json_feeds import is_json_feed
from aggregator.formats.newsapi_items import read_reply
from aggregator.formats.records import CONTENT_COLUMNS, Row, csv_rows, json_rows, read_whole
from labeling.articles import ArticleError, GivenArticle, read_article
from labeling.columns import FIELDS, Columns

OPENING = 4 * 1024 * 1024  # bytes, by which a file's encoding is known
LONGEST_COLUMN_NAME = 3  # words
_FIELD = f'[ "]*({"|".join(FIELDS)})[ "]*'
# A file's format is the first of these that its start matches, or else the one that its name suggests.
_STARTS = {
    "binary": r"PK\x03\x04|%PDF|\ufffd+\x11",
    "opml": r"<(?s:.*)<opml[\s>]|<opml",
    "feed": r"(?=<)(?s:(?!<html).)*<(\w+:)?(rss|feed|rdf|entry)[\s>]",
    "page": r"<",
    "json": r'\{\s*["}]|\[\s*[{\]]|.*\n\{"\w+":',
    "table": rf"(.*[,;\t|])?{_FIELD}[,;\t|](.*[,;\t|])?{_FIELD}([,;\t|\r\n]|$)",
}
_SUFFIXES = {"page": (".html", ".htm"), "json": (".jsonl", ".ndjson", ".json"), "table": (".csv", ".tsv", ".tab")}


@dataclass(frozen=True, slots=True)
class Found:
    where: str  # file and line
    article: GivenArticle
    identity: str = ""  # what a feed's item is known by; anything else with no id is known by all that it says
    is_private: bool = False  # an export says that it came from a private feed
    cells: Mapping[str, Any] = field(default_factory=dict)  # a row's own columns


class RowError(BackstoryError):
    """A row that was read, but is no article."""

    cells: Mapping[str, Any] = {}


def read_articles(
    path: str | Path,
    *,
    prose: bool = False,
    chosen: Mapping[str, str] | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> Iterator[Found | BackstoryError]:
    """`prose` lets the file be one article, as a page or as plain text. `chosen` gives a field's column."""
    doubts: list[str] = []
    columns = Columns(chosen or {}, doubts.append)
    for row in read_rows(path, prose=prose, chosen=chosen):
        if isinstance(row, BackstoryError):
            yield row
            continue
        try:
            article = row.article or read_article(row.fields, columns if row.cells else None)
            yield Found(row.where, article, row.identity, row.fields.get("private") is True, row.cells)
        except ArticleError as error:
            refusal = RowError(f"{row.where}: {error}")
            refusal.cells = row.cells
            yield refusal
        while doubts:
            warn(f"{row.where}: {doubts.pop(0)}")


def read_rows(
    path: str | Path,
    *,
    prose: bool = False,
    columns: tuple[str, ...] = CONTENT_COLUMNS,
    chosen: Mapping[str, str] | None = None,
) -> Iterator[Row | BackstoryError]:
    """Each row with all its fields. The path "-" is standard input. A CSV header must name one of `columns`."""
    name = "standard input" if path == "-" else str(path)
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            yield from _rows(name, file, prose, columns, Columns(chosen or {}))
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield BackstoryError(f"{name}: the gzip file is damaged or cut short, so not all of it was read.")
    except UnicodeError:
        yield BackstoryError(f"{name}: its text is damaged, so not all of it was read. Save it again as UTF-8.")
    except OSError as error:
        yield BackstoryError(f"{name}: {error.strerror}.")
    except BackstoryError as error:
        yield BackstoryError(f"{name}: {error}")


def _rows(
    name: str, stream: Any, prose: bool, needed: tuple[str, ...], columns: Columns
) -> Iterator[Row | BackstoryError]:
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = gzip.open(stream)  # noqa: SIM115
    if not stream.peek(2).startswith(b'{"'):  # JSON Lines need no more, so a pipe's lines are answered as they come
        stream = io.BufferedReader(stream, OPENING)
    opening = stream.peek(2)
    unicode = json.detect_encoding(opening)
    start = opening.decode(unicode, "replace").lstrip("\ufeff \t\r\n")[:4000]
    found = [kind for kind, pattern in _STARTS.items() if re.match(pattern, start, re.IGNORECASE)]
    found += [kind for kind, suffixes in _SUFFIXES.items() if name.lower().removesuffix(".gz").endswith(suffixes)]
    found += ["table"] if _opens_with_header(start, columns) else []
    match found[0] if found else "text":
        case "page" | "text" if prose and not start:
            raise BackstoryError("it is empty.")
        case _ if not start:
            return
        case "binary":
            raise BackstoryError("it is a workbook, a zip file or a PDF. Save the articles as CSV or JSON Lines.")
        case "opml":
            raise BackstoryError("it is an OPML list of feeds, not articles. Subscribe to them with `backstory add`.")
        case "feed":
            yield from _item_rows(name, read_feed(read_whole(stream)).items)
        case "json":
            for row in json_rows(name, io.TextIOWrapper(stream, unicode, "surrogateescape")):
                yield from _unwrapped(row) if isinstance(row, Row) else [row]
        case "page" if prose:
            yield Row(name, {"html": decode_html(read_whole(stream))})
        case "page":
            raise BackstoryError("it is not JSON Lines, CSV, RSS or Atom. `backstory label` reads single pages.")
        case "text" if prose:
            yield Row(name, {"text": read_whole(io.TextIOWrapper(stream, file_encoding(opening), "replace"))})
        case _:
            yield from csv_rows(
                name, io.TextIOWrapper(stream, file_encoding(opening), "surrogateescape"), needed, columns
            )


def _opens_with_header(start: str, columns: Columns) -> bool:
    """Whether the first line is a few short names, and no sentence that happens to list "date, source, content"."""
    names = re.split(r"[,;\t|]", re.split(r"[\r\n]", start)[0])
    fields = {*map(columns.field_of, names)}
    is_short = all(len(name.split()) <= LONGEST_COLUMN_NAME for name in names)
    has_content = not fields.isdisjoint(CONTENT_COLUMNS)
    return has_content and bool(columns.chosen or (is_short and len(fields - {None}) > 1))


def _unwrapped(row: Row) -> Iterator[Row]:
    """A JSON Feed, or a saved reply of News API, is one JSON object that holds many articles."""
    if is_json_feed(row.fields):
        return _item_rows(row.where, read_feed(json.dumps(row.fields).encode()).items)
    if isinstance(row.fields.get("articles"), list) and "totalResults" in row.fields:
        return _item_rows(row.where, read_reply(row.fields))
    return iter([row])


def _item_rows(name: str, items: list[Item]) -> Iterator[Row]:
    """An item is known by its link and headline, so that two savings of one feed do not double it."""
    now, keyed = datetime.now(UTC).replace(microsecond=0), distinct(items)
    headlines = Counter((key.link_key, key.title_key) for _, key in keyed)
    for number, (item, key) in enumerate(keyed, start=1):
        headline, article = (key.link_key, key.title_key), item.article
        article = replace(
            article,
            title=article.title or ("" if article.text else article.url),
            published=article.published and min(article.published, now),
        )
        identity = headline if all(headline) and headlines[headline] == 1 else (*key[:5], article.url)
        yield Row(f"{name} item {number}", {}, article, "".join(identity))
