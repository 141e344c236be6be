"""Polls one source, and records what came of it."""

import logging
from collections import Counter
from datetime import timedelta
from hashlib import blake2b

from django.db import DatabaseError, transaction
from django.utils import timezone

from aggregator.addresses import site_of, typed_address
from aggregator.articles.listings import note_unchanged, store_items
from aggregator.errors import BackstoryError
from aggregator.fetching import newsapi, politeness, schedule
from aggregator.fetching.fetcher import LARGEST_FEED, FetchError, Reply
from aggregator.fetching.networks import public_only
from aggregator.fetching.politeness import SiteClosedError
from aggregator.formats.feeds import read_feed
from aggregator.formats.items import Feed, NotAFeedError
from aggregator.models import FormerAddress, Source
from aggregator.runtime.locks import serial_transaction

ACCEPT = "application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
RETRY_AFTER_CRASH = timedelta(minutes=2)
LATEST_ARTICLES, FEWEST_ARTICLES, USUAL_SHARE = 50, 5, 0.8  # that tell a source's usual language

logger = logging.getLogger(__name__)


def poll(source: Source) -> None:
    """A failure is kept on the source, not raised."""
    _update(source, next_poll_at=timezone.now() + RETRY_AFTER_CRASH)
    try:
        if source.kind == Source.Kind.NEWSAPI:
            _poll_news_api(source)
        else:
            with public_only(not source.is_trusted):
                _poll_feed(source)
    except BackstoryError as error:
        _record_failure(source, error)
    except DatabaseError:
        raise
    except Exception as error:
        logger.exception("Polling %s failed", source.address)
        _record_failure(source, BackstoryError(f"Backstory failed to read it ({type(error).__name__}). See the log."))


def request_feed(url: str, credentials: str, headers: dict[str, str] | None = None) -> Reply:
    return politeness.get(
        url, limit=LARGEST_FEED, headers={"Accept": ACCEPT} | (headers or {}), credentials=credentials
    )


def feed_in(reply: Reply) -> Feed:
    return read_feed(reply.checked().body, reply.url, reply.headers.get("content-type", ""))


def record(source: Source, feed: Feed | None, reply: Reply | None) -> None:
    """Stores a successful poll. There is no feed if it had not changed, and no reply from News API."""
    if feed and (usual := _usual_language(source)) != source.usual_language:
        _update(source, usual_language=usual)
    new_items = store_items(source, feed.items) if feed else 0
    now = timezone.now()
    with transaction.atomic():
        if feed:
            title, site_url = source.title or feed.title, feed.site_url or source.site_url
            _update(source, title=title, site_url=site_url, ttl=feed.ttl)
        else:
            note_unchanged(source)
        if feed and feed.cut_short:
            _update(source, etag="", last_modified="", content_key="")
            _record_failure(source, BackstoryError("The feed broke off. The items before the break were read."))
            return
        if reply and reply.status != 304:
            etag, last_modified = (reply.headers.get(name, "") for name in ("etag", "last-modified"))
            _update(source, etag=etag, last_modified=last_modified, content_key=_content_key(reply))
        interval = schedule.adapted(source.interval, new_items)
        asked = schedule.max_age(reply.headers) if reply else newsapi.shortest_interval()
        retry_after = (reply and reply.retry_after) or timedelta()
        next_poll_at = now + schedule.wait_after_success(interval, source.ttl, asked, retry_after)
        times = {"last_polled_at": now, "last_success_at": now, "first_success_at": source.first_success_at or now}
        _update(source, **times, interval=interval, next_poll_at=next_poll_at, failures=0, error="")
    if reply and reply.moved_to:
        _move(source, reply.moved_to)


def _usual_language(source: Source) -> str:
    """Empty if it is new, or mixes languages."""
    latest = source.listings.filter(article__isnull=False).order_by("-article_id")[:LATEST_ARTICLES]
    counts = Counter(filter(None, latest.values_list("article__language", flat=True)))
    enough = max(FEWEST_ARTICLES, USUAL_SHARE * counts.total())
    return next((language for language, count in counts.items() if count >= enough), "")


def _content_key(reply: Reply) -> str:
    return blake2b(reply.body, digest_size=16).hexdigest()


def _poll_feed(source: Source) -> None:
    validators = {"If-None-Match": source.etag, "If-Modified-Since": source.last_modified}
    reply = request_feed(source.url, source.credentials, {name: value for name, value in validators.items() if value})
    is_unchanged = reply.status == 304 or _content_key(reply.checked()) == source.content_key
    try:
        record(source, None if is_unchanged else feed_in(reply), reply)
    except NotAFeedError as error:
        if reply.url == source.url:
            raise
        raise NotAFeedError("It redirects to a page that is not a feed.") from error


def _poll_news_api(source: Source) -> None:
    """What came before a failure is kept. The failure is recorded first, so that the next poll looks past it."""
    items, failure = newsapi.fetch_items(source)
    if failure:
        _record_failure(source, failure)
        store_items(source, items)
    else:
        record(source, Feed(items=items), None)


@serial_transaction("intake")
def _move(source: Source, address: str) -> None:
    """Follows a permanent redirect for good. It is called only once a feed was found at the end of it."""
    try:
        url, _ = typed_address(address)
    except BackstoryError:
        return
    if url == source.url or (source.credentials and url.split("/")[2] != source.url.split("/")[2]):
        return  # its password is for the old host alone
    if not Source.objects.filter(pk=source.pk).exists():
        return
    there = Source.objects.filter(url=url, credentials=source.credentials).first()
    if there and (there.is_private or source.is_private):
        return  # their readers are not to see each other's articles
    FormerAddress.objects.get_or_create(url=source.url, source=source)
    if there:
        _join(source, there)
    else:
        _update(source, url=url, site=site_of(url))


def _join(source: Source, kept: Source) -> None:
    """The two have turned out to be one feed, which is to be polled once."""
    source.former_addresses.update(source=kept)
    source.listings.exclude(article__in=kept.listings.exclude(article=None).values("article")).update(source=kept)
    for subscription in source.subscriptions.filter(is_dropped=False):
        joined, _ = kept.subscriptions.get_or_create(user_id=subscription.user_id)
        joined.folders.add(*subscription.folders.all())
        joined.title, joined.is_own = joined.title or subscription.title, joined.is_own or subscription.is_own
        joined.is_dropped, joined.delivered_through = False, None
        joined.save()
    if source.owner == Source.Owner.SITE:
        _update(kept, owner=source.owner, folders=kept.folders or source.folders)
    source.delete()


def _record_failure(source: Source, error: BackstoryError) -> None:
    now = timezone.now()
    reason = error.reason if isinstance(error, FetchError) else str(error)
    if isinstance(error, SiteClosedError):
        _update(source, error=reason, last_polled_at=now, next_poll_at=error.until)
    else:
        next_poll_at = now + schedule.wait_after_failure(source.failures + 1)
        _update(source, error=reason, last_polled_at=now, next_poll_at=next_poll_at, failures=source.failures + 1)


def _update(source: Source, **fields: object) -> None:
    """Unlike `save`, this cannot bring back a source that was removed meanwhile."""
    Source.objects.filter(pk=source.pk).update(**fields)
    vars(source).update(fields)
