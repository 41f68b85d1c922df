"""RSS, Atom, RDF and JSON Feed."""

import io
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from typing import Any

import feedparser

from crawler import addresses, dates, markup
from crawler.failures import FetchError
from crawler.listing import Listing
from store.records import Entry

MAX_SUMMARY = 2000
MAX_TITLE = 500
PLACEHOLDERS = {"null", "none", "nil", "undefined", "n/a", "na", "no description", "read more", "comments", ""}
_REFERENCES = re.compile(rb"(?:&#(?:\d{5,12}|[xX][0-9a-fA-F]{4,12});)+")


def read_xml(content: bytes, url: str, content_type: str) -> Listing:
    parameters = content_type.partition(";")[2]  # the charset counts, but the type is often wrong
    # A stream, because feedparser opens bytes that look like a file name. The markup becomes text, so it needs no
    # sanitising.
    parsed = feedparser.parse(
        io.BytesIO(_REFERENCES.sub(_mended, content.lstrip())),
        response_headers={"content-location": url, "content-type": f"application/xml;{parameters}"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    return _listing(_xml_text(parsed.feed.get("title_detail")), (_xml_entry(item, url) for item in parsed.entries))


def read_json(content: bytes, url: str) -> Listing:
    try:
        feed = json.loads(content, strict=False)
        items = _objects(feed["items"])
    except (ValueError, KeyError, RecursionError):
        raise FetchError("The reply is JSON, but not a JSON Feed") from None
    return _listing(markup.line(feed.get("title")), (_json_entry(item, url) for item in items))


def _mended(references: re.Match[bytes]) -> bytes:
    """An emoji written as two surrogates, or a number beyond Unicode, would make feedparser drop the whole feed."""
    numbers = [int(n[1:], 16) if n[:1] in b"xX" else int(n) for n in references[0][2:-1].split(b";&#")]
    text = "".join(chr(number) for number in numbers if number <= sys.maxunicode)
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(f"&#{ord(character)};" for character in whole).encode()


def _xml_entry(item: Any, feed_url: str) -> Entry | None:
    stated = dict(item)  # without feedparser's aliases, which warn
    link = stated.get("feedburner_origlink") or stated.get("link")
    if not (url := addresses.resolve(feed_url, link) or addresses.web_address(stated.get("id"))):
        return None
    pictures = [
        *(media.get("url") for media in stated.get("media_content", ()) if "video" not in media.get("type", "")),
        *(media.get("url") for media in stated.get("media_thumbnail", ())),
        *(other.get("href") for other in stated.get("links", ()) if other.get("type", "").startswith("image")),
    ]
    return Entry(
        url=url,
        title=_xml_text(stated.get("title_detail")),
        summary=markup.text_of(stated.get("summary") or ""),
        published=dates.most_exact(
            *(dates.parse_in_any_language(stated.get(name)) for name in ("published", "updated"))
        ),
        guid=stated.get("id", "").removeprefix(addresses.origin(feed_url)),  # feedparser resolves it like a link
        categories=_lines(tag.get("label") or tag.get("term") for tag in stated.get("tags", ())),
        authors=_lines(author.get("name") for author in stated.get("authors", ())),
        image=addresses.web_address(next(filter(None, pictures), None), feed_url),
        found_on=feed_url,
    )


def _json_entry(item: dict[str, Any], feed_url: str) -> Entry | None:
    text = {name: markup.line(value) for name, value in item.items()}
    if not (url := addresses.resolve(feed_url, text.get("url")) or addresses.web_address(text.get("id"))):
        return None
    return Entry(
        url=url,
        title=text.get("title", ""),
        summary=text.get("summary") or text.get("content_text") or markup.text_of(text.get("content_html", "")),
        published=dates.most_exact(dates.parse(text.get("date_published")), dates.parse(text.get("date_modified"))),
        guid=str(item.get("id", "")),
        categories=_lines(item["tags"]) if isinstance(item.get("tags"), list) else [],
        authors=_lines(author.get("name") for author in _objects(item.get("authors") or [item.get("author")])),
        image=addresses.web_address(text.get("image"), feed_url),
        found_on=feed_url,
    )


def _listing(title: str, found: Iterable[Entry | None]) -> Listing:
    entries = [entry for entry in found if entry]
    uses = Counter(entry.guid for entry in entries)
    for entry in entries:
        entry.guid = markup.line(entry.guid) or None if uses[entry.guid] == 1 else None
        entry.title = _unless_placeholder(entry.title[:MAX_TITLE])
        entry.summary = _unless_placeholder(entry.summary[:MAX_SUMMARY])
    return Listing("feed", title[:MAX_TITLE], entries)


def _xml_text(detail: Any) -> str:
    if not detail:
        return ""
    return markup.line(detail["value"] if detail["type"] == "text/plain" else markup.text_of(detail["value"]))


def _unless_placeholder(text: str) -> str:
    return "" if text.strip(" .…-[]()").casefold() in PLACEHOLDERS else text


def _lines(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(markup.line, values))))


def _objects(values: object) -> list[dict[str, Any]]:
    return [value for value in values if isinstance(value, dict)] if isinstance(values, list) else []
