"""Stores what a poll found: new items become articles, and edited ones go through the pipeline again."""

import secrets
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from django.db.models import Max
from django.utils import timezone

from aggregator.addresses import digest, is_home_page, site_of, url_key
from aggregator.articles import life
from aggregator.articles.exporting import given_article
from aggregator.formats import identity
from aggregator.formats.identity import Keys
from aggregator.formats.items import Item
from aggregator.models import Article, Listing, Source, TextFrom, Tombstone
from aggregator.models.audience import seeing_everything
from aggregator.runtime.batches import batched
from aggregator.runtime.locks import serial_transaction

T = TypeVar("T")

BATCH = 500
PAUSE_SECONDS = 0.1  # between transactions: as long as a writer that waits for SQLite sleeps
ARCHIVE = 300  # more new items than this in one poll are not news
ARCHIVE_PAGES = 50  # of which only the newest are scraped


@dataclass(slots=True)
class PolledItem:
    item: Item
    keys: Keys
    page: str  # the key of its address
    has_page: bool  # an address that several items share, or that is a podcast's file, is not the item's page
    scrape: bool
    is_reused: bool = False  # the feed has given its address to another item before

    def as_new(self, **changes: Any) -> life.NewArticle:
        return life.NewArticle(replace(self.item.article, **changes), self.has_page, self.scrape)


@seeing_everything()
def store_items(source: Source, items: list[Item]) -> int:
    """Returns how many were new to the source. If it is interrupted, the next call does the rest."""
    now, entries = timezone.now(), _entries(source, identity.distinct(items))
    known = _earlier_listings(source, [entry.keys for entry in entries])
    pairs = identity.pair([entry.keys for entry in entries], known)
    new = [entry for position, entry in enumerate(entries) if position not in pairs]
    # If every item was "updated" at one moment, that is only the time of our request.
    trust_revision = len({entry.keys.revision_key for entry in entries}) > 1 or len(entries) == 1
    seen_again = {listing.pk for listing in pairs.values() if listing.seen_on != now.date()}
    changed = [(entries[at], listing) for at, listing in pairs.items() if entries[at].keys != known[listing]]

    def update(batch: list[tuple[PolledItem, Listing]]) -> None:
        for entry, listing in batch:
            if not _update(source, listing, entry, trust_revision):
                new.append(entry)
                seen_again.discard(listing.pk)

    _in_turns(source, changed, update)
    _in_turns(source, sorted(seen_again), lambda ids: Listing.objects.filter(pk__in=ids).update(seen_on=now.date()))

    if len(new) > ARCHIVE:
        for entry in sorted(new, key=lambda e: e.item.article.published or now, reverse=True)[ARCHIVE_PAGES:]:
            entry.scrape = False
    used_links = {keys.link_key for keys in known.values()}
    for entry in new:
        entry.is_reused = entry.keys.link_key in used_links
    _in_turns(source, new, lambda batch: _add(source, batch, now))
    return len(new)


def note_unchanged(source: Source) -> None:
    """The feed still lists what it last did."""
    today = timezone.now().date()
    if source.last_success_at and source.last_success_at.date() != today:
        source.listings.filter(seen_on=source.listings.aggregate(day=Max("seen_on"))["day"]).update(seen_on=today)


def read_again(source: Source) -> None:
    """Makes the next poll take each item as edited."""
    source.listings.update(revision_key="", text_key=digest("to be read again"))
    Source.objects.filter(pk=source.pk).update(etag="", last_modified="", content_key="", next_poll_at=timezone.now())


def _in_turns(source: Source, things: list[T], handle: Callable[[list[T]], object]) -> None:
    """Each batch gets a transaction of its own, so that other writers get their turn."""
    for number, batch in enumerate(batched(things, BATCH)):
        time.sleep(PAUSE_SECONDS if number else 0)
        with serial_transaction("intake"):
            current = Source.objects.select_for_update().filter(pk=source.pk).first()
            if current is None:
                return  # removed meanwhile
            source.is_private = current.is_private
            handle(batch)


def _entries(source: Source, items: list[tuple[Item, Keys]]) -> list[PolledItem]:
    pages = [url_key(item.article.url) for item, _ in items]
    uses = Counter(pages)
    entries = []
    for (item, keys), page in zip(items, pages, strict=True):
        url = item.article.url
        is_a_file = any(url == enclosure.url for enclosure in item.article.enclosures)
        has_page = bool(page) and uses[page] == 1 and not is_home_page(url) and not is_a_file
        scrape = has_page and source.text_from != TextFrom.FEED
        entries.append(PolledItem(item, keys, page, has_page, scrape))
    return entries


def _earlier_listings(source: Source, keys: list[Keys]) -> dict[Listing, Keys]:
    """Those that share a GUID or a link with an item or, for an item that shares neither, its headline or text."""

    def sharing(name: str, wanted: list[Keys]) -> list[Listing]:
        batches = batched({getattr(key, name) for key in wanted} - {""}, BATCH)
        return [listing for batch in batches for listing in source.listings.filter(**{f"{name}__in": batch})]

    listings = sharing("guid_key", keys) + sharing("link_key", keys)
    links = {listing.link_key for listing in listings} - {""}
    others = [key for key in keys if key.link_key not in links]
    listings += sharing("title_key", others) + sharing("text_key", [key for key in others if not key.title_key])
    if any(not key.link_key for key in keys):
        listings += source.listings.filter(link_key="")
    return {listing: _keys_of(listing) for listing in listings}


def _keys_of(listing: Listing) -> Keys:
    return Keys(*(getattr(listing, name) for name in Keys._fields))


def _update(source: Source, listing: Listing, entry: PolledItem, trust_revision: bool) -> bool:
    """False if the item is not the listing's after all."""
    before, after = _keys_of(listing), entry.keys
    edited = identity.is_edited(before, after, trust_revision=trust_revision)
    if edited:
        article = Article.objects.filter(listings=listing).select_related("body", "publisher").first()
        if identity.is_another(before, after, given_article(article) if article else None, entry.item):
            if article and before.link_key == after.link_key and _may_change(source, article):
                life.lose_page(article)
            return False
        if article and _may_change(source, article):
            life.revise(article, entry.as_new(), source.text_from, moved=after.link_key != before.link_key)
    if edited or before.guid_key != after.guid_key:
        Listing.objects.filter(pk=listing.pk).update(**after._asdict())
    return True


def _may_change(source: Source, article: Article) -> bool:
    """Any reader may add a feed of their own making, which must not rewrite an article that it only links to."""
    return source.is_trusted or not (article.is_imported or article.listings.exclude(source=source).exists())


def _add(source: Source, entries: list[PolledItem], now: datetime) -> None:
    pages = {entry.page for entry in entries} - {""}
    deleted = set(Tombstone.objects.filter(url_key__in=pages).values_list("url_key", flat=True))
    elsewhere = _stored_elsewhere(source, entries)
    # If the source was removed and added again, its items with no page are still here under the same ids.
    ids = [digest(e.keys.link_key if e.has_page else (source.url, *e.keys[:5]))[:16] for e in entries]
    by_id = Article.objects.only("public_id", "audience").in_bulk(ids, field_name="public_id")

    listings: list[Listing] = []
    fresh = {}
    for entry, public_id, found in zip(entries, ids, elsewhere, strict=True):
        if found is None and not entry.has_page and public_id in by_id and by_id[public_id].audience == source.audience:
            found = by_id[public_id]
        stays_deleted = entry.has_page and entry.page in deleted and not entry.is_reused
        if found is None and not stays_deleted:
            # A feed may give one page to one article after another, and then the page's id is taken.
            fresh[len(listings)] = _new_article(entry, secrets.token_hex(8) if public_id in by_id else public_id, now)
        listings.append(Listing(source=source, article=found, seen_on=now.date(), **entry.keys._asdict()))
    origin = {"text_from": source.text_from, "audience": source.audience}
    for position, article in zip(fresh, life.store(list(fresh.values()), **origin), strict=True):
        listings[position].article = article
    Listing.objects.bulk_create(listings)


def _stored_elsewhere(source: Source, entries: list[PolledItem]) -> list[Article | None]:
    """For each entry, the article that another source or a file has brought already.

    A private feed may say more than a public one, so the two share no article.
    """
    others = (
        Article.objects.filter(audience=source.audience).exclude(listings__source=source).select_related("publisher")
    )
    others = others.filter(life.IS_VOUCHED_FOR) if source.is_trusted else others
    at_address: dict[str, list[Article]] = {}
    for article in others.filter(url_key__in={entry.page for entry in entries} - {""}).order_by("-date"):
        at_address.setdefault(article.url_key, []).append(article)
    guids = {entry.keys.guid_key for entry in entries} - {""}
    same_guid = Listing.objects.filter(guid_key__in=guids, article__audience=source.audience)
    by_guid = {
        (listing.guid_key, listing.title_key, site_of(listing.article.url)): listing.article
        for listing in same_guid.filter(source__is_trusted=True).exclude(source=source).select_related("article")
        if listing.article and listing.title_key and listing.link_key
    }
    return [
        _same_among(at_address.get(entry.page, []), entry)
        or (
            by_guid.get((entry.keys.guid_key, entry.keys.title_key, site_of(entry.item.article.url)))
            if by_guid
            else None
        )
        for entry in entries
    ]


def _same_among(at_address: list[Article], entry: PolledItem) -> Article | None:
    """Another publisher may link to an article late and in its own words. Its own publisher then means a new one."""
    item = entry.item.article

    def is_earlier_edition(article: Article) -> bool:
        has_moved_on = identity.is_another_edition(article.published, item.published)
        return has_moved_on and (
            entry.is_reused or (str(article.publisher) == item.publisher and article.title != item.title)
        )

    current = [article for article in at_address if not is_earlier_edition(article)]
    with_headline = [article for article in current if article.title == item.title]
    return next(iter(with_headline or (current if entry.has_page else [])), None)


def _new_article(entry: PolledItem, public_id: str, now: datetime) -> life.NewArticle:
    given = entry.item.article
    if entry.scrape:  # its page may give what the feed does not
        return entry.as_new(id=public_id, published=given.published and min(given.published, now))
    title = given.title or ("" if given.text or given.body_html else given.url)
    return entry.as_new(id=public_id, published=min(given.published or now, now), title=title)
