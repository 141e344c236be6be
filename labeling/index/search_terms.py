"""The terms under which a text is searched, in its own language."""

from collections.abc import Container, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex
import tantivy
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from labeling.text.language import LANGUAGE_NAMES
from labeling.text.term_ids import STEMS, STOP_WORDS, encodable
from labeling.text.words import UNSPACED, stem, stem_spans

ENGLISH = "en"
# Snowball's short lists, which tantivy has. Those that tags use would also drop words such as "government".
_WITH_STOP_WORDS = frozenset("da de es fi fr hu it nl no pt ru sv".split())

_UNSPACED = regex.compile(rf"(?V1)[[{UNSPACED}]--\p{{P}}]")
_CHARACTER = regex.compile(r"\X")


class SearchTerm(NamedTuple):
    text: str
    place: int  # terms that follow each other in a phrase have places that do
    start: int
    end: int


def terms_in(text: str, language: str, only: Container[str] | None = None) -> list[SearchTerm]:
    """In order. Where a place has several terms, the first is the one that a query asks for.

    A script without spaces has a place for each character, which holds it paired with the next, and alone. So any run
    of characters is found as a phrase.
    """
    text = encodable(text)
    if _is_plain_english(text, language):
        tokens = STEMS.pre_tokenize(text).tokens
        wanted = [(at, one) for at, one in enumerate(tokens) if only is None or one.text in only]
        return [SearchTerm(one.text, at, one.char_offset_from, one.char_offset_to) for at, one in wanted]
    places = enumerate(_places(text, language))
    found = (SearchTerm(term, at, start, end) for at, terms in places for term, start, end in terms)
    return [term for term in found if only is None or term.text in only]


def phrase_of(words: str, language: str) -> tuple[str, ...]:
    """The terms that a text must have in a row to hold these words."""
    asked: dict[int, SearchTerm] = {}
    for term in terms_in(words, language):
        asked.setdefault(term.place, term)
    terms = list(asked.values())
    if len(terms) > 1 and terms[-1].end == terms[-2].end and _UNSPACED.match(terms[-1].text):
        terms.pop()  # the pair before it holds this last character
    return tuple(term.text for term in terms)


def add_words(document: tantivy.Document, field: str, text: str, language: str) -> None:
    text = encodable(text)
    if _is_plain_english(text, language):
        document.add_text(field, text)  # the field's own tokenizer is many times faster
    else:
        # The index keeps no offsets, and tantivy would work each one out in bytes.
        tokens = [tantivy.Token(term.text, term.place, 0, 0) for term in terms_in(text, language)]
        document.add_pre_tokenized_text(field, tantivy.PreTokenizedString("", tokens))


def is_stop_word(word: str, language: str) -> bool:
    if language == ENGLISH:
        return word.lower() in STOP_WORDS
    return language in _WITH_STOP_WORDS and not _without_stop_words(language).analyze(word.lower())


@cache
def _without_stop_words(language: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(LANGUAGE_NAMES[language].lower())).build()


def _is_plain_english(text: str, language: str) -> bool:
    return language == ENGLISH and (text.isascii() or not _UNSPACED.search(text))


def _places(text: str, language: str) -> Iterator[list[tuple[str, int, int]]]:
    for (term, start, end), (_, next_start, _) in pairwise([*stem_spans(text, language), ("", len(text), 0)]):
        word = text[start:end]
        if not _UNSPACED.match(word):
            yield from ([(one, start, end) for one in stems] for stems in _stems_of(word, term, language))
            continue
        first, *second = _CHARACTER.findall(word)
        middle = start + len(first)
        yield [(term, start, end), (stem(first, None), start, middle)] if second else [(stem(first, None), start, end)]
        if second and next_start >= end:  # the last of its run
            yield [(stem(second[0], None), middle, end)]


def _stems_of(word: str, its_stem: str, language: str) -> list[list[str]]:
    """A word that is typed without its accents may be stemmed differently, so it has that stem too."""
    if language == ENGLISH:
        return [[one] for one in STEMS.analyze(word)]
    bare = word if word.isascii() else stem(word, None)
    return [list(dict.fromkeys([its_stem, stem(bare, language)] if bare.isascii() else [its_stem]))]
