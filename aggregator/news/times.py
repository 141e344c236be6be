"""Dates and times as a reader sees them, in their own zone."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from html import escape
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.http import HttpRequest
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timeuntil


def zone_named(name: str) -> ZoneInfo | None:
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def zone_of(request: HttpRequest) -> ZoneInfo | None:
    """The zone that the reader chose, or else their browser's."""
    reader = getattr(request.user, "reader", None)
    return zone_named((reader and reader.time_zone) or request.COOKIES.get("backstory_zone", ""))


def _has_time_of_day(moment: datetime) -> bool:
    """A date that came without one is stored as midnight UTC, and is the same day in every zone."""
    return moment.astimezone(UTC).time() != time.min


def local(moment: datetime) -> datetime:
    return timezone.localtime(moment, None if _has_time_of_day(moment) else UTC)


def _time_element(moment: datetime, words: str) -> SafeString:
    return mark_safe(f'<time datetime="{local(moment).isoformat()}">{escape(words)}</time>')


def day(moment: datetime) -> SafeString:
    there = local(moment)
    return _time_element(moment, f"{there.day} {there:%b} {there.year}")


def day_and_month(moment: datetime) -> SafeString:
    """Where the year is plain from the rest of the page."""
    return _time_element(moment, f"{local(moment).day} {local(moment):%b}")


def weekday_and_date(moment: datetime) -> SafeString:
    """Above words that may say "on Monday"."""
    return _time_element(moment, f"{local(moment):%A} {local(moment).day} {local(moment):%B %Y}")


def exactly(moment: datetime) -> SafeString:
    return _time_element(moment, format_date(local(moment), "j M Y, H:i T" if _has_time_of_day(moment) else "j M Y"))


def when(moment: datetime) -> SafeString:
    """Says "3 hours ago" within a day, and otherwise the date."""
    age = timezone.now() - moment
    if not (timedelta() <= age < timedelta(days=1) and _has_time_of_day(moment)):
        return day(moment)
    if hours := age.seconds // 3600:
        return _time_element(moment, f"{hours} hour{'s' if hours > 1 else ''} ago")
    return _time_element(moment, f"{age.seconds // 60} min ago" if age.seconds >= 60 else "just now")


def soon(moment: datetime) -> str:
    return f"in {timeuntil(moment, depth=1)}" if moment - timezone.now() > timedelta(minutes=1) else "in a moment"
