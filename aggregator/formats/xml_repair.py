"""Mends the faults that hand-made XML commonly has, and refuses XML that is built to exhaust a parser."""

import re
from contextlib import suppress
from html.entities import html5
from xml.parsers import expat

from feedparser.encodings import convert_to_utf8

from aggregator.formats.items import FeedError

DEEPEST_NESTING = 1000
MOST_TAGS = 4_000_000
MOST_REPAIRS = 1_000_000
MOST_ENTITY_BYTES = 1_000_000  # that a document's own entities may add to it

_CONTROLS = bytes(set(range(32)) - {9, 10, 13})
_ROOT_OR_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)|<!(?:ENTITY|DOCTYPE)(?:[^\"'>\[]+|\"[^\"]*\"|'[^']*')*+|(<\w)", re.S)
_DECLARATION = re.compile(rb"""<!ENTITY\s+([\w.-]+)\s+(?:"([^"]*)"|'([^']*)')""")
_REFERENCE = re.compile(
    rb"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|<!--.*?(?:-->|\Z)|&(?!(?:amp|lt|gt|quot|apos);)(?:(#?[\w.-]{1,40});)?", re.S
)
_ESCAPES = {b"amp", b"lt", b"gt", b"quot", b"apos"}


def repair_xml(data: bytes, charset: str = "") -> bytes:
    """The document as UTF-8, with no DOCTYPE, control character, bare "&" or entity that XML does not know."""
    content_type = f"application/xml; charset={charset}" if charset else "application/xml"
    data = data if data.startswith((b"\xff\xfe", b"\xfe\xff")) else data.lstrip()
    try:
        data = convert_to_utf8({"content-type": content_type}, data, {}).translate(None, _CONTROLS)
    except ValueError:
        raise FeedError("The encoding that its XML declares is not one that text can be in.") from None
    start = next((match.start() for match in _ROOT_OR_COMMENT.finditer(data) if match[1]), len(data))
    if data.count(b"<") > MOST_TAGS:
        raise FeedError(f"It has more than {MOST_TAGS:,} tags, which is the limit.")
    repaired = _mend_references(data[start:], _declared_entities(data[:start]))
    _check_nesting(repaired)
    return repaired


def _declared_entities(prologue: bytes) -> dict[bytes, bytes]:
    entities = {name: double or single for name, double, single in _DECLARATION.findall(prologue)}
    if any(entities.keys() & set(re.findall(rb"&([\w.-]+);", value)) - _ESCAPES for value in entities.values()):
        raise FeedError("It defines XML entities in terms of each other, which is not allowed.")
    return entities


def _mend_references(data: bytes, entities: dict[bytes, bytes]) -> bytes:
    added = repairs = 0

    def mend(match: re.Match[bytes]) -> bytes:
        nonlocal added, repairs
        name = match[1] or b""
        if match[0].startswith(b"<"):
            return match[0]
        if (repairs := repairs + 1) > MOST_REPAIRS:
            raise FeedError(f"It has more than {MOST_REPAIRS:,} entities and bare ampersands, which is the limit.")
        if name in entities:
            if (added := added + len(entities[name])) > MOST_ENTITY_BYTES:
                raise FeedError(f"Its XML entities add more than {MOST_ENTITY_BYTES:,} bytes, which is the limit.")
            return entities[name].replace(b"<", b"&lt;")
        if number := re.fullmatch(rb"#(?:(\d+)|[xX]([\da-fA-F]+))", name):
            return _character(int(number[1]) if number[1] else int(number[2], 16))
        known = html5.get(f"{name.decode()};")
        return b"".join(_character(ord(letter)) for letter in known) if known else b"&amp;" + match[0][1:]

    return _REFERENCE.sub(mend, data)


def _character(code: int) -> bytes:
    allowed = code in (9, 10, 13) or 32 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0x10000 <= code < 0x110000
    return b"&#%d;" % code if allowed else b""


def _check_nesting(data: bytes) -> None:
    depth = 0

    def step(change: int) -> None:
        nonlocal depth
        if (depth := depth + change) > DEEPEST_NESTING:
            raise FeedError(f"Its XML is nested more than {DEEPEST_NESTING:,} deep, which is the limit.")

    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: step(1)
    parser.EndElementHandler = lambda _: step(-1)
    with suppress(expat.ExpatError):  # the forgiving parsers that take over keep no tree
        parser.Parse(data, True)
