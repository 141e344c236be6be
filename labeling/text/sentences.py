"""Splits text into sentences by rule, where there is no parse to go by. It needs only `re`, so it imports at once."""

import re
from collections.abc import Iterator
from itertools import pairwise

# It opens with one class of characters, which is searched for many times as fast as a look behind is.
_END = re.compile(
    r"""
    [\n.!?] (?:
      (?<=\n) (?![a-z])                                           # a new paragraph, unless the line was only wrapped
    | (?<!\n) [”"’] \s+ (?=[A-Z“"‘])                              # a stop inside a quotation
    | (?<=[a-z0-9)%]{2}[.!?])                                     # a stop after a word or figure, but not after "Mr",
      (?<!Mrs\.|Gov\.|Sen\.|Rep\.|Gen\.|Jan\.|Feb\.) (?<!Prof\.)  # "U.S" or these
      \s+ (?=[A-Z“"‘'])
    | (?<=[a-z]{2}[.!?]) ["”’] (?=[A-Z“])                         # the space was lost with a page's markup,
    | (?<=[a-z]{3}[.!?]) (?=[A-Z][a-z]|“)                         # after a quotation or a word
    | (?<=(?:[a-z]["”’]|[A-Z]{2}|\d\d)\.) \s* (?=[A-Z][a-z]|“)    # a stop after a quotation, acronym or figure
    )
    """,
    re.VERBOSE,
)


def sentences(text: str) -> list[str]:
    """Each is word for word in the text, without the space around it. A heading on its own line is one too."""
    cuts = [0, *(end.end() for end in _END.finditer(text)), len(text)]
    return [sentence for start, end in pairwise(cuts) if (sentence := text[start:end].strip())]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each of the `sentences` starts and ends."""
    end = 0
    for sentence in sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end
