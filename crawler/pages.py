"""A page becomes an article, or the reason why it is none. It is parsed once."""

import re

from crawler import body, markup
from crawler.body import Body
from crawler.failures import FetchError
from crawler.metadata import Metadata
from store.records import Draft

SECONDS_PER_PAGE = 20
SHORTEST_TEXT = 100
LONGEST_TEASER = 500
LONGEST_WALL = 1500  # a text longer than this is an article, whatever it says about subscribing

_PAYWALL = "The page is a paywall or a login wall"
_WALLS = {
    _PAYWALL: (
        r"(subscribe|(?<!can )(sign (in|up)|log ?in|register))\b[^.!?]{0,40}"
        r"\bto (keep reading|read|unlock|access|continue[.!\n])|to continue reading|to keep (?-i:reading)"
        r"|(article|story|content) is [^.]{0,30}(for|to) [^.]{0,15}(subscribers|members)"
        r"|subscribers only|already an? (subscriber|member)\?|reached your [^.]{0,30}limit|subscribe to continue"
        r"|jetzt weiterlesen|réservé aux abonnés"
    ),
    "The page is a consent wall": (
        r"\b(we|partners|(web)?site) uses? cookies|accept (all )?cookies|we value your privacy|before you continue to"
        r"|your consent|(cookie|privacy) (settings|preferences|choices)|verwenden cookies|utilisons des cookies"
    ),
    "The page is an error notice": (
        r"page (was )?not found|page [^.]{0,40}(not|n.t) (be found|exist|available)|error 404|404 error"
        r"|(not |un)available in your (region|country|location)"
        r"|down for maintenance|(^|(site|page|servers?|service|systems?|\bwe)\b[^.]{0,30})undergoing maintenance"
    ),
    "The page is an empty shell that needs JavaScript": (
        r"(enable|turn on|requires?|needs?) javascript|javascript (is|must be) (disabled|required|enabled)"
        r"|checking your browser|verify(ing)? (that )?you are (a )?human|disable (your|any) ad ?blocker"
    ),
}
_WALL_PATTERNS = {reason: re.compile(pattern, re.IGNORECASE) for reason, pattern in _WALLS.items()}
_SENTENCE_END = re.compile(r"[.!?。।؟][\"”’»)」]*$|[\u0e00-\u0eff]$")


def read_article(content: bytes, url: str, content_type: str = "") -> Draft:
    if content_type and "html" not in content_type.lower() and not content.lstrip()[:15].lower().startswith(b"<!doc"):
        raise FetchError(f"It is not a web page but {markup.line(content_type.partition(';')[0])[:60]}")
    page = markup.parse(content, content_type)
    metadata = Metadata(page, url)
    draft = metadata.draft()
    found = body.extract(element) if (element := page.select_one("body")) else Body("", 0, 0, 0)
    draft.text = found.text.removeprefix(f"{draft.title}\n\n")
    refusal = (
        _wall(draft.title, draft.text) or _teaser(found) or _no_story(found, metadata, dated=bool(draft.published))
    )
    if refusal and draft.kind == "video" and draft.title and draft.published:
        draft.text = metadata.description
    elif refusal:
        raise FetchError(refusal)
    return draft


def _wall(title: str, text: str) -> str | None:
    """A wall is a short text that is largely about the wall. A whole story with a plea at its foot is not one."""
    if len(text) > LONGEST_WALL:
        return None
    for reason, pattern in _WALL_PATTERNS.items():
        if first := pattern.search(text) or pattern.match(title):
            story = text[: max(text.rfind("\n", 0, first.start()), 0)]
            rest = [paragraph for paragraph in text.split("\n\n") if not pattern.search(paragraph)]
            if len(story) < LONGEST_TEASER and sum(map(len, rest)) < 700:
                return reason
    return None


def _teaser(found: Body) -> str | None:
    return _PAYWALL if len(found.text) < LONGEST_TEASER and _WALL_PATTERNS[_PAYWALL].search(found.pleas) else None


def _no_story(found: Body, metadata: Metadata, *, dated: bool) -> str | None:
    if _is_listing(found, metadata, dated=dated):
        return "The page is a listing, not an article"
    if len(found.text) < SHORTEST_TEXT:
        return "The page has no article text; it may need JavaScript"
    return None


def _is_listing(found: Body, metadata: Metadata, *, dated: bool) -> bool:
    """An article has one dominant block of sentences. The more a page claims to be one, the more is forgiven."""
    scattered = found.densest_share < 0.2
    if metadata.declares_article:
        return found.densest_share < 0.1 and found.teasers >= 20 and len(found.text) < 250 * found.teasers
    if metadata.declares_listing:
        return True
    prose = sum(len(part) for part in found.text.split("\n\n") if len(part) > 60 and _SENTENCE_END.search(part))
    if prose < 0.15 * len(found.text):
        return True
    if found.is_one_story:
        return False
    if found.teasers >= 4 and (len(found.text) < 50 * found.teasers or found.blurbs > 0.6 * len(found.text)):
        return True
    if metadata.hints_at_article:
        return scattered and found.teasers >= (20 if dated else 5)
    return scattered and (found.densest_share > 0 or found.teasers >= 5)
