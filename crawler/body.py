"""An article's text, by three libraries.

Two quick extractors settle most pages by agreeing with each other. Trafilatura, which is several times slower, is
given only what is left of the page, and only when they disagree.
"""

import re
from dataclasses import dataclass

import trafilatura
from resiliparse.extract.html2text import extract_plain_text
from turbohtml import Element, Node

from crawler import markup

_NEVER_TEXT = (
    "script, style, noscript, svg, template, iframe, nav, aside, footer, figcaption, button, select, textarea,"
    "figure, dialog, video, audio, picture, img, h1, time, [role=navigation], [role=complementary],"
    "[role=dialog], [role=contentinfo]"
)
_FURNITURE_NAMES = (
    "advert", "author", "breadcrumb", "byline", "caption", "comment", "consent", "cookie", "copyright", "credit",
    "disclaimer", "footer", "newsletter", "popular", "promo", "read-more", "readmore", "recommend", "related",
    "screen-reader", "share", "sidebar", "sign-up", "signup", "social", "sr-only", "subscribe", "tags", "teaser",
    "trending", "visually-hidden", "widget",
)  # fmt: skip
_FURNITURE = "[hidden], [aria-hidden=true], [role=banner], " + ", ".join(
    f"[class*={name} i], [id*={name} i]" for name in _FURNITURE_NAMES
)
# Live blogs, paragraphs that a paywall may hide, and the blocks of WordPress's page builders.
_NOT_FURNITURE = re.compile(r"commentary|subscribers?[-_]?(only|content)|(elementor|so)-widget")
_LINKED_HEADING = ":is(h2, h3, h4):has(a[href]:not([href^='#']))"
_TEASER = f"{_LINKED_HEADING}, a[href] :is(h2, h3, h4)"
_PLEAS = ":is(article, main) :is([class*=subscribe i], [class*=paywall i])"
_MOST_PROSE_IN_FURNITURE = 0.3  # a wrapper named "has-sidebar" may hold the whole article
_MOST_LINK_TEXT = 0.8
_LEAST_TO_TRUST = 400


@dataclass(slots=True)
class Body:
    text: str
    teasers: int  # headings that link elsewhere
    blurbs: int  # characters in the paragraphs that follow them
    densest_share: float  # how much of the page's own text its densest block holds; 0 if no block stands out
    pleas: str = ""  # the text of the subscription boxes inside the story, which are stripped
    is_one_story: bool = False  # the page has one <article>, with the headline and without teasers


def extract(body: Element) -> Body:
    stories = body.select("article")
    story = (
        stories[0] if len(stories) == 1 and stories[0].select_one("h1") and not stories[0].select_one(_TEASER) else None
    )
    heading = body.select_one("h1")
    wrappers: set[Node] = set(heading.ancestors) if heading else set()
    body.strip_tags("p time, figure:has(table)").remove(_NEVER_TEXT)
    teasers, blurbs = len(body.select(_TEASER)), _length(body, f"{_LINKED_HEADING} + p")
    pleas = " ".join(box.text for box in body.select(_PLEAS)[:5] if "newsletter" not in box.text.lower())
    _strip_furniture(body, wrappers)
    html, densest = body.serialize(), body.main_content()
    text = narrow = _plain_text(densest.serialize(), main_content=False) if densest else ""
    wide = _plain_text(html, main_content=True)
    if len(narrow) < _LEAST_TO_TRUST or not 0.8 * len(wide) < len(narrow) < 1.1 * len(wide):
        text = markup.paragraphs(trafilatura.extract(f"<html>{html}</html>", include_comments=False) or "")
    return Body(text, teasers, blurbs, len(narrow) / (len(" ".join(body.text.split())) or 1), pleas, bool(story))


def _strip_furniture(body: Element, wrappers_of_heading: set[Node]) -> None:
    in_paragraphs = bool(_length(body, "p"))

    def size(element: Element) -> int:
        return _length(element, "p") if in_paragraphs else len(element.text)

    allowed = _MOST_PROSE_IN_FURNITURE * size(body)
    for element in body.select(_FURNITURE):
        holds_story = element in wrappers_of_heading and len(element.text) > _LEAST_TO_TRUST
        if size(element) < allowed and not holds_story and not _is_misnamed(element):
            element.decompose()
    for block in body.select(":is(p, li, h2, h3, h4, h5):has(a[href])"):
        if _length(block, "a") > _MOST_LINK_TEXT * len(block.text.strip()):
            block.decompose()


def _is_misnamed(element: Element) -> bool:
    """Whether it was taken for furniture only by a longer name, under which stories are often found."""
    names = f"{element.attr('class')} {element.attr('id')}".lower()
    rest, count = _NOT_FURNITURE.subn(" ", names)
    return bool(count) and not any(name in rest for name in _FURNITURE_NAMES)


def _plain_text(html: str, *, main_content: bool) -> str:
    text = extract_plain_text(
        html, main_content=main_content, alt_texts=False, list_bullets=False, comments=False, post_meta=False
    )
    return markup.paragraphs(text)


def _length(element: Element, selector: str) -> int:
    return sum(len(part.text.strip()) for part in element.select(selector))
