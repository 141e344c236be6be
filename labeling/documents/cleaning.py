"""Makes text and addresses from outside fit to store and print."""

import re
from urllib.parse import urljoin

LONGEST_ADDRESS = 8_000
LONGEST_TEXT = 16_000_000  # characters
LONGEST = {"id": 500, "title": 10_000, "url": LONGEST_ADDRESS, "publisher": 200, "kicker": 1_000, "text": LONGEST_TEXT}
LONGEST_AUTHOR = 200

# What a database or an XML feed cannot hold, or a terminal would obey, as it does colour codes.
# Each pattern opens with one class of characters, which is searched for several times as fast as alternatives are.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]((?<=\x1b)\\[[\\d;]{0,20}m)?")
_LINE_END = re.compile("[\r\x0b\x0c\x85\u2028\u2029]((?<=\r)\n)?")


def clean_text(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_END.sub("\n", text)).strip()


def clean_line(text: str) -> str:
    if text.isprintable() and "  " not in text:  # as nearly every line is
        return text.strip()
    return " ".join(clean_text(text).split())


def web_address(link: object, base: str = "") -> str:
    """The link made absolute, or nothing if it is not to the web (`javascript:`, `data:`)."""
    if not isinstance(link, str) or not (link := clean_line(link)):
        return ""
    try:
        address = (
            urljoin(base or ("https:" if link.startswith("//") else "x:"), link)
            if not re.match("https?://", link)
            else link
        )
    except ValueError:
        return ""
    return address if len(address) <= LONGEST_ADDRESS and re.match(r"https?://[^/\s]", address, re.IGNORECASE) else ""


def read_author(value: object) -> str:
    """A name, an object with a "name", or a list of either. An address is not a name."""
    people = [
        one.get("name") if isinstance(one, dict) else one for one in (value if isinstance(value, list) else [value])
    ]
    names = [clean_line(name[:1000]) for name in people if isinstance(name, str) and "://" not in name]
    return ", ".join(dict.fromkeys(filter(None, names)))[:LONGEST_AUTHOR].strip()
