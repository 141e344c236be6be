"""Shows where a search matched. The pieces are plain text, for the page to escape."""

import re
from bisect import bisect_left

from labeling.index.query import parse
from labeling.index.search_terms import ENGLISH, terms_in

READ_CHARACTERS = 20_000
CONTEXT = 60  # characters shown before the first match

_STOP = re.compile("[。、，！？]")

Pieces = list[tuple[str, bool]]


def highlight(text: str, query: str, language: str = ENGLISH) -> Pieces:
    """The whole text, in pieces that say whether they match."""
    return _pieces(text, _matches(text, query, language), 0, len(text))


def snippet(text: str, query: str, length: int = 240, language: str = ENGLISH) -> Pieces:
    """About `length` characters, where the text matches the most of the query."""
    text = " ".join(text[:READ_CHARACTERS].split())
    matches = _matches(text, query, language)

    def variety(first: int) -> int:
        last = bisect_left(matches, (matches[first][0] + length - CONTEXT,))
        return len({part for _, _, part in matches[first:last]})

    focus = matches[max(range(len(matches)), key=variety)][0] if matches else 0
    start = 0
    if focus > CONTEXT:
        space = text.find(" ", focus - CONTEXT, focus)
        start = space + 1 if space >= 0 else _after_a_stop(text, focus)
    end = min(start + length, len(text))
    if end < len(text) and (space := text.rfind(" ", max(focus, end - CONTEXT), end)) > 0:
        end = space
    before, after = [("… ", False)] if start else [], [(" …", False)] if end < len(text) else []
    return before + _pieces(text, matches, start, end) + after


def _after_a_stop(text: str, focus: int) -> int:
    """Where to start in a script without spaces: after the first full stop or comma in reach, if there is one."""
    stop = _STOP.search(text, focus - CONTEXT, focus)
    return stop.end() if stop else focus - CONTEXT


def _matches(text: str, query: str, language: str) -> list[tuple[int, int, int]]:
    """The start and end of each match, with the number of the query's part that it matches."""
    language = language or ENGLISH
    wanted = [part.stems for part in parse(query, language) if not part.excluded]
    stems = {stem for part in wanted for stem in part}
    found = {(term.text, term.place): term for term in terms_in(text, language, only=stems)} if stems else {}
    return sorted(
        (first.start, found[part[-1], first.place + len(part) - 1].end, number)
        for number, part in enumerate(wanted)
        for first in found.values()
        if first.text == part[0] and all((stem, place) in found for place, stem in enumerate(part, first.place))
    )


def _pieces(text: str, matches: list[tuple[int, int, int]], start: int, end: int) -> Pieces:
    pieces = []
    for first, last, _ in matches:
        first, last = max(first, start), min(last, end)
        if first < last:
            pieces += [(text[start:first], False), (text[first:last], True)]
            start = last
    return [piece for piece in [*pieces, (text[start:end], False)] if piece[0]]
