"""Reads the rows of JSON Lines and CSV files, in constant memory."""

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, AnyStr

from aggregator.errors import BackstoryError
from labeling.articles import FIELDS, Article

LARGEST_RECORD = 64 * 1024 * 1024  # one line, one row, or a file that must be read whole
HEADER_WITHIN = 30  # lines: a spreadsheet may have a title and notes above its header
DELIMITERS = ",;\t|"
_CONTENT = {"title", "text", "html"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_NOT_UTF8 = "it has bytes that are not UTF-8. Save the file as UTF-8."


@dataclass(frozen=True, slots=True)
class Row:
    where: str  # file and line
    fields: dict[str, Any]
    article: Article | None = None  # already read, if it is an item of a feed


def read_whole(stream: IO[AnyStr]) -> AnyStr:
    if len(data := stream.read(LARGEST_RECORD + 1)) > LARGEST_RECORD:
        raise BackstoryError(f"it is larger than the limit of {LARGEST_RECORD // 1024**2} MB.")
    return data


def json_rows(name: str, text: IO[str]) -> Iterator[Row | BackstoryError]:
    """One object a line. An array of them, or objects spread over lines, are read too, but in one piece."""
    lines = ((number, line) for number, line in enumerate(_lines(text), start=1) if line.strip("\ufeff\x1a \t\n"))
    for position, (number, line) in enumerate(lines):
        where = f"{name} line {number}"
        try:
            value = _DECODER.decode(line.strip().lstrip("\ufeff").removesuffix(","))
        except (ValueError, RecursionError) as error:
            if position == 0 and re.fullmatch(r"\s*(\{|\[.*|.*[{\[,])\s*", line[-1000:]):
                yield from _spread_rows(name, number, line + read_whole(text))
                return
            yield _not_json(where, error)
        else:
            yield from _objects(where, value, line)


def _spread_rows(name: str, number: int, document: str) -> Iterator[Row | BackstoryError]:
    position = 0
    while start := re.compile(r"[^\s,]").search(document, position):
        number += document.count("\n", position, start.start())
        try:
            value, position = _DECODER.raw_decode(document, start.start())
            yield from _objects(f"{name} line {number}", value, document[start.start() : position])
        except (ValueError, RecursionError) as error:
            at = getattr(error, "pos", start.start())
            yield _not_json(f"{name} line {number + document.count(chr(10), start.start(), at)}", error)
            if (position := document.find("\n{", start.start())) < 0:  # where the next object starts
                return
        number += document.count("\n", start.start(), position)


def _objects(where: str, value: object, source: str) -> Iterator[Row | BackstoryError]:
    if not source.isascii() and _UNDECODED.search(source):
        yield BackstoryError(f"{where}: {_NOT_UTF8}")
        return
    for number, one in enumerate(value if isinstance(value, list) else [value], start=1):
        place = f"{where} item {number}" if isinstance(value, list) else where
        if isinstance(one, dict):
            yield Row(place, {_column(key): field for key, field in one.items()} | one)
        else:
            yield BackstoryError(f'{place}: it is not an object. Each article should look like {{"title": "…"}}.')


_DECODER = json.JSONDecoder(strict=False)


def _not_json(where: str, error: Exception) -> BackstoryError:
    cause = (
        f"{error.msg.removesuffix(' at')} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
    )
    return BackstoryError(f"{where}: it is not valid JSON ({cause or 'nested too deeply, or a number too long'}).")


def names_columns(start: str) -> bool:
    """Whether text with no telling file name opens with a header."""
    return any(len({*map(_column, start.partition("\n")[0].split(d))} & {*FIELDS}) > 1 for d in DELIMITERS)


def csv_rows(name: str, text: IO[str]) -> Iterator[Row | BackstoryError]:
    lines = _lines(text)
    top = list(islice(lines, HEADER_WITHIN))
    above, delimiter, header = _find_header(top)
    if twice := next((field for field in FIELDS if header.count(field) > 1), None):
        raise BackstoryError(f'two columns are called "{twice}". Rename or remove one.')
    csv.field_size_limit(LARGEST_RECORD)
    reader = csv.reader(
        chain(top[above + 1 :], lines), delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True
    )
    while True:
        where = f"{name} line {above + 2 + reader.line_num}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cause = "a quote is never closed" if "end of data" in str(error) else "a quote is out of place"
            yield BackstoryError(f'{where}: {cause}. Inside a quoted cell, write each " twice.')
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells[len(header) :]):
            advice = f"Put quotes round a cell that has {delimiter!r} in it."
            yield BackstoryError(f"{where}: it has {len(cells)} cells, and the header has {len(header)}. {advice}")
        elif any(map(_UNDECODED.search, cells)):
            yield BackstoryError(f"{where}: {_NOT_UTF8}")
        elif any(cell.strip("\x1a \t\n") for cell in cells) and list(map(_column, cells)) != header:
            yield Row(where, dict(zip(header, cells, strict=False)))


def _find_header(top: list[str]) -> tuple[int, str, list[str]]:
    """The line that names the most of an article's fields, with the delimiter by which it does."""
    headers = [
        (
            number,
            delimiter,
            list(
                map(
                    _column,
                    next(
                        csv.reader(
                            [line[:10_000].strip("\n")], delimiter=delimiter, skipinitialspace=delimiter != "\t"
                        ),
                        [],
                    ),
                )
            ),
        )
        for number, line in enumerate(top)
        for delimiter in DELIMITERS
    ]
    usable = [header for header in headers if _CONTENT & {*header[2]}]
    if not usable:
        raise BackstoryError('it is not JSON Lines or a feed, and has no CSV header with "title", "text" or "html".')
    return max(usable, key=lambda header: len({*header[2]} & {*FIELDS}))


def _column(name: str) -> str:
    return name[:200].strip('\ufeff\xa0" \t\r\n').lower()


def _lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(LARGEST_RECORD + 1):
        if len(line) > LARGEST_RECORD:
            raise BackstoryError(
                f"a line is longer than the limit of {LARGEST_RECORD // 1024**2} MB. The rest was not read."
            )
        yield line
