"""Finds the part of a page that is its article, and takes the site's furniture out of it.

trafilatura says which paragraphs are the article's. Its own rendering of them loses pictures, code and structure, so
we look for those paragraphs in the page itself and keep the element that holds them.
"""

import logging
import re
import warnings
from collections import Counter

from lxml import etree
from lxml.html import HtmlElement

from labeling.documents.markup import BLOCKS
from labeling.documents.teasers import LONGEST_TEASER, is_furniture

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # its own downloader, which we never use, tries for it
    import trafilatura

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # it logs the address of every page with no article

MOST_OF_IT = 0.8  # the share of the article's text that its element must hold
ENOUGH_IF_NAMED = 0.33  # or this share, if its class or id calls it the article's body
NEVER_FURNITURE = 0.4  # an element with this share of the text stays, whatever it is called
MOSTLY_LINKS = 0.7
PIECE = 20  # letters: text is matched in pieces of this length
SENTENCE = 80  # characters
MOST_NEIGHBOURS = 500_000  # pairs of elements with one parent: trafilatura's second opinion may compare every pair

_ASCII_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_UNWANTED = "template"  # marks what goes: taking elements out one by one is slow when they are many
_HOLDS_TEXT = {*BLOCKS, "td", "th", "body", "main", "nav", "form", "center"} - {"br", "hr"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_PICTURES = ("img", "amp-img")
_PLAYERS = ("video", "audio", "iframe", "amp-iframe", "lite-youtube", "amp-youtube")
_MEDIA = (*_PICTURES, *_PLAYERS)
_WRAPPERS = {"div", "section", "article", "header", "main", "center", "ul", "ol"}
_NEVER_THE_WHOLE = {"p", "li", "ul", "ol", "dl", "pre", "blockquote", "figure", "details", *_HEADINGS}
_FURNITURE = re.compile(
    r"\b(ads?|advert\w*|adsense|adslot|dfp|sponsor\w*|promo\w*|outbrain|taboola|shar(e|ing)\w*|social|follow"
    r"|related\w*|recommend\w*|recirc\w*|teasers?|read ?(more|next|also)|more (stories|on|from)|trending|popular"
    r"|newsletters?|subscri\w+|sign ?up|donat\w+|cta|comments?|disqus|breadcrumbs?|tags|topics|pagination|pager|prev"
    r"|byline|authors?|bio|avatar|meta|date|timestamp|toolbar|sidebar|navigation|nav|menu|footer|cookie|modal|popup"
    r"|latest (news|stories|posts|articles)|regwall|sign in|(paywall|intro) (offer|prompt|message|body)"
    r"|sr only|visually ?hidden|screen reader\w*|print (only|logo)|copyright|disclaimer|rich link)\b"
)
_UNSEEN = re.compile(r"\b(sr only|visually ?hidden|screen reader|(rollover|tooltip|popover)\b.*\b(block|card|content))")
_BODY = re.compile(r"(article|entry|post|story)[-_]*(body|content|text)", re.IGNORECASE)
_NAMING = ("class", "role", "data-component", "data-testid")
_NOTES = re.compile(r"(foot|end|side) ?note|callout|admonition|\bnote\b")
_EMBEDDED = re.compile(r"twitter|tweet|instagram|embed")
_PLAYER = re.compile(r"\b(jwplayer|video player|player wrapper)\b")
_PLACE_IN_GALLERY = re.compile(r"\s*\d\d?\s*(of|/)\s*\d\d?\s*")
_MAIN_PICTURE = re.compile(r"\b(image|img|photo|picture|hero|thumbnail|(lead|lede|featured) (asset|media))\b")
_STANDFIRST = re.compile(r"\b(standfirst|dek|deck|sub ?(title|head\w*)|lead|lede|intro|summary|chapo|excerpt)\b")

Weights = Counter[HtmlElement]  # how many letters of the article's text each element holds


def article_part(tree: HtmlElement, title: str) -> HtmlElement | None:
    """The elements are taken out of the tree."""
    etree.strip_elements(tree, "script", "style", "svg", "template", "head", "select", with_tail=False)
    _drop_other_articles(tree, title)
    is_crowded = sum(len(element) ** 2 for element in tree.iter()) > MOST_NEIGHBOURS
    found = trafilatura.bare_extraction(tree, include_comments=False, fast=is_crowded)
    weights = _weigh(tree, _letters(getattr(found, "text", None) or ""))
    if not weights:
        return None
    body = _with_its_other_blocks(_holder(tree, weights), weights)
    part = tree.makeelement("div", _direction(body))
    for piece in [*_opening(body, weights), body, *_footnotes(body)]:
        piece.tail = None
        part.append(piece)
    if body.tag not in ("table", "div"):
        body.tag = "div"
    _prune(part, body, weights)
    _drop_stray_lines(part, title)
    is_menu = _linked_share(part) > MOSTLY_LINKS and len(part.text_content()) < 10 * SENTENCE
    return None if is_menu else part


def _letters(text: str) -> str:
    fewer = text.encode().translate(None, _ASCII_SIGNS).decode()  # many times quicker than the pattern
    return fewer if fewer.isalnum() else re.sub(r"\W+", "", fewer)


def _names(element: HtmlElement) -> str:
    """The words of its class and id: "relatedLinks" and "related-links" are both "related links"."""
    is_titled = element.tag in (*_HEADINGS, "section")  # then its id is made from its author's words
    names = " ".join(element.get(name, "") for name in (_NAMING if is_titled else (*_NAMING, "id")))
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", names[:500]).lower() if names.strip() else ""


def _holds(element: HtmlElement, *tags: str) -> bool:
    return next(element.iter(*tags), None) is not None


def _linked_share(element: HtmlElement) -> float:
    linked = sum(len(_letters(link.text_content())) for link in element.iter("a") if link.get("href", "#")[:1] != "#")
    return linked and linked / len(_letters(element.text_content()))


def _direction(body: HtmlElement) -> dict[str, str]:
    stated = body.xpath("ancestor-or-self::*[@dir][1]/@dir")
    return {"dir": "rtl"} if stated and stated[0].lower() == "rtl" else {}


def _drop_other_articles(tree: HtmlElement, title: str) -> None:
    """Some pages run on into the next story, under a heading of the same rank."""
    for rank in ("h1", "h2"):
        headed = tree.xpath(f"//article[not(ancestor::article)][.//{rank}]")
        ours = [article for article in headed if _letters(article.find(f".//{rank}").text_content()) == _letters(title)]
        if any(len(_letters(line.text_content())) > SENTENCE for article in ours for line in article.iter("p")):
            for article in headed:
                if article not in ours:
                    article.drop_tree()
            return


def _weigh(tree: HtmlElement, chosen: str) -> Weights:
    """Words in links do not count: lists of other articles have them too."""
    pieces = {chosen[start : start + PIECE] for start in range(len(chosen))}
    blocks = [tree]
    texts: dict[HtmlElement, list[str]] = {}
    for event, element in etree.iterwalk(tree, events=("start", "end")):
        if (tag := element.tag) in _HOLDS_TEXT or (tag == "a" and element.get("href")):
            blocks.append(element) if event == "start" else blocks.pop()
        text = element.text if event == "start" else element.tail
        if text and not text.isspace():
            texts.setdefault(blocks[-1], []).append(text)
    weights: Weights = Counter()
    for block, own in texts.items():
        if block.tag != "a" and (letters := _letters("".join(own))):
            weight = PIECE * sum(letters[at : at + PIECE] in pieces for at in range(0, len(letters) - PIECE + 1, PIECE))
            if weight := weight or (len(letters) if letters == chosen else 0):
                _add_weight(weights, block, weight)
    return weights


def _add_weight(weights: Weights, element: HtmlElement, weight: int) -> None:
    for holder in (element, *element.iterancestors()):
        weights[holder] += weight


def _holder(tree: HtmlElement, weights: Weights) -> HtmlElement:
    """The innermost element that holds most of the article."""
    heavy = [one for one in weights if weights[one] >= weights[tree] * ENOUGH_IF_NAMED and one.tag in _WRAPPERS]
    named = [one for one in heavy if _BODY.search(f"{one.get('class')} {one.get('itemprop')} {one.get('id')}")]
    holder = max(named, key=weights.__getitem__, default=tree)
    whole = weights[holder]
    while len(holder):
        child = max(holder, key=weights.__getitem__)
        if weights[child] < MOST_OF_IT * whole or child.tag in _NEVER_THE_WHOLE:
            break
        if child.tag == "table" and child.find(".//th") is not None:  # it holds data, and is not the page's layout
            break
        if holder.find("p") is not None and sum(weights[line] for line in holder.iterfind("p")) > 2 * SENTENCE:
            break
        if any(_goes_with(child, other, weights) for other in holder):
            break
        holder = child
    return holder


def _goes_with(block: HtmlElement, other: HtmlElement, weights: Weights) -> bool:
    """Whether a neighbour is more of the same article: code, a table, or a section like it."""
    is_alike = other is not block and other.tag == block.tag and other.get("class") == block.get("class")
    is_section = (
        is_alike and (other.tag == "section" or other.get("class")) and (weights[other] or _holds(other, "pre"))
    )
    return bool(is_section) or other.tag in ("pre", "h2") or (other.tag == "figure" and other.getprevious() is block)


def _footnotes(body: HtmlElement) -> list[HtmlElement]:
    """Where they stand after the body and not in it."""
    wanted = {href[1:] for href in body.xpath(".//a[starts-with(@href, '#')]/@href")}
    if not wanted:
        return []
    notes = [one for one in body.xpath("following::*[@id]") if one.get("id") in wanted]
    holders = [note.getparent() if note.tag == "li" else note for note in notes]
    return [
        one for one in dict.fromkeys(holders) if _NOTES.search(" ".join(map(_names, [one, *one.iterancestors()][:3])))
    ]


def _with_its_other_blocks(holder: HtmlElement, weights: Weights) -> HtmlElement:
    """A site that splits an article round its adverts gives each block the same class."""
    lines = list(holder.iter("p"))
    block = max(lines, key=weights.__getitem__).getparent() if lines else holder
    name, whole = block.get("class", ""), holder
    if not re.search("body|content|text|article|story|prose|entry|post", name, re.IGNORECASE):
        return holder
    around = [holder, *holder.iterancestors()][:6]
    around = around[: next((at + 1 for at, outer in enumerate(around) if outer.tag == "article"), None)]
    for twin in around[-1].xpath(".//*[@class = $name]", name=name):
        prose = [line for line in twin.iterfind("p") if len(line.text_content()) > SENTENCE]
        path = [twin, *twin.iterancestors()]
        common = next(outer for outer in around if outer in path)
        if prose and not any(map(_is_apart, path[: path.index(common)])):
            whole = max(whole, common, key=around.index)
            for line in prose if not weights[twin] else []:
                _add_weight(weights, line, len(line.text_content()))
    return whole


def _is_apart(element: HtmlElement) -> bool:
    return element.tag in ("article", "aside", "footer", "li") or bool(
        re.search("comment|related|sidebar", _names(element))
    )


def _opening(body: HtmlElement, weights: Weights) -> list[HtmlElement]:
    """The standfirst, first paragraphs and main picture, where they stand between the headline and the body."""
    headlines = [line for line in body.xpath("preceding::h1") if line.text_content().strip()]
    if not headlines or _holds(body, "h1"):
        return []
    opening: list[HtmlElement] = []
    waiting: list[HtmlElement] = []
    around = {body, *body.iterancestors()}
    for element in (headlines[-1], *headlines[-1].iterancestors()):
        waiting += [] if element in around else element.itersiblings()
    waiting.reverse()
    while waiting and (element := waiting.pop()) is not body:
        names = _names(element)
        is_apart = element.tag in ("nav", "aside") or _FURNITURE.search(names.replace("teaser", ""))
        if is_apart and element not in around:
            waiting += [inner for inner in element if _STANDFIRST.search(_names(inner))]
            continue
        is_line = element.tag in ("p", "h2", "div") and not len(element.xpath("p|div|h2|ul|figure"))
        if element not in around and _is_figure(element, names):
            element.tag = "figure"
            opening += [] if any(other.tag == "figure" for other in opening) else [element]
        elif element not in around and element.getparent().tag == "article" and _is_box(element, weights):
            opening.append(element)
        elif is_line and len(element.text_content().split()) > 8 and _linked_share(element) < MOSTLY_LINKS:
            if weights[element] or _STANDFIRST.search(f"{names} {_names(element.getparent())}"):
                element.tag = "p" if element.tag == "h2" else element.tag  # a standfirst heads nothing
                opening.append(element)
        else:
            waiting += reversed(element)
    said = _letters(body.text_content())
    return [
        piece for piece in opening if piece.tag == "figure" or _letters(piece.text_content())[:SENTENCE] not in said
    ]


def _is_figure(element: HtmlElement, names: str) -> bool:
    if element.tag == "figure":
        return _holds(element, *_MEDIA)
    is_named = element.tag in _WRAPPERS and _MAIN_PICTURE.search(names) and not _holds(element, "figure", *_HEADINGS)
    return bool(is_named) and 0 < len(list(element.iter(*_PICTURES))) <= 2 and len(element.text_content()) < 800


def _is_box(element: HtmlElement, weights: Weights) -> bool:
    """One with a heading of its own, such as key points or a fact check's verdict."""
    is_headed = element.tag in ("div", "section") and _holds(element, "h2", "h3")
    return is_headed and not _is_furniture(element, weights)


def _prune(part: HtmlElement, body: HtmlElement, weights: Weights) -> None:
    waiting = [inner for piece in part for inner in piece]
    while waiting:
        element = waiting.pop()
        if weights[element] < weights[body] * NEVER_FURNITURE and _is_furniture(element, weights):
            element.tag = _UNWANTED
        elif element.tag == "p":
            for inner in element.findall(".//*[@class]"):
                if _UNSEEN.search(_names(inner)) or (inner.tag == "article" and _is_furniture(inner, weights)):
                    inner.tag = _UNWANTED
        elif element.tag not in ("pre", "code", "blockquote") and (element.tag != "table" or weights[element]):
            waiting.extend(element)
    etree.strip_elements(part, _UNWANTED, with_tail=False)


def _is_furniture(element: HtmlElement, weights: Weights) -> bool:
    names = _names(element)
    if _NOTES.search(names) or element.tag in ("pre", "code", "td", "th", "figcaption"):
        return False
    if _is_left_by_a_script(element, names) and weights[element] < 2 * SENTENCE:
        return True
    if (
        element.tag in _WRAPPERS
        and "hidden" in element.classes
        and not weights[element]
        and ":" not in element.get("class")
    ):
        return True
    if element.tag in ("nav", "footer", "form", "aside") or _FURNITURE.search(names):
        is_embed = _EMBEDDED.search(names) and _holds(element, "blockquote", "iframe")
        is_prose = "teaser" in names and weights[element] > 2 * SENTENCE and not _linked_share(element) > 0.2
        return not (is_embed or is_prose)
    if element.tag not in _WRAPPERS or _holds(element, "blockquote", "pre", "table"):
        return False
    if element.tag == "article" or _is_card(element):
        return True
    if _linked_share(element) > MOSTLY_LINKS and not element.text_content().rstrip().endswith("."):
        return element.tag not in ("ul", "ol") or not _is_introduced(element)
    if (
        weights[element]
        or element.tag in ("ul", "ol")
        or "caption" in names
        or _holds(element, *_MEDIA, *_HEADINGS, "hr", "math")
    ):
        return False
    if next(element.iterancestors("figure", "figcaption", "li", "td", "details"), None) is not None:
        return False
    return not any(len(line.text_content()) > SENTENCE / 2 for line in element.iter("p"))


def _is_left_by_a_script(element: HtmlElement, names: str) -> bool:
    """A player's buttons with nothing to play, or a gallery's "2 of 9"."""
    if _PLAYER.search(names):
        return not _holds(element, *_PLAYERS)
    is_in_caption = element.getparent().tag == "figcaption"
    return is_in_caption and bool(_PLACE_IN_GALLERY.fullmatch(element.text_content()))


def _drop_stray_lines(part: HtmlElement, title: str) -> None:
    """The headline, which is shown apart, and adverts and teasers that have no class to tell them by."""
    for number, line in enumerate(list(part.iter("p", *_HEADINGS))):
        text = " ".join(line.text_content().split())
        is_headline = (number == 0 and line.tag == "h1") or _letters(text) == _letters(title)
        if text and len(text) <= LONGEST_TEASER and (is_headline or is_furniture(text, _linked_share(line))):
            line.tag = _UNWANTED
        elif line.find("br") is not None and _linked_share(line) > MOSTLY_LINKS:  # teasers, under their lead-in
            line.tag = _UNWANTED if is_furniture(next(line.itertext(), "").strip()) else line.tag
    etree.strip_elements(part, _UNWANTED, with_tail=False)


def _is_introduced(links: HtmlElement) -> bool:
    """An author's own list of links, such as sources, follows a heading or a colon that is not a teaser's."""
    before = links.getprevious()
    text = "" if before is None else " ".join(before.text_content().split())
    is_lead_in = bool(text) and (before.tag in _HEADINGS or text.endswith(":"))
    return (
        is_lead_in and not links.get("class") and not is_furniture(text) and not re.search(r"(?i)\b(more|also)\b", text)
    )


def _is_card(element: HtmlElement) -> bool:
    """A linked headline, with at most a picture and a line or two of the article that it leads to."""
    headings = list(element.iter(*_HEADINGS))
    if not headings or len(_letters(element.text_content())) > 250 * len(headings):
        return False
    links = [heading.xpath("(.//a | ancestor::a)[@href][not(contains(@href, '#'))]") for heading in headings]
    return all(found and len(found[0].text_content().split()) > 3 for found in links)
