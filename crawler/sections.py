"""Home and section pages: the feeds that they declare, and their links that look like articles."""

import re

from crawler import addresses, markup
from crawler.listing import Listing
from store.records import Entry

_FEED_LINKS = "link[rel~=alternate i]:is([type*=rss i], [type*=atom i], [type='application/feed+json' i])"
_FEED_NAME = re.compile(r"(\.(rss|atom)|/(rss|feed|atom)(\.xml|\.json|/)?)$")
_SLUG_OR_NUMBER = re.compile(r"[^\W_]+([-_][^\W_]+){3}|\d{4}|[?&](p|id)=\d|/(?=[a-z]*\d)[a-z\d]{10,}$")
_NOT_NEWS = re.compile(
    r"/(tags?|topics?|authors?|profiles?|page|search|login|signin|register|account|subscribe|newsletters?|shop|help"
    r"|about(-us)?|contact(-us)?|privacy[\w-]*|terms[\w-]*|cookies?[\w-]*)(/|$|\?|\.)"
    r"|[?&](page|share|replytocom)=|\.(jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|css|js)($|\?)",
    re.IGNORECASE,
)
_BOXES = ", ".join(
    f":is([id*={name} i], [class*={name} i]):not(:has(main, h1))"
    for name in ("sidebar", "most-", "popular", "trending", "related")
)
_HEADLINE_WORDS = 4


def read(content: bytes, url: str, content_type: str) -> Listing:
    page = markup.parse(content, content_type)
    declared_base = page.select_one("base[href]")
    base = (declared_base and addresses.web_address(markup.attribute(declared_base, "href"), url)) or url

    def links(selector: str) -> list[tuple[str, str]]:
        found = ((addresses.web_address(markup.attribute(a, "href"), base), a.text) for a in page.select(selector))
        return [(address, text) for address, text in found if address]

    def on_site(found: list[tuple[str, str]]) -> list[tuple[str, str]]:
        return [
            (address, text)
            for address, text in found
            if addresses.site(address) == addresses.site(url)
            and not addresses.is_home_page(address)
            and addresses.key(address) != addresses.key(url)
            and not _NOT_NEWS.search(address.removeprefix(addresses.origin(address)))
        ]

    title = page.select_one("title")
    listing = Listing("page", markup.line(title and title.text)[:200])
    feeds, every_link = [address for address, _ in links(_FEED_LINKS)], on_site(links("a[href]"))
    feeds = feeds or [address for address, _ in every_link if _FEED_NAME.search(address)]
    listing.feeds = [address for address in dict.fromkeys(feeds) if "comments" not in address]
    others = [address for address, text in every_link if not _is_article(address, text)]
    page.remove("nav, aside, body > footer, [role=navigation], [role=complementary], [role=contentinfo]")
    everywhere = [address for address, text in on_site(links("a[href]")) if _is_article(address, text)]
    page.remove(_BOXES)
    inside = links("main a[href]") or links("a[href]")
    articles = [address for address, text in on_site(inside) if _is_article(address, text)] or everywhere
    articles += [address for address, _ in on_site(links("article :is(h1, h2, h3) a[href]"))]
    listing.entries = [Entry(url=address, found_on=url) for address in dict.fromkeys(articles)]
    listing.children = [Entry(url=address) for address in dict.fromkeys(others) if address not in {*articles, *feeds}]
    return listing


def _is_article(url: str, text: str) -> bool:
    if _FEED_NAME.search(url) or url.endswith(".xml"):
        return False
    path = url.removeprefix(addresses.origin(url))
    return len(text.split()) >= _HEADLINE_WORDS or bool(_SLUG_OR_NUMBER.search(path))
