"""Parses HTML, and turns a piece of it into all the text that a browser would show."""

import re
from html import unescape

from lxml import etree
from lxml.html import HtmlElement

from labeling.documents.cleaning import clean_line

MOST_TAGS = 200_000  # opening and closing; a long live blog has 30,000

_HIDDEN = {"script", "style", "template", "noscript", "svg", "iframe", "object", "head", "select", "button"}
BLOCKS = {
    *("p", "div", "br", "hr", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "pre", "blockquote", "address"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "header", "footer", "aside", "figure", "figcaption"),
    *("details", "summary", "caption"),
}
# lxml parses these characters, and then refuses to move text that has one.
_CONTROLS = bytes(set(range(32)) - {9, 10, 13})
_CONTROL_REFERENCE = re.compile(
    rb"&#(0*([0-8]|1[124-9]|2\d|3[01]|6553[45])(?!\d)|x0*([0-8bcef]|1[\da-f]|fff[ef])(?![\da-f]));?", re.IGNORECASE
)
_EARLY_END = re.compile(rb"</(body|html)\s*>", re.IGNORECASE)  # browsers read on
_ONE_CLASS = etree.ElementDefaultClassLookup(HtmlElement)  # lxml.html would call Python to choose each element's


def parse_html(markup: str) -> HtmlElement | None:
    """The <html> element, without comments. None if there is nothing, or it is nested too deeply to keep whole."""
    data = markup.replace("\ufffe", "").replace("\uffff", "").encode(errors="ignore").translate(None, _CONTROLS)
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    parser.set_element_class_lookup(_ONE_CLASS)
    tree = etree.fromstring(_CONTROL_REFERENCE.sub(b" ", _EARLY_END.sub(b" ", data)) or b" ", parser)
    return None if parser.error_log.filter_types([etree.ErrorTypes.ERR_RESOURCE_LIMIT]) else tree


class _Text:
    """Receives the parser's events. With no tree to build, no depth of nesting loses text."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.hidden = 0
        self.preformatted = 0

    def start(self, tag: str, _: object) -> None:
        self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self._edge(tag, -1)

    def _edge(self, tag: str, step: int) -> None:
        self.hidden += step * (tag in _HIDDEN)
        self.preformatted += step * (tag == "pre")
        self.pieces.append("\n" if tag in BLOCKS else " " if tag in ("td", "th") else "")

    def data(self, text: str) -> None:
        if not self.hidden:
            self.pieces.append(text if self.preformatted else text.replace("\n", " "))

    def close(self) -> str:
        return "".join(self.pieces)


def has_tags(text: str) -> bool:
    return bool(re.search("<[A-Za-z/!]", text))


def markup_to_text(markup: str) -> str:
    """One paragraph a line."""
    if has_tags(markup):
        parser = etree.HTMLParser(target=_Text(), encoding="utf-8", huge_tree=True)
        text = etree.fromstring(b"<body>" + markup.replace("\0", "").encode(errors="replace"), parser)
    else:
        text = unescape_entities(markup)
    return "\n".join(filter(None, map(clean_line, text.splitlines())))


def unescape_entities(text: str) -> str:
    """Only whole references, so that "R&D" and "?a=1&copy=2" stay as they are."""
    return re.sub(r"&(?:\w{2,32}|#\d{1,7}|#[xX][\da-fA-F]{1,6});", lambda match: unescape(match[0]), text)
