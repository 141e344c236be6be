"""One key for every spelling of a name or phrase, so that one thing has one tag across a site."""

import gzip
import json
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from labeling.learned.model_files import LEXICON, SHIPPED

NAME_MARK = " (name)"

_IGNORED = re.compile(r"['’]s\b|[.'’\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+[+#]*|&")


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Word lists computed from WordNet, a list of countries and news text. Their keys are folded."""

    singulars: dict[str, str]  # "tariffs": "tariff"
    plurals: dict[str, str]  # the last word, for what is nearly always plural: "human right": "rights"
    nouns: dict[str, str]  # "elected": "election", "agricultural": "agriculture"
    noun_kinds: dict[str, int]  # WordNet's broad class of a noun's commonest sense
    names: dict[str, str]  # the usual name: "usa": "United States", "nato": "Nato"
    surnames: dict[str, str]  # where nearly all news means one person by it: "trump": "Donald Trump"
    demonyms: dict[str, str]  # "italian": "Italy"
    american: dict[str, str]  # "colour": "color"
    countries: frozenset[str]
    national_nouns: frozenset[str]  # what any country has: "president", "police", but not "delight"
    homonyms: frozenset[str]  # a name when capitalised, else another thing: "apple", "turkey"

    @classmethod
    def load(cls, path: Path) -> "Lexicon":
        fields = json.loads(gzip.decompress(path.read_bytes()))
        return cls(**{name: frozenset(v) if isinstance(v, list) else v for name, v in fields.items()})  # type: ignore[arg-type]

    def stem(self, folded: str) -> str:
        """A folded name or phrase with each word in the singular."""
        if folded.isalnum():
            return self.singulars.get(folded, folded)
        return " ".join([self.singulars.get(word, word) for word in folded.split()])


@cache
def lexicon() -> Lexicon:
    """Always the shipped one: keys must not change when a site trains models of its own."""
    return Lexicon.load(SHIPPED / LEXICON)


@lru_cache(50_000)
def fold(text: str) -> str:
    """Lower-case words with no accents, possessive or punctuation: "U.S." and "US's" give "us"."""
    if text.isascii() and text.isalnum():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(_WORD.findall(bare)).replace("&", "and")


@lru_cache(20_000)
def key_of(name: str) -> str:
    """What every spelling of a tag or name shares. Empty when there is no letter or digit in it."""
    known = lexicon()
    name = name.strip()
    folded = fold(name).removeprefix("the ")
    if folded in known.names and not (name.islower() and folded in known.homonyms):
        name = known.names[folded]
        folded = fold(name).removeprefix("the ")
    if folded in known.homonyms and not name.islower():
        return folded + NAME_MARK
    return known.stem(folded)


def qualified(key: str, qualifier: str) -> str:
    """The key of one of several things that share a name: "georgia (us state)"."""
    return f"{unqualified(key)} ({qualifier})" if qualifier else key


def unqualified(key: str) -> str:
    return key.partition(" (")[0]
