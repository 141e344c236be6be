"""An article's pictures, players, embeds and attached files."""

import mimetypes
import re
from dataclasses import dataclass
from html import unescape
from itertools import islice

from lxml.html import HtmlElement

from labeling.documents.cleaning import clean_line, web_address

WIDEST_PICTURE = 1600  # pixels: enough for a column of text on a dense screen
MOST_ENCLOSURES = 20

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-orig-src", "data-hi-res-src", "data-url")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<!,)\s+(\d{1,5})(?:\.\d+)?([wx]))?")  # an address may have commas in it
_PLACEHOLDER = re.compile(r"(placeholder|spacer|blank|transparent|lazy[-_]?load|1x1|loading)[^/]{0,20}\.(gif|png|svg)")
_COUNTER = re.compile(
    r"/(pixel|beacon|track(ing)?|count(er)?|open|b|p|tr)(\.gif|\.php|/)?\?|/(pixel|beacon|tracker)\.(gif|png)|/_/stat\?"
    r"|//(pixel|stats?|analytics|counter|ads?)\.|/~(r|ff)/|doubleclick\.net|\.vgwort\.de|googletagmanager\.|/adserver"
)
_EMOJI = re.compile("[\u00a9\u00ae\u200d-\u2bff\u3030\ufe0f\U0001f000-\U0001faff\U000e0020-\U000e007f]+")
_TINY_STYLE = re.compile(r"(?<![-\w])(width|height)\s*:\s*[012](px)?\s*(;|!|$)")
_YOUTUBE = re.compile(
    r"https?://(?:(?:www\.|m\.)?youtube(?:-nocookie)?\.com/(?:embed/|v/|shorts/|watch\?v=)|youtu\.be/)"
)
_VIMEO = re.compile(r"https?://player\.vimeo\.com/video/(\d+)")


@dataclass(frozen=True, slots=True)
class Enclosure:
    """A file that comes with an article, such as a podcast's episode."""

    url: str
    type: str = ""  # such as "audio/mpeg"
    length: int | None = None  # bytes
    duration: int | None = None  # seconds


def read_enclosure(url: object, kind: object, length: object, duration: object, base: str = "") -> Enclosure | None:
    """None without a web address. A duration is in seconds, or like "1:02:30"."""
    if not (address := web_address(url, base)):
        return None
    named = re.match(r"\s*([\w.+-]{1,40}/[\w.+-]{1,60})", str(kind), re.ASCII)
    size = re.fullmatch(r"\s*(\d{1,15})(\.0)?\s*", str(length))
    clock = re.fullmatch(r"\s*(\d{1,7}(:\d\d?){0,2})(\.\d+)?\s*", str(duration))
    seconds = 0
    for part in clock[1].split(":") if clock else []:
        seconds = seconds * 60 + int(part)
    guessed = mimetypes.types_map.get("." + address.partition("?")[0].rpartition(".")[2].lower(), "")
    return Enclosure(address, named[1].lower() if named else guessed, (size and int(size[1])) or None, seconds or None)


def distinct_enclosures(found: list[Enclosure | None]) -> tuple[Enclosure, ...]:
    by_address: dict[str, Enclosure] = {}
    for enclosure in filter(None, found):
        by_address.setdefault(enclosure.url, enclosure)
    return tuple(by_address.values())[:MOST_ENCLOSURES]


def first_picture(body_html: str) -> str:
    """The address of the first picture in sanitised HTML that is more than an icon."""
    for picture in re.findall(r"<img [^>]+>", body_html):
        if not re.search(r' (width|height)="[1-6]?\d"', picture) and (source := re.search(r' src="([^"]+)"', picture)):
            return unescape(source[1])
    return ""


def mend_media(body: HtmlElement, base: str) -> None:
    """What has no address that is worth loading becomes a <template>, which the sanitiser drops."""
    for fallback in body.iter("noscript"):  # it holds the real picture, beside one that waits for a script
        if fallback.find(".//img") is not None and not fallback.text_content().strip():
            fallback.tag = "span"
    previous = ""
    for picture in list(body.iter("img")):
        if _EMOJI.fullmatch(alt := picture.get("alt", "")):
            _replace(picture, "span", alt)
        elif (address := _picture_address(picture, base)) in ("", previous) or _is_tracker(picture, address):
            picture.tag = "template"
        else:
            picture.set("src", previous := address)
    for source in body.iter("source"):
        if address := web_address(source.get("src") or source.get("data-src"), base):
            source.set("src", address)
        else:
            source.tag = "span"  # the parser may have put its neighbours inside it
    for player in body.iter("audio", "video"):
        player.set("src", web_address(player.get("src") or player.get("data-src"), base))
        player.set("controls", "")
        player.set("poster", web_address(player.get("poster"), base))
        if not player.get("src") and player.find(".//source") is None:
            player.tag = "template"
    for frame in list(body.iter("iframe", "amp-iframe", "embed", "lite-youtube", "amp-youtube")):
        video = frame.get("videoid") or frame.get("data-videoid")
        address = f"https://youtu.be/{video}" if video else _first_address(frame, (*_LAZY, "src"), base)
        if address and not _is_tracker(frame, address):
            _make_embed(frame, address)


def video_player(url: str) -> str:
    """The address of the player for a video's own page, if we know one."""
    site = _YOUTUBE.match(url)
    video = site and re.match(r"(?!videoseries)[\w-]{11}(?![\w-])", url[site.end() :])
    start = re.search(r"[?&](?:start|t)=(\d+)", url)
    return f"https://www.youtube-nocookie.com/embed/{video[0]}{f'?start={start[1]}' if start else ''}" if video else ""


def _make_embed(frame: HtmlElement, address: str) -> None:
    player, page = "https://" + address.partition("://")[2], address
    label = f"Embedded content from {address.split('/')[2].rpartition('@')[2].removeprefix('www.')}"
    if youtube := video_player(address):
        video = youtube.rpartition("/")[2].replace("?start=", "&t=")
        player, page, label = youtube, f"https://www.youtube.com/watch?v={video}", "Video on YouTube"
    elif vimeo := _VIMEO.match(address):
        page, label = f"https://vimeo.com/{vimeo[1]}", "Video on Vimeo"
    title = clean_line(frame.get("title", ""))[:200]
    link = frame.makeelement("a", {"class": "embed", "href": page, "data-embed": player})
    link.text = f"{label}: {title}" if title and "player" not in title.lower() else label
    frame.addprevious(link)


def _replace(element: HtmlElement, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _picture_address(picture: HtmlElement, base: str) -> str:
    frame = next(picture.iterancestors("picture"), None)
    holders = [picture, *([] if frame is None else islice(frame.iter("source"), 5))]
    sets = (_best_of(srcset, base) for holder in holders for srcset in filter(None, map(holder.get, _SETS)))
    return next(filter(None, sets), "") or _first_address(picture, (*_LAZY, "src"), base)


def _best_of(srcset: str, base: str) -> str:
    """The narrowest that is wide enough, or else the widest. Of densities, the lowest."""
    sizes = [(int(size or 1), unit, url.rstrip(",")) for url, size, unit in _CANDIDATE.findall(srcset[:20_000])]
    enough = [candidate for candidate in sizes if candidate[1] != "w" or candidate[0] >= WIDEST_PICTURE * 0.75]
    return _real_address((min(enough) if enough else max(sizes))[2], base) if sizes else ""


def _first_address(element: HtmlElement, names: tuple[str, ...], base: str) -> str:
    return next(filter(None, (_real_address(link, base) for link in filter(None, map(element.get, names)))), "")


def _real_address(link: str, base: str) -> str:
    address = web_address(link, base)
    return "" if "{" in address or _PLACEHOLDER.search(address.lower()) else address


def _is_tracker(element: HtmlElement, address: str) -> bool:
    is_tiny = any(element.get(side, "").removesuffix("px") in ("0", "1", "2") for side in ("width", "height"))
    is_tiny = is_tiny or bool(_TINY_STYLE.search(element.get("style", "")))
    waits = any(name in element.attrib for name in (*_LAZY, *_SETS))  # then the size is its placeholder's
    if is_tiny and waits:
        element.set("width", "")
        element.set("height", "")
    return (is_tiny and not waits) or bool(_COUNTER.search(address))
