"""Tell a feed from a sitemap from a page by its bytes, whatever its name or type says."""

import gzip
import io
import re
import zlib

from crawler import feeds, sections, sitemaps
from crawler.failures import FetchError
from crawler.listing import MAX_BYTES, Listing

_ROOT_ELEMENT = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(?:\w+:)?(rss|feed|rdf|urlset|sitemapindex|html|body)[\s>]", re.I | re.S
)


def read_listing(content: bytes, url: str, content_type: str = "") -> Listing:
    content = _unpacked(content)
    opening = content[:20_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    root = next((name.lower() for name in _ROOT_ELEMENT.findall(opening) if name), None)
    if opening.startswith(b"{"):
        return feeds.read_json(content, url)
    if root in (b"rss", b"feed", b"rdf"):
        return feeds.read_xml(content, url, content_type)
    if root in (b"urlset", b"sitemapindex"):
        return sitemaps.read_xml(content, url)
    if opening.startswith((b"http://", b"https://")):
        return sitemaps.read_text(content, url)
    return sections.read(content, url, content_type)


def _unpacked(content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise FetchError("The compressed file is damaged", passing=True) from None
    if len(content) > MAX_BYTES:
        raise FetchError(f"The file unpacks to more than the limit of {MAX_BYTES >> 20} MB")
    return content
