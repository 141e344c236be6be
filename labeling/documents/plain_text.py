"""The plain text that models read: what an article's sanitised HTML says, in its author's own voice."""

import re
from typing import NamedTuple

from lxml import etree

from labeling.documents.cleaning import clean_line
from labeling.documents.markup import BLOCKS
from labeling.documents.teasers import LONGEST_TEASER, is_furniture, is_picture_credit

_UNREAD = {"del", "s", "pre", "figcaption", "audio", "video", "rt", "rp"}
_QUOTE_MARKS = "\"“”„«»‘'「"
_POWER = re.compile(r"[-−+]?\d+([.,/]\d+)?|[-−]?[a-z]([-−+]\d)?")
_BASE = re.compile(r"([\d)]|(?<![^\W\d])[^\W\d]{1,2})$")  # a number, a bracket or a symbol such as "km"
# A link within the article starts with NUL. One that is only a number or an arrow is a footnote's.
_FOOTNOTE_LINK = re.compile("\0(\\[?\\d{1,3}\\]?(?![\\w.] ?\\w)|↩[\ufe0e\ufe0f]?|[↑^*])")


def plain_text(body_html: str) -> str:
    """One paragraph a line, with no struck words, blocks of code, captions, footnote marks, adverts or teasers."""
    if not body_html:
        return ""
    parser = etree.HTMLParser(target=_Reader(), encoding="utf-8", huge_tree=True)
    lines: list[_Line] = etree.fromstring(b"<body>" + body_html.encode(errors="replace"), parser)
    # A line that is all link points elsewhere, unless the article is a list of links.
    is_list = sum(len(line.text) for line in lines if line.is_link) > sum(len(line.text) for line in lines) / 2
    return "\n".join(line.text for line in lines if is_list or not line.is_link)


class _Line(NamedTuple):
    text: str
    is_link: bool


class _Reader:
    """Receives the parser's events."""

    def __init__(self) -> None:
        self.lines: list[_Line] = []
        self.pieces: list[str] = []  # of the line being read
        self.linked = 0  # how many of its characters are in links
        self.links = self.quotations = self.headings = self.figures = 0  # that are open
        self.pictured = False  # in a figure with a picture, where all text is its caption
        self.unread: list[bool] = []  # for each open element
        self.raised: list[int] = []  # where each open <sup> begins in the pieces

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_mark = tag == "a" and bool(self.raised or "data-embed" in attributes)
        self.unread.append(tag in _UNREAD or is_mark or self.unread[-1:] == [True])
        self.pictured = self.pictured or (tag == "img" and self.figures > 0)
        if tag == "a" and attributes.get("href", "").startswith("#"):
            self.data("\0")
        if tag in ("sup", "msup"):
            self.raised.append(len(self.pieces))
        self._edge(tag, 1)

    def end(self, tag: str) -> None:
        self._edge(tag, -1)
        if tag == "sup":
            self._lower(self.raised.pop())
        elif tag == "msup" and len(self.pieces) > self.raised.pop() + 1:
            self.pieces.insert(-1, "^")
        self.unread.pop()

    def data(self, text: str) -> None:
        if self.unread[-1:] != [True] and not self.pictured:
            self.pieces.append(text.replace("\n", " "))
            self.linked += len(text.strip()) if self.links else 0

    def close(self) -> list[_Line]:
        self._end_line()
        return self.lines

    def _edge(self, tag: str, step: int) -> None:
        if tag in BLOCKS:
            self._end_line()
        elif tag in ("td", "th"):
            self.data(" ")
        elif tag == "q":
            self.data("“" if step > 0 else "”")
        if tag == "a":
            self.links += step
        elif tag in ("h2", "h3", "td", "th"):
            self.headings += step
        elif tag == "figure":
            self.figures += step
            self.pictured = self.pictured and self.figures > 0
        elif tag == "blockquote":
            self.quotations += step

    def _lower(self, start: int) -> None:
        """A power gets "^", the number of a footnote goes, and "1st" or a trade mark stays."""
        raised = "".join(self.pieces[start:]).strip()
        if _POWER.fullmatch(raised) and _BASE.search("".join(self.pieces[max(start - 2, 0) : start])[-3:]):
            self.pieces[start:] = ["^", raised]
        elif re.fullmatch(r"[\d\[\](),*†‡ –-]*", raised):
            del self.pieces[start:]

    def _end_line(self) -> None:
        line = "".join(self.pieces).strip()
        line = line and clean_line(_FOOTNOTE_LINK.sub("", line))
        linked = self.linked / len(line) if line else 0
        if line and not is_furniture(line, linked) and not is_picture_credit(line):
            is_unmarked = self.quotations and line[0] not in _QUOTE_MARKS + "—–"
            is_link = (
                linked > 0.85 and len(line) < LONGEST_TEASER and " " in line and line[-1] != "." and not self.headings
            )
            self.lines.append(_Line(f"“{line}”" if is_unmarked else line, is_link))
        self.pieces, self.linked = [], 0
