"""Lists of subscriptions, as feed readers exchange them."""

from collections.abc import Iterable
from dataclasses import dataclass

import listparser
from lxml import etree

from crawler import markup


@dataclass(slots=True)
class Subscription:
    url: str
    title: str
    folders: list[str]


def read(text: str) -> list[Subscription]:
    # As ASCII bytes: listparser fetches a string, and would believe a declared encoding that no longer holds.
    body = text[text.find("?>") + 2 :] if text.lstrip().startswith("<?xml") else text
    found = listparser.parse(body.encode("ascii", "xmlcharrefreplace"))
    return [
        Subscription(feed.url, markup.line(feed.title), [name for path in feed.get("categories", ()) for name in path])
        for feed in found.feeds
    ]


def write(subscriptions: Iterable[Subscription]) -> bytes:
    opml = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(opml, "head"), "title").text = "Sportsdesk sources"
    body = etree.SubElement(opml, "body")
    folders: dict[str, etree._Element] = {}
    for subscription in subscriptions:
        parent = body
        for name in subscription.folders[:1]:
            if name not in folders:
                folders[name] = etree.SubElement(body, "outline", text=name, title=name)
            parent = folders[name]
        title = subscription.title or subscription.url
        etree.SubElement(parent, "outline", type="rss", text=title, title=title, xmlUrl=subscription.url)
    return etree.tostring(opml, encoding="utf-8", xml_declaration=True, pretty_print=True)
