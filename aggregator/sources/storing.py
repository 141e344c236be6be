"""Stores what a poll found: new items become articles, and edited ones go through the pipeline again."""

from collections import Counter
from dataclasses import replace
from datetime import datetime

from django.db import transaction

from aggregator.batches import batched
from aggregator.models import Article, Body, Listing, Source, Stage, Tombstone
from aggregator.pipeline import intake
from aggregator.sources import identity
from aggregator.sources.addresses import digest, is_home_page, site_of, url_key
from aggregator.sources.identity import Keys
from aggregator.sources.items import Item

BATCH = 500


def store_items(source: Source, items: list[Item], fetched_at: datetime) -> int:
    """Returns how many were new to the source."""
    items = identity.distinct(items)
    keys = [identity.keys_of(item) for item in items]
    pages = Counter(url_key(item.article.url) for item in items)
    # An address that several items share is not the page of any one of them.
    own_page = [bool(url := item.article.url) and pages[url_key(url)] == 1 and not is_home_page(url) for item in items]
    trust_revision = len({key.revision_key for key in keys}) > 1 or len(keys) == 1  # else it is the time of the request
    with transaction.atomic():
        intake.lock_intake()
        listings = _earlier_listings(source, keys)
        before = {listing: Keys(*(getattr(listing, name) for name in Keys._fields)) for listing in listings}
        pairs = identity.pair(keys, before)
        for position, listing in pairs.items():
            if listing.article_id and identity.is_edited(
                before[listing], keys[position], trust_revision=trust_revision
            ):
                _edit(listing.article_id, items[position], before[listing], own_page[position], fetched_at)
            if before[listing][:4] != keys[position][:4] or (trust_revision and before[listing] != keys[position]):
                Listing.objects.filter(pk=listing.pk).update(**keys[position]._asdict())
        new = [position for position in range(len(items)) if position not in pairs]
        for batch in batched(new, BATCH):
            _add(source, [(items[p], keys[p], own_page[p]) for p in batch], fetched_at)
    return len(new)


def _earlier_listings(source: Source, keys: list[Keys]) -> set[Listing]:
    listings: set[Listing] = set()
    for batch in batched(keys, BATCH):
        for name in ("guid_key", "link_key"):
            values = {getattr(key, name) for key in batch} - {""}
            listings.update(Listing.objects.filter(source=source, **{f"{name}__in": values}))
    if any(not key.link_key for key in keys):
        listings.update(Listing.objects.filter(source=source, link_key=""))
    return listings


def _add(source: Source, entries: list[tuple[Item, Keys, bool]], now: datetime) -> None:
    addresses = {url_key(item.article.url) for item, _, _ in entries} - {""}
    deleted = set(Tombstone.objects.filter(url_key__in=addresses).values_list("url_key", flat=True))
    elsewhere = Article.objects.filter(url_key__in=addresses).exclude(listings__source=source).order_by("-pk")
    by_page: dict[tuple[str, str | None], Article] = {}
    for article in elsewhere.only("url_key", "title"):
        by_page[article.url_key, None] = by_page[article.url_key, article.title] = article

    # If the source was removed and added again, its items with no page are still here under the same ids.
    ids = [digest(keys.link_key if own_page else (source.url, *keys[:5]))[:16] for _, keys, own_page in entries]
    by_id = Article.objects.only("public_id").in_bulk(ids, field_name="public_id")

    listings, fresh = [], []
    for (item, keys, own_page), public_id in zip(entries, ids, strict=True):
        address = url_key(item.article.url)
        found = by_page.get((address, item.article.title)) or (
            by_page.get((address, None)) if own_page else by_id.get(public_id)
        )
        if found is None and not (own_page and address in deleted):
            found = _new_article(item, public_id, own_page, now)
            fresh.append((found, item.article))
        listings.append(Listing(source=source, article=found, **keys._asdict()))
    _make_ids_unique([article for article, _ in fresh])
    intake.save_new(fresh)
    Listing.objects.bulk_create(listings)


def _new_article(item: Item, public_id: str, own_page: bool, now: datetime) -> Article:
    published = min(item.article.published, now) if item.article.published else None if own_page else now
    article = intake.new_article(replace(item.article, id=public_id, published=published), now)
    if own_page:
        article.stage, article.fetch_at, article.site = Stage.STORED, now, site_of(article.url)
        article.is_summary = True
    return article


def _make_ids_unique(articles: list[Article]) -> None:
    """A page that its feed has given to one article after another, or an import, may have taken an id."""
    while taken := set(Article.objects.filter(public_id__in=[a.public_id for a in articles]).values_list("public_id")):
        for article in articles:
            if (article.public_id,) in taken:
                article.public_id = digest(article.public_id, article.title)[:16]


def _edit(article_id: int, item: Item, before: Keys, own_page: bool, now: datetime) -> None:
    article, new = Article.objects.get(pk=article_id), item.article
    changes: dict[str, object] = {"title": new.title or article.title, "feed_categories": list(new.sections)}
    if new.url and identity.keys_of(item).link_key != before.link_key:
        changes |= {"url": new.url, "url_key": url_key(new.url)}
    scraped = article.scraped_at is not None or article.is_imported
    if new.text and not scraped:
        Body.objects.filter(pk=article_id).update(text=new.text)
        changes["excerpt"] = intake.excerpt(new.text)
    if own_page and not article.is_imported:
        changes |= {"stage": Stage.STORED, "fetch_at": now, "fetch_tries": 0, "site": site_of(new.url)}
    Article.objects.filter(pk=article_id).update(**intake.waiting(Stage.SCRAPED, now) | changes)
