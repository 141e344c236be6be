"""Filters and tags of the site's templates."""

import re
from datetime import datetime, timedelta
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

SENTENCE_END = re.compile(r".*[a-z0-9)]{4}[.?!][”’\"]?")  # four characters, so not "Mr." or "U.S."


@register.filter
def when(moment: datetime | None) -> str:
    """A <time> that says "3 hours ago" within a day, and otherwise the date."""
    if moment is None:
        return ""
    local, age = timezone.localtime(moment), timezone.now() - moment
    if not timedelta() <= age < timedelta(days=1):
        words = format_date(local, "j M" if local.year == timezone.localdate().year else "j M Y")
    elif hours := age.seconds // 3600:
        words = f"{hours} hour{'s' if hours > 1 else ''} ago"
    else:
        words = f"{age.seconds // 60} min ago" if age.seconds >= 60 else "just now"
    exactly = format_date(local, "j F Y, H:i T")
    return format_html('<time datetime="{}" title="{}">{}</time>', local.isoformat(), exactly, words)


@register.filter
def soon(moment: datetime) -> str:
    return f"in {timeuntil(moment, depth=1)}" if moment - timezone.now() > timedelta(minutes=1) else "in a moment"


@register.filter
def opening(text: str, words: int | str) -> str:
    """As many whole sentences as fit in about so many words, or else that many words."""
    kept = text.split()[: int(words or 45) * 5 // 4]
    ends = [index for index, word in enumerate(kept, 1) if index > 8 and SENTENCE_END.fullmatch(word)]
    if ends or len(kept) == len(text.split()):
        return " ".join(kept[: ends[-1]] if ends else kept)
    return " ".join(kept[: int(words or 45)]).rstrip(",;:") + "…"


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
