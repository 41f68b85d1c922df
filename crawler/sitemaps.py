"""Sitemaps, their indexes and news sitemaps."""

import calendar
import html
import io
import re
from datetime import UTC, datetime

from lxml import etree

from crawler import addresses, dates, markup
from crawler.feeds import MAX_TITLE
from crawler.listing import Listing
from store.records import Entry

# libxml2 recovers from a bare ampersand by dropping what follows it, which would change the address.
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)
_PERIOD_IN_NAME = re.compile(r"(?<!\d)(20[0-4]\d|199\d)(?:[-_/]?(0[1-9]|1[0-2])(?:[-_/]?[0-3]\d)?)?(?!\d)")


def read_xml(content: bytes, url: str) -> Listing:
    if b"\0" not in content[:4]:  # UTF-16 cannot be mended byte by byte
        content = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", content[content.find(b"<") :])
    listing = Listing("sitemap")
    nodes = etree.iterparse(io.BytesIO(content), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False)
    for _, node in nodes:
        if entry := _entry(node, url):
            (listing.entries if node.tag.endswith("url") else listing.children).append(entry)
        node.clear()
    periods = [_end_of_period_named(child.url) for child in listing.children]
    if periods.count(None) < 1000:  # or the few that look like years are serial numbers
        for child, period in zip(listing.children, periods, strict=True):
            child.published = child.published or period
    return listing


def read_text(content: bytes, url: str) -> Listing:
    found = (addresses.resolve("", line) for line in content.decode("utf-8-sig", "replace").splitlines())
    return Listing("sitemap", entries=[Entry(url=address, found_on=url) for address in found if address])


def _entry(node: etree._Element, sitemap_url: str) -> Entry | None:
    if not (url := addresses.resolve(sitemap_url, node.findtext("{*}loc") or node.text)):
        return None
    news = {part.tag.rpartition("}")[2]: part.text for part in node.iterfind("{*}news/*")}
    return Entry(
        url=url,
        title=html.unescape(markup.line(news.get("title")))[:MAX_TITLE],
        published=dates.plausible(dates.parse(news.get("publication_date") or node.findtext("{*}lastmod"))),
        found_on=sitemap_url,
    )


def _end_of_period_named(url: str) -> datetime | None:
    """`sitemap-2014-03.xml` holds nothing later than March 2014."""
    if not (found := _PERIOD_IN_NAME.search(url.removeprefix(addresses.origin(url)))):
        return None
    year, month = int(found[1]), int(found[2] or 12)
    return datetime(year, month, calendar.monthrange(year, month)[1], 23, 59, tzinfo=UTC)
