"""Web addresses: how they are typed, compared, grouped by site and shown."""

import ipaddress
import re
from functools import cache, lru_cache
from hashlib import blake2b
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from aggregator.errors import BackstoryError

LONGEST_ADDRESS = 2000
REMEMBERED_ADDRESSES = 512  # each step of a poll asks for the key of every item
MASK = "…"  # in place of a secret
_TRACKING = re.compile(
    r"(utm|at|ns|mc|pk|mtm|hsa)_\w*|(fb|g|d|ms|y|tw|tt)clid|[gw]braid|igshid|_hs(enc|mi)|mkt_tok|_ga|_gl"
    r"|cmp|cmpid|ocid|ncid|smid|smtyp|xtor|ito|wt\.mc_id|ref_src|traffic_source",
    re.IGNORECASE,
)
_FROM_A_FEED = re.compile(r"(source|src|ref|from|via|origin|mod|feed)=(rss|atom|feed)(?![a-z])", re.IGNORECASE)
_SECRET = re.compile(
    r"""([?&;] (?:
        [\w.-]* (?:token|secret|password|passwd|pwd|signature|credential)
        # These end ordinary words too, as in "monkey", so they must start a word of the name.
      | (?: [\w.-]* (?:[_.-]|api|app|access|auth|client|feed|pass|private|rss|secret|user|(?-i:(?=[A-Z][a-z]))) )?
        (?:key|pass|o?auth|sig)
    ) s?=) [^&#]*""",
    re.IGNORECASE | re.VERBOSE,
)
_UNLIKE_A_WORD = re.compile(r"^(members?|private|subscribers?|premium)$|.{21}|[A-Z]{5}|^(?=.*\d).{8}")
_USER_INFO = re.compile(r"(?<=://)(?:[^/]*|[^/:]*:(?!\d+/).*)@")  # a password may have been typed with a bare "/"


def digest(*parts: object) -> str:
    return blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=16).hexdigest()


def typed_address(text: str) -> tuple[str, str]:
    """An address as a person typed it, made whole, and apart from it any "user:password" that it held."""
    text = re.sub(r"^feed:(//)?(?=https?:)|^feed://", "", text.strip().strip("<>"), flags=re.IGNORECASE)
    whole = text if "://" in text else f"https://{text}"
    if len(whole.encode(errors="replace")) > LONGEST_ADDRESS:
        raise BackstoryError(f"An address may have at most {LONGEST_ADDRESS:,} characters.")
    try:
        parts = urlsplit(whole)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and whole.isprintable()
    except ValueError:
        valid = False
    if not valid or " " in parts.netloc:
        raise BackstoryError(f'"{without_secrets(whole)}" is not a web address. It should look like https://host/path.')
    credentials, _, host = parts.netloc.rpartition("@")
    return parts._replace(netloc=host.lower(), path=parts.path or "/", fragment="").geturl(), unquote(credentials)


@lru_cache(REMEMBERED_ADDRESSES)
def url_key(url: str) -> str:
    """The same for the spellings of one page: http or https, www or not, and any tracking parameters."""
    if not url:
        return ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return digest(url)
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower().rpartition("@")[2])
    query = parse_qsl(parts.query, keep_blank_values=True, errors="backslashreplace")
    meaningful = sorted(pair for pair in query if not _is_for_tracking(*pair))
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""  # single-page sites keep the path there
    path = unquote(parts.path, errors="backslashreplace").rstrip("/")
    return digest(host, path, urlencode(meaningful), route)


def _is_for_tracking(name: str, value: str) -> bool:
    """A name such as "source" may choose the page, but not when its value only says that a feed sent us."""
    return bool(_TRACKING.fullmatch(name) or _FROM_A_FEED.match(f"{name}={value}"))


def is_home_page(url: str) -> bool:
    return url_key(url) == url_key("/".join(re.split("[/?#]", url)[:3]))


def same_origin(url: str, other: str) -> bool:
    """Whether a password that was given for one may be sent to the other."""
    return url.split("/")[:3] == other.split("/")[:3]


def site_of(url: str) -> str:
    """The registered domain, which sibling subdomains share, or the server's own address if it has no name."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    host = (parts.hostname or "").rstrip(".")[:300]
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return _suffixes().privatesuffix(host) or host
    return parts.netloc.rpartition("@")[2][:300]


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def without_secrets(url: str) -> str:
    """The address as pages and logs may show it."""
    return _SECRET.sub(rf"\1{MASK}", _USER_INFO.sub("", url))


def may_hold_a_secret(url: str) -> bool:
    """A members' feed may have its key in its path. Ordinary paths are short, lower-case words and small numbers."""
    words = re.findall(r"[A-Za-z0-9]+", url.split("/", 3)[-1])
    return any(_UNLIKE_A_WORD.search(word) for word in words)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
