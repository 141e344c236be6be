"""Reads dates as people, spreadsheets and publishers write them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# Hours from UTC. Where two zones share a name, the one that more English-language publishers mean.
_ZONES = {
    **{"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2},
    **{"EET": 2, "EEST": 3, "MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "IDT": 3, "GST": 4, "PKT": 5},
    **{"IST": 5.5, "NPT": 5.75, "ICT": 7, "WIB": 7, "HKT": 8, "SGT": 8, "MYT": 8, "PHT": 8, "JST": 9, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3, "ART": -3},
    **{"NST": -3.5, "NDT": -2.5, "AST": -4, "ADT": -3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7},
    **{"MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10},
}
_REGIONS = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}
_NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_NAMED_OFFSET = re.compile(r"\b(?:GMT|UTC?) ?(?=[+-]\d)")  # dateutil reads "GMT+8" as POSIX does: eight hours west
_WEEKDAY = re.compile(r"^[^\W\d]+\.?, *(?=\d\d? [^\W\d])")  # in any language: "mar, 15 nov" is not in March
_CITY = re.compile(r" ?[\[(]?\b([A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2})[\])]?$")  # "America/Los_Angeles"
_AS_IN_RSS = re.compile(r"([A-Z][a-z]{2}, )?\d\d? [A-Z][a-z]{2} [12]\d{3} \d\d:\d\d:\d\d ([+-]\d{4}|GMT)")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
_LONGEST = 100


class DateError(ValueError):
    """Its message completes the sentence 'The date is "...", '."""


def read_date(text: str) -> datetime:
    """The instant in UTC, which is also assumed when no zone is given. Never guesses between day and month."""
    text = " ".join(text.split())
    try:
        moment = _parse(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        if moment.year < 1000:
            raise ValueError
    except DateError:
        raise
    except (ValueError, ArithmeticError):
        raise DateError("which is not a date. Use the form 2026-02-28.") from None
    return moment.replace(microsecond=0)


def date_or_none(text: object) -> datetime | None:
    try:
        return read_date(text) if isinstance(text, str) else None
    except DateError:
        return None


def format_date(moment: datetime | None) -> str | None:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if moment else None


def _parse(text: str) -> datetime:
    if seconds := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC)
    with suppress(ValueError):
        return parsedate_to_datetime(text) if _AS_IN_RSS.fullmatch(text) else datetime.fromisoformat(text)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        raise DateError("which looks like a spreadsheet's day number. Format the column as 2026-02-28.")
    if len(text) > _LONGEST or re.fullmatch(r"\d{0,7}", text):
        raise ValueError
    if city := _CITY.search(text):
        moment = _parse(text[: city.start()])
        try:
            return moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(city[1]))
        except (ZoneInfoNotFoundError, OSError):
            raise DateError(f"whose time zone {city[1]} is not known. Give it as an offset, such as +02:00.") from None

    from dateutil import parser

    numeric = _NUMERIC.search(text) if not re.search(r"\d{4}[/.-]\d\d?[/.-]", text) else None
    day_first = bool(numeric and numeric[2] == ".")
    text = _WEEKDAY.sub("", text)
    text = _NAMED_OFFSET.sub("", re.sub(r" ?\([A-Za-z ]+\)$", "", text))
    # Whatever the text leaves out is taken from the default, so two defaults show whether it gave a whole day.
    moment, check = (
        parser.parse(text, default=datetime(n, n, n), dayfirst=day_first, tzinfos=_zone)  # noqa: DTZ001
        for n in (1, 3)
    )
    if moment.date() != check.date():
        raise ValueError
    if numeric and not day_first and moment.day <= 12 and moment.day != moment.month:
        raise DateError("which could have the day or the month first. Use the form 2026-02-28.")
    return moment


def _zone(name: str | None, offset: int | None) -> object:
    from dateutil import tz

    if offset is not None or name is None:
        return offset
    if name in _REGIONS:
        return tz.gettz(_REGIONS[name])
    if name not in _ZONES:
        raise DateError(f"whose time zone {name} is not known. Give it as an offset, such as +02:00.")
    return int(_ZONES[name] * 3600)
