"""Cuts a text into passages that can be read alone."""

import re

from labeling.linking.terms import sentences

SHORTEST, LONGEST = 30, 130  # words
SHORTEST_LINE = 6

_ENDS_A_SENTENCE = re.compile(r"[.!?…:;][\"”’')\]]*$")
_LEANS_BACK = re.compile(
    r"[\"“‘']|(?:He|She|They|It|His|Her|Their|Its|This|That|These|Those|Such|But|And|However|Instead|Yet|So)\b"
)


def passages_of(text: str) -> list[str]:
    """Runs of neighbouring paragraphs, word for word, with a line break between them.

    A short paragraph joins the next, and one that opens with "He" or a quotation stays with the one before it.
    Lines that are no sentence (subheadings, captions, teasers for other articles) are left out, if there are others.
    """
    passages: list[str] = []
    length = LONGEST
    for paragraph in filter(None, map(str.strip, re.split(r"\n(?![a-z])", text))):
        words = len(paragraph.split())
        if words < SHORTEST and not _ENDS_A_SENTENCE.search(paragraph):
            length = LONGEST
            continue
        pieces = sentences(paragraph) if words > LONGEST else [paragraph.replace("\n", " ")]
        for number, piece in enumerate(pieces):
            words = len(piece.split())
            if length + words <= LONGEST and (length < SHORTEST * (3 if number else 1) or _LEANS_BACK.match(piece)):
                passages[-1] += (" " if number else "\n") + piece
                length += words
            else:
                passages.append(piece)
                length = words
    return [passage for passage in passages if len(passage.split()) >= SHORTEST_LINE] or text.strip().split("\n")[:1]


def stands_alone(passage: str) -> bool:
    return not _LEANS_BACK.match(passage) and len(passage.split()) >= SHORTEST // 2
