"""Filters and tags of the site's templates."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import slugify
from django.utils.timesince import timeuntil

from aggregator.models import Interest

register = template.Library()

SENTENCE_END = re.compile(r".*[a-z0-9)]{3}[.?!][”’\"]?")  # not "Mr.", "Mrs." or "U.S."


def _has_time_of_day(moment: datetime) -> bool:
    """A date that came without one is stored as midnight UTC, and is the same day in every zone."""
    return moment.astimezone(UTC).time() != time.min


def _local(moment: datetime) -> datetime:
    return timezone.localtime(moment, None if _has_time_of_day(moment) else UTC)


def _time_element(moment: datetime, words: str) -> SafeString:
    return format_html('<time datetime="{}">{}</time>', _local(moment).isoformat(), words)


@register.filter
def day(moment: datetime) -> SafeString:
    return _time_element(moment, format_date(_local(moment), "j M Y"))


@register.filter
def exactly(moment: datetime) -> SafeString:
    return _time_element(moment, format_date(_local(moment), "j M Y, H:i T" if _has_time_of_day(moment) else "j M Y"))


@register.filter
def when(moment: datetime) -> SafeString:
    """Says "3 hours ago" within a day, and otherwise the date."""
    age = timezone.now() - moment
    if not (timedelta() <= age < timedelta(days=1) and _has_time_of_day(moment)):
        return day(moment)
    if hours := age.seconds // 3600:
        return _time_element(moment, f"{hours} hour{'s' if hours > 1 else ''} ago")
    return _time_element(moment, f"{age.seconds // 60} min ago" if age.seconds >= 60 else "just now")


@register.filter
def soon(moment: datetime) -> str:
    return f"in {timeuntil(moment, depth=1)}" if moment - timezone.now() > timedelta(minutes=1) else "in a moment"


@register.filter
def opening(text: str, words: int) -> str:
    """As many whole sentences as fit in about so many words, or else that many words."""
    kept = text.split()[: words * 5 // 4]
    ends = [index for index, word in enumerate(kept, 1) if index > 8 and SENTENCE_END.fullmatch(word)]
    if ends or len(kept) == len(text.split()):
        return " ".join(kept[: ends[-1]] if ends else kept)
    return " ".join(kept[:words]).rstrip(",;:") + "…"


@register.filter
def switch(on: bool) -> SafeString:
    """The attributes of a button that shows a state, and sends the other one."""
    return mark_safe('value="off" aria-pressed="true"' if on else 'value="on" aria-pressed="false"')


@register.filter
def web_address(address: str | None) -> str:
    """A publisher's address if it is safe to link to or load, and otherwise nothing."""
    return address if address and address.lower().startswith(("https://", "http://")) else ""


@register.filter
def category_href(name: str) -> str:
    return reverse("category", args=[slugify(name)])


@register.filter
def percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}"  # a model is never certain


@register.filter
def marked(pieces: list[tuple[str, bool]]) -> SafeString:
    return mark_safe("".join(format_html("<mark>{}</mark>" if hit else "{}", piece) for piece, hit in pieces))


@register.simple_tag(takes_context=True)
def current(context: template.Context, href: str) -> str:
    return mark_safe(' aria-current="page"') if context["request"].path == href else ""


@register.inclusion_tag("parts/follow.html", takes_context=True)
def follow_buttons(context: template.Context, kind: str, key: str, name: str, named: bool = False) -> dict[str, Any]:
    """Follow and Mute for a "category" (by name), a "topic" (a tag's or entity's key) or a "publisher" (by slug)."""
    user = context["request"].user
    interest = Interest.objects.filter(user=user, kind=kind, key=key).first() if user.is_authenticated else None
    return {"subject": f"{kind}:{key}", "name": name, "named": named, "stance": interest.stance if interest else ""}
