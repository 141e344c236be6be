"""An article's fields, checked and cleaned."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import urljoin

from labeling.dates import DateError, format_date, read_date

FIELDS = ("id", "title", "text", "html", "url", "published", "publisher", "kicker")
LONGEST_TEXT = 16_000_000  # characters
LONGEST = {"id": 500, "title": 10_000, "url": 8_000, "publisher": 200, "kicker": 1_000, "text": LONGEST_TEXT}

# What a database or an XML feed cannot hold, or a terminal would obey, as it does colour codes.
_UNPRINTABLE = re.compile("\x1b\\[[\\d;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")


class ArticleError(ValueError):
    """Names the field that is wrong, and why."""


@dataclass(frozen=True, slots=True)
class Article:
    id: str | int | None = None
    title: str = ""
    text: str = ""
    url: str = ""
    published: datetime | None = None
    publisher: str = ""
    kicker: str = ""
    image: str = ""
    sections: tuple[str, ...] = ()  # the publisher's own categories

    def as_result(self) -> dict[str, Any]:
        """The article's own fields in a printed result."""
        return {
            "id": self.id,
            "title": self.title or None,
            "text": self.text,
            "url": self.url or None,
            "published": format_date(self.published),
            "publisher": self.publisher or None,
            "kicker": self.kicker or None,
        }


def read_article(fields: Mapping[str, Any]) -> Article:
    """The article in a row of a file or a request. A page in `html` gives its text, and what else is left out."""
    article = Article(
        id=_read_id(fields),
        title=clean_line(_string(fields, "title")),
        text=clean_text(_string(fields, "text")),
        url=clean_line(_string(fields, "url")),
        published=_read_published(fields),
        publisher=clean_line(_string(fields, "publisher")),
        kicker=clean_line(_string(fields, "kicker")),
    )
    if not article.text and (html := _string(fields, "html")).strip():
        from labeling.pages import read_page

        page = read_page(html, article.url)
        if not (page.text or page.title or article.title):
            raise ArticleError("the HTML has no headline and no text in it.")
        return replace(
            article,
            text=page.text,
            title=article.title or page.title,
            published=article.published or page.published,
            publisher=article.publisher or page.publisher,
            image=page.image,
        )
    if not article.title and not article.text:
        raise ArticleError('there is no "title", "text" or "html". An article needs one of them.')
    return article


def clean_text(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)).strip()


def clean_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def web_address(link: object, base: str = "") -> str:
    """The link made absolute, or nothing if it is not to the web (`javascript:`, `data:`)."""
    if not isinstance(link, str) or not (link := clean_line(link)):
        return ""
    try:
        address = urljoin(base or "x:", link) if not re.match("https?://", link) else link
    except ValueError:
        return ""
    return address if len(address) <= LONGEST["url"] and re.match(r"https?://[^/\s]", address, re.IGNORECASE) else ""


def _string(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if value is None or (isinstance(value, float) and math.isnan(value)):  # pandas writes NaN for an empty cell
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float | datetime):
        kind = {list: "a list", dict: "an object", bool: "true or false"}.get(type(value), "something else")
        raise ArticleError(f'"{name}" is {kind}, and should be text.')
    if len(text := str(value)) > (longest := LONGEST.get(name, LONGEST_TEXT)):
        raise ArticleError(f'"{name}" has {len(text):,} characters, and the limit is {longest:,}.')
    return text


def _read_id(fields: Mapping[str, Any]) -> str | int | None:
    text = clean_text(_string(fields, "id"))
    return fields["id"] if isinstance(fields.get("id"), int) else text or None


def _read_published(fields: Mapping[str, Any]) -> datetime | None:
    text = _string(fields, "published").strip()
    if text.lower() in ("", "null", "none", "na", "n/a", "nan", "nat", "-"):
        return None
    try:
        return read_date(text)
    except DateError as error:
        raise ArticleError(f'"published" is "{text[:60]}", {error}') from None
