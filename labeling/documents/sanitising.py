"""Makes a publisher's HTML safe to show in a page of ours, and keeps what its author wrote.

Safety rests on nh3 and the lists here alone. What comes before it only mends the article for readers.
"""

import re
from html import escape
from urllib.parse import unquote
from zlib import crc32

import nh3
from lxml import etree
from lxml.html import HtmlElement, tostring

from labeling.documents.cleaning import clean_text, web_address
from labeling.documents.markup import BLOCKS, MOST_TAGS, markup_to_text, parse_html
from labeling.documents.media import mend_media

ID_PREFIX = "in-text-"
MOST_PASSES = 6

_MATHS = "math mrow mi mn mo ms mtext mspace msup msub msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd"
_TAGS = {
    *"p div br hr h2 h3 h4 h5 h6 blockquote pre ul ol li dl dt dd figure figcaption details summary aside".split(),
    *"table caption thead tbody tfoot tr th td img audio video source".split(),
    *"a span b strong i em u s del ins mark small sub sup code kbd samp var q cite abbr dfn bdi bdo ruby rt rp".split(),
    *_MATHS.split(),
}
_ATTRIBUTES = {
    "*": {"id", "dir", "lang"},
    "a": {"href", "title", "data-embed"},
    "abbr": {"title"},
    "img": {"src", "alt", "title", "width", "height"},
    "audio": {"src", "controls"},
    "video": {"src", "controls", "poster", "width", "height"},
    "source": {"src", "type"},
    "ol": {"start", "reversed", "type"},
    "li": {"value"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "math": {"display"},
}
_ALWAYS = {  # one for each tag: nh3 would write several in another order in every process
    "img": {"loading": "lazy"},
    "audio": {"preload": "none"},
    "video": {"preload": "none"},
}
# These go with all that is in them. Any other tag that is not allowed leaves its content behind.
_DROPPED = {
    *"script style template head title svg canvas iframe object noscript noembed noframes".split(),
    *"button select textarea dialog annotation annotation-xml".split(),
}
_RENAMED = {"h1": "h2", "strike": "s", "tt": "code", "xmp": "pre", "listing": "pre", "menu": "ul", "amp-img": "img"}
_RENAMED |= dict.fromkeys("section article main header footer nav address center form fieldset hgroup".split(), "div")
_MENDED_BY_NAME = {*_RENAMED, "button", "code"}
_NEEDS_CONTENT = {*"p div span a b strong i em h2 h3 h4 h5 h6 ul ol li blockquote figure figcaption aside".split()}
_WORTH_KEEPING = {"id", "dir", "lang"}  # an element is, if it has one of these
_BLOCKS_OR_WRAPPERS = {*BLOCKS, "unwrapped-blocks"}
_UNSEEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|clip\s*:\s*rect\((\s*[01](px)?\b,?){4}", re.IGNORECASE
)
_CAPTION = re.compile(r"caption(?!ed)|(image|photo|media|img)[-_]*credit", re.IGNORECASE)
_WITH_AN_ID = etree.XPath(".//*[@id]")
_INDENT = re.compile(r"(<pre[ >].*?</pre>)|\n[ \t\n]+", re.DOTALL)  # the page's own, which is not kept outside code
# A pass that changes none of these, and empties no element, leaves nothing for another to mend.
_STRUCTURE = re.compile(r"</?[\w-]+|=(?:(?<= href=)|(?<= src=)|(?<= dir=)|(?<= id=))")
_HOLLOW = re.compile(r"<(?!img|td|th)\w[^<>]*>\s*</")
_VALUES = {
    "id": re.escape(ID_PREFIX) + r"\S+",
    "href": rf"(https?://|mailto:|#{ID_PREFIX}).+",
    "src": r"https?://.+",
    "poster": r"https?://.+",
    "data-embed": r"https://.+",
    "dir": "ltr|rtl|auto",
    **dict.fromkeys(("width", "height", "colspan", "rowspan"), r"[1-9]\d{0,3}"),
}


def _checked(_tag: str, name: str, value: str) -> str | None:
    return value if name not in _VALUES or re.fullmatch(_VALUES[name], value, re.IGNORECASE) else None


_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    clean_content_tags=_DROPPED,
    attributes=_ATTRIBUTES,
    attribute_filter=_checked,
    allowed_classes={"a": {"embed"}},
    set_tag_attribute_values=_ALWAYS,
    url_schemes={"http", "https", "mailto"},
)


def sanitise(markup: str, base: str = "") -> str:
    """Safe HTML, with its addresses made absolute against `base`. Sanitising it again changes nothing."""
    for _ in range(MOST_PASSES):  # taking a tag out can change how a parser nests the rest
        before, markup = markup, _one_pass(markup, base)
        if markup == before or (
            _STRUCTURE.findall(markup) == _STRUCTURE.findall(before) and not _HOLLOW.search(markup)
        ):
            return markup
    return paragraphs_html(markup_to_text(markup))


def paragraphs_html(text: str) -> str:
    """Plain text as sanitised HTML, a paragraph for each line."""
    lines = (" ".join(line.split()) for line in clean_text(text).splitlines())
    return "".join(f"<p>{escape(line, quote=False)}</p>" for line in lines if line)


def _one_pass(markup: str, base: str) -> str:
    tree = parse_html(f"<body>{markup}") if markup.count("<") <= MOST_TAGS else None
    if tree is None or (body := tree.find("body")) is None:
        return paragraphs_html(markup_to_text(markup))
    for element in list(body.iterdescendants()):
        if element.keys() or element.tag in _MENDED_BY_NAME:
            _mend_element(element)
    mend_media(body, base)
    etree.strip_elements(body, *_DROPPED, with_tail=False)
    _mend_links(body, base)
    _drop_empty(body)
    for pre in body.iter("pre"):  # a parser drops one opening line break each time
        pre.text = (pre.text or "").lstrip("\n")
    safe = _CLEANER.clean(tostring(body, encoding="unicode"))
    return clean_text(_INDENT.sub(lambda found: found[1] or "\n", safe))


def _mend_element(element: HtmlElement) -> None:
    """Says with a tag what the publisher said with a style or a class, which will not be kept."""
    if (tag := element.tag) in _RENAMED:
        element.tag = tag = _RENAMED[tag]
    style, classes = element.get("style", ""), element.get("class", "")
    is_unseen = element.get("hidden") is not None or _UNSEEN.search(style) or classes == "katex-html"
    if is_unseen:
        element.tag = "template"
    elif tag == "button" and element.find(".//img") is not None:  # it enlarges the picture
        element.tag = "span"
    elif _is_code_block(element, style):
        element.tag = "pre"
    elif "line-through" in style and tag == "span":
        element.tag = "s"
    elif tag in ("p", "div", "span") and _CAPTION.search(classes):
        if element.find(".//img") is not None:
            element.tag = "figure"
        elif len(element.text_content()) < 600 and next(element.iterancestors("figcaption"), None) is None:
            element.tag = "figcaption"
    if "direction" in style and re.search(r"direction\s*:\s*rtl", style):
        element.set("dir", "rtl")


def _is_code_block(element: HtmlElement, style: str) -> bool:
    """One that keeps its indentation by a style alone."""
    is_lines = element.tag == "code" and element.text_content().strip().count("\n") > 1
    is_styled = element.tag == "div" and "white-space" in style and re.search(r"white-space\s*:\s*pre\s*(;|$)", style)
    return bool(is_lines or is_styled) and next(element.iterancestors("pre"), None) is None


def _mend_links(body: HtmlElement, base: str) -> None:
    """Only an id that a link leads to is kept. Its prefix differs by article, since a page may show several."""
    places = {link.get("name"): link for link in body.iter("a") if link.get("name") is not None}
    for element in _WITH_AN_ID(body):
        places.setdefault(element.attrib.pop("id"), element)
    page = base.partition("#")[0]
    for link in body.iter("a"):
        href = link.get("href", "").strip()
        address, _, fragment = href.partition("#")
        name = fragment if fragment in places else unquote(fragment)
        if name and name in places and (not address or (page and web_address(address, base) == page)):
            own = name if name.startswith(ID_PREFIX) else f"{ID_PREFIX}{crc32(page.encode(errors='replace')):x}-{name}"
            places[name].set("id", own := re.sub(r"[^A-Za-z0-9_:.-]", lambda sign: f"{ord(sign[0]):x}", own))
            link.set("href", f"#{own}")
        elif target := (href if href.startswith("mailto:") else web_address(href, base)):
            link.set("href", target)
        else:
            link.attrib.pop("href", None)
        if not (link.get("class") == "embed" and link.get("href") and link.get("data-embed", "")[:8] == "https://"):
            link.attrib.pop("class", None)
            link.attrib.pop("data-embed", None)


def _drop_empty(body: HtmlElement) -> None:
    """And wrappers that say nothing, of which pages have many."""
    for element in reversed(list(body.iterdescendants(*_NEEDS_CONTENT))):
        if not _WORTH_KEEPING.isdisjoint(element.keys()) or (element.tag == "p" and (element.text or "").strip()):
            continue
        children = [child for child in element if child.tag != "unwrapped" or len(child) or (child.text or "").strip()]
        has_text = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
        is_empty = not has_text and all(child.tag == "br" for child in children)
        if is_empty and element.tag in BLOCKS and next(element.iterancestors("pre"), None) is None:
            element.clear(keep_tail=True)
            element.tag, element.tail = "unwrapped", f"\n{element.tail or ''}"
        elif (
            (is_empty and element.tag not in BLOCKS)
            or element.tag == "span"
            or (element.tag == "a" and "href" not in element.attrib)
        ):
            element.tag = "unwrapped"
        elif element.tag == "div" and not has_text and all(child.tag in _BLOCKS_OR_WRAPPERS for child in children):
            element.tag = "unwrapped-blocks"
    etree.strip_tags(body, "unwrapped", "unwrapped-blocks")
