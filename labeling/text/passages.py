"""Cuts a text into sentences that are fit to quote, and passages that can be read alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from labeling.documents.teasers import without_teasers
from labeling.text.boilerplate import NOTICE
from labeling.text.sentences import sentence_spans

SHORTEST, LONGEST = 30, 120  # words in a passage
LONGEST_QUOTABLE = 150  # words; a longer sentence is a list or a table
SHORTEST_ALONE = 12
FEWEST_APPEALS, CALL_OUT_CHARACTERS = 2, 1_500  # a report may end with an appeal; a call-out has several at once

_FINISHED = re.compile(r"(?:[.!?…][\"”’')\]]*|[:;])$")
_SIGNPOST = re.compile(r"[Ll]atest(?: updates)?(?::| -| (?:It|The|He|She|They|A)) |podcast app|👉|our [Pp]rivacy")
_TO_READERS = (
    r"[Ww]e(?:['’]d| would) (?:like|love) to hear|[Ww]e want to hear (?:from|about|your)"
    r"|(?:Tell|Send) us\b|(?:Share|Post|Send) your\b|Let us know\b"
)
_FORM = r"[Ss]hare your (?:story|experiences?)\b|(?:this|the) form(?: below|[.,]| click)|submitting your response"
_CALL_OUT_HEADLINE = re.compile(rf"(?:^|[:?] )(?:{_TO_READERS})", re.IGNORECASE)
_CALL_OUT = re.compile(rf"(?<![“\"‘])(?:{_TO_READERS})|{_FORM}|(?:can|ways to) get in touch")
_IN_EVERY_CALL_OUT = re.compile(r" (?:hear|us\b|your|form|touch)")  # and ten times as quick to look for
_RUN_IN_BYLINE = re.compile(
    r"By (?:[A-Z][\w'’-]+,? (?:and )?){2,8}[\w ,&-]{0,40}?(?:reporter|correspondent|editor)s? (?=[A-Z])"
)
_LEANS_BACK = re.compile(
    r"[\"“‘'a-z]|(?:He|She|They|It|His|Her|Their|Its|This|That|These|Those|Such|But|And|However|Instead|Yet|So|Another"
    r"|Meanwhile|Also|Both|Other|Others|I|We|If that|In (?:his|her|their)|The following"
    r"|The [a-z-]+ (?:was|were|is|are|has|have|had|will|would|said|comes?|came|also|follows|[a-z]+ed))\b"
)
_UNNAMED_SPEAKER = re.compile(r",[\"”’]? (?:he|she|they) (?:said|added|told|wrote)\b")


class Sentence(NamedTuple):
    start: int
    end: int
    words: int
    follows: bool  # nothing was left out since the one before it


def quotable(text: str) -> Iterator[Sentence]:
    """Without subheadings, captions, pointers to other articles, and a last sentence that was cut short."""
    story, last = without_teasers(text), None
    for start, end in sentence_spans(story):
        if byline := _RUN_IN_BYLINE.match(text, start, end):
            start = byline.end()
        sentence = text[start:end]
        words = len(sentence.split())
        is_whole = story[start:end] == sentence
        if is_whole and words <= LONGEST_QUOTABLE and _is_story(sentence, after=text[end : end + 20]):
            yield Sentence(start, end, words, follows=last is not None and not text[last:start].strip())
            last = end


def _is_story(sentence: str, after: str) -> bool:
    if not _FINISHED.search(sentence[-6:]):
        return False
    is_teaser = after.lstrip().startswith("Read more") and not sentence.rstrip("\"”’'").endswith(".")
    return not (is_teaser or NOTICE.search(sentence) or _SIGNPOST.search(sentence) or _appeals_in(sentence))


def _appeals_in(text: str) -> int:
    return len(_CALL_OUT.findall(text)) if _IN_EVERY_CALL_OUT.search(text) else 0


def is_call_out(title: str, text: str) -> bool:
    """Whether an article is there to ask readers for their stories."""
    asks_by_form = _appeals_in(text[:CALL_OUT_CHARACTERS]) >= FEWEST_APPEALS
    return bool(_CALL_OUT_HEADLINE.search(title)) or asks_by_form


def passages_of(text: str) -> list[str]:
    """Stretches of the text, word for word: at least one, though it may have no whole sentence.

    A short paragraph joins the next, and one that opens with "He" or a quotation stays with the one before it.
    """
    spans: list[tuple[int, int, int]] = []
    for start, end, words, follows in quotable(text):
        if follows:
            first, last, length = spans[-1]
            enough = SHORTEST if "\n" in text[last:start] else 2 * SHORTEST
            if length + words <= LONGEST and (length < enough or _LEANS_BACK.match(text, start)):
                spans[-1] = first, end, length + words
                continue
        spans.append((start, end, words))
    opening = re.match(rf"\s*((?:\S+[^\S\n]*){{0,{LONGEST}}})", text)
    return [text[start:end] for start, end, _ in spans] or [opening[1].strip() if opening else ""]


def stands_alone(passage: str) -> bool:
    return not _LEANS_BACK.match(passage) and len(passage.split()) >= SHORTEST_ALONE


def standing_alone(text: str) -> Iterator[Sentence]:
    """The quotable sentences that can be read out of their place: none leans on another, or is part of a quotation."""
    for sentence in quotable(text):
        start, end, _, _ = sentence
        paragraph = text.rfind("\n", 0, start) + 1
        is_cut = _is_in_quotation(text[paragraph:start]) or _is_in_quotation(text[start:end])
        leans = not stands_alone(text[start:end]) or _UNNAMED_SPEAKER.search(text, start, end)
        if not is_cut and (start == 0 or not leans):
            yield sentence


def _is_in_quotation(words: str) -> bool:
    """At their end."""
    return words.rfind("“") > words.rfind("”") or words.count('"') % 2 == 1
