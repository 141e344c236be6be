"""Decides which of a feed's items are articles that we already have. No I/O.

Publishers change GUIDs, links, titles and dates, and reuse each of them for different articles, so no one field can
be trusted. Items are paired with what the same feed held before by rules of falling strength. A weak rule pairs two
only if nothing else on either side shares what they share.
"""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from aggregator.addresses import digest, is_home_page, url_key
from aggregator.formats.items import Item
from labeling.articles import GivenArticle

Known = TypeVar("Known", bound=Hashable)


class Keys(NamedTuple):
    """Digests of an item's fields. One that the item lacks is empty."""

    guid_key: str
    link_key: str  # with its fragment; empty for a site's front page, which says nothing of the item
    title_key: str
    text_key: str
    date_key: str
    revision_key: str


class PairingRule(NamedTuple):
    same: tuple[str, ...]
    present: tuple[str, ...] = ()  # of those, the ones that may not be empty


def _rule(same: str, present: str = "") -> PairingRule:
    return PairingRule(*(tuple(f"{name}_key" for name in names.split()) for names in (same, present)))


RULES = (
    _rule("guid link title text date"),
    _rule("guid link title text"),  # a feed that dates everything "now"
    _rule("guid link", "guid link"),
    _rule("link title", "link title"),
    _rule("guid title", "guid title"),
    _rule("link text", "link text"),
    _rule("guid text", "guid text"),
    _rule("guid date", "guid date"),  # a new headline, and with it a new address
    _rule("link date", "link date"),
    _rule("title text date", "text"),  # moved, in a feed whose GUIDs are its links
    _rule("link", "link"),
    _rule("guid link", "guid"),  # items with no link
    _rule("title date", "title date"),
    _rule("link text date", "text date"),
)
ANOTHER_EDITION = timedelta(hours=12)  # a date that moves so far is more than the time of an edit


def keys_of(item: Item) -> Keys:
    article = item.article
    fragment = article.url.partition("#")[2]
    anchor = "" if "=" in fragment else fragment  # "#xtor=RSS-3" is for tracking
    link = "" if not article.url or (is_home_page(article.url) and not anchor) else url_key(article.url) + anchor
    fields = (item.guid, link, article.title, article.text, article.published, item.revised)
    return Keys(*(digest(field) if field else "" for field in fields))


def distinct(items: Sequence[Item]) -> list[tuple[Item, Keys]]:
    """Drops the repeats within one document."""
    kept: dict[tuple[str, ...], tuple[Item, Keys]] = {}
    first_with: dict[tuple[str, ...], Item] = {}
    first_spelling: dict[tuple[str, str], str] = {}
    for item in items:
        keys = keys_of(item)
        content = (keys.title_key, keys.text_key, keys.date_key)
        if all(content) and first_with.setdefault(content, item) is not item:
            continue  # listed under both its old address and its new one
        if keys.link_key and keys.title_key:
            if first_spelling.setdefault((keys.link_key, keys.title_key), item.article.url) != item.article.url:
                continue  # the same headline and link, with other tracking parameters
            kept.setdefault((keys.link_key, keys.title_key, keys.text_key), (item, keys))
        else:
            kept.setdefault(keys[:5], (item, keys))
    return list(kept.values())


def pair(items: Sequence[Keys], known: Mapping[Known, Keys]) -> dict[int, Known]:
    """For each item that is not new, by its position, which of the known ones it is."""
    pairs: dict[int, Known] = {}
    taken: set[Known] = set()
    for rule in RULES:
        ours = {name: _shared(rule, keys) for name, keys in known.items()}
        theirs = [_shared(rule, keys) for keys in items]
        our_counts, their_counts = Counter(ours.values()), Counter(theirs)
        free = {value: name for name, value in ours.items() if value and name not in taken}
        for position, value in enumerate(theirs):
            sure = rule is RULES[0] or our_counts[value] == their_counts[value] == 1
            if sure and value in free and position not in pairs:
                pairs[position] = free.pop(value)
                taken.add(pairs[position])
        if len(pairs) == len(items):
            break
    return pairs


def is_another(before: Keys, after: Keys, stored: GivenArticle | None, item: Item) -> bool:
    """Whether an item that was paired with a known one is a new article, which has taken over its GUID or link.

    `stored` is None if that article was deleted.
    """
    changed = {name for name in ("guid", "link", "title", "text", "date") if _has_changed(before, after, name)}
    if len(changed - {"date"}) < 2:
        return False
    if stored is None:
        return {"title", "date"} <= changed and "link" not in changed
    new = item.article
    if "text" in changed and resembles(new.text, stored.text):
        return False
    if {"link", "title"} <= changed:  # little but the GUID pairs them, and feeds reuse GUIDs
        return not _headlines_agree(stored.title, new.title)
    if {"link", "guid"} <= changed:  # only what it says pairs them
        return "text" in changed
    if "link" in changed or (after.date_key and "date" not in changed):
        return False
    is_later = "date" in changed and is_another_edition(stored.published, new.published)
    is_unrelated = "title" in changed and not share_a_subject(stored.title, new.title)
    if "guid" not in changed and item.guid and url_key(item.guid) != url_key(new.url):  # its publisher says "the same"
        return is_later and is_unrelated
    is_reworded = "title" in changed and stored.title and (stored.title in new.title or new.title in stored.title)
    return is_unrelated or (is_later and not is_reworded)


def _has_changed(before: Keys, after: Keys, field: str) -> bool:
    old, new = getattr(before, f"{field}_key"), getattr(after, f"{field}_key")
    return bool(old and new and old != new)


def is_another_edition(one: datetime | None, other: datetime | None) -> bool:
    return bool(one and other and abs(one - other) >= ANOTHER_EDITION)


def resembles(text: str, other: str, share: float = 0.6) -> bool:
    """Whether that share of a text's runs of three words is in the other."""
    ours, theirs = _runs_of_three(text), _runs_of_three(other)
    return bool(ours) and len(ours & theirs) >= share * len(ours)


def _runs_of_three(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"\w+", text[:100_000].lower())
    return set(zip(words, words[1:], words[2:], strict=False))


def share_a_subject(headline: str, other: str) -> bool:
    ours, theirs = _headline_words(headline), _headline_words(other)
    return len(ours & theirs) >= min(2, len(ours) / 2, len(theirs) / 2)


def _headlines_agree(headline: str, other: str) -> bool:
    ours, theirs = _headline_words(headline), _headline_words(other)
    return len(ours & theirs) >= max(2, min(len(ours), len(theirs)) / 2)


def _headline_words(headline: str) -> set[str]:
    return set(re.findall(r"\w{3,}", headline.lower())) - {"the", "and", "for"}


def is_edited(before: Keys, after: Keys, *, trust_revision: bool) -> bool:
    revised = trust_revision and before.revision_key != after.revision_key
    return revised or any(getattr(before, key) != getattr(after, key) for key in ("link_key", "title_key", "text_key"))


def _shared(rule: PairingRule, keys: Keys) -> tuple[str, ...] | None:
    if not all(getattr(keys, name) for name in rule.present):
        return None
    return tuple(getattr(keys, name) for name in rule.same)
