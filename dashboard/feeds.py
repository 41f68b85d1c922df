"""Atom and JSON Feed for each sport, topic and search, with one entry a story."""

import hashlib
import json
import re
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlencode

from feedgen.feed import FeedGenerator
from flask import Blueprint, Response, abort, request, session, url_for
from werkzeug import Response as AnyResponse

from dashboard import access, queries
from dashboard.context import absolute, classes, db, or_404, site
from store import browsing, state, topics
from store.browsing import ALL_SPORTS, Filter
from store.records import Article

ENTRIES = 50
IPTC = "http://cv.iptc.org/newscodes/mediatopic/"
_FILTERS = ("q", "sport", "publisher")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

blueprint = Blueprint("feeds", __name__, url_prefix="/feeds")


@dataclass(slots=True)
class Feed:
    id: uuid.UUID
    title: str
    page: str
    articles: list[Article]
    installation: uuid.UUID

    def entry_id(self, article: Article) -> str:
        return uuid.uuid5(self.installation, str(article.story)).urn


def links(name: str, **filters: str | None) -> dict[str, str]:
    """A feed's address in each format, with its key if it needs one."""
    given = {field: value for field, value in filters.items() if value}
    key = {} if _is_public(name) else {"key": access.key_for(_identity(name, given))}
    return {form: url_for("feeds.feed", name=name, form=form, **given, **key) for form in ("atom", "json")}  # type: ignore[arg-type]


@blueprint.get("/<path:name>.<any(atom, json):form>")
def feed(name: str, form: str) -> AnyResponse:
    filters = {field: request.args[field] for field in _FILTERS if name == "search" and request.args.get(field)}
    identity = _identity(name, filters)
    if not (
        _is_public(name)
        or session.get("signed_in")
        or access.matches(request.args.get("key", ""), access.key_for(identity))
    ):
        abort(403, "This feed needs its key; copy its address from the dashboard.")
    title, page, wanted = _subject(name, filters)
    wanted.without_video_and_live = request.args.get("videos_and_live") != "1"
    installation = uuid.UUID(bytes=hashlib.sha256(state.get(db(), "secret").encode()).digest()[:16])
    found = browsing.newest(db(), wanted, ENTRIES)
    content = Feed(uuid.uuid5(installation, identity), f"Sportsdesk: {title}", absolute(page), found, installation)
    if form == "atom":
        response = Response(_atom(content), mimetype="application/atom+xml")
    else:
        response = Response(_json_feed(content), mimetype="application/feed+json")
    response.add_etag()
    return response.make_conditional(request)


def _subject(name: str, filters: dict[str, str]) -> tuple[str, str, Filter]:
    if name == "search":
        query, sport = filters.get("q", ""), filters.get("sport")
        wanted = Filter(query=query, sport=sport and queries.class_named(sport), publisher=filters.get("publisher"))
        return query or "everything", f"{url_for('reading.search')}?{urlencode(filters)}", wanted
    if number := re.fullmatch(r"topics/([0-9]{1,15})", name):
        topic = or_404(topics.get(db(), int(number[1])))
        return topic.name, url_for("topics.show", topic_id=topic.id), Filter(topic=topic)
    sport = queries.class_named(name)
    title = classes()[sport].name if sport in classes() else "all sport" if sport == ALL_SPORTS else sport
    return title, url_for("reading.sport", sport=sport), Filter(sport=sport)


def _atom(content: Feed) -> bytes:
    atom = FeedGenerator()
    atom.id(content.id.urn)
    atom.title(_xml_safe(content.title))
    atom.generator("Sportsdesk")
    atom.link([{"href": content.page, "rel": "alternate"}, {"href": _own_address(), "rel": "self"}])
    atom.updated(datetime.fromtimestamp(int(max((article.first_seen for article in content.articles), default=0)), UTC))
    for article in content.articles:
        entry = atom.add_entry(order="append")
        entry.id(content.entry_id(article))
        entry.title(_xml_safe(article.title or article.excerpt) or "Untitled")
        entry.link(href=_xml_safe(_link(article)), rel="alternate")
        entry.summary(_xml_safe(article.excerpt))
        entry.published(article.published_at)
        entry.updated(article.published_at)
        entry.author(name=_xml_safe(article.publisher or "") or "Unknown")
        if sport := classes().get(article.sport or ""):
            entry.category(term=sport.id, label=_xml_safe(sport.name))
            if sport.iptc:
                entry.category(term=f"medtop:{sport.iptc}", scheme=IPTC, label=_xml_safe(sport.name))
    written: bytes = atom.atom_str()
    return written


def _json_feed(content: Feed) -> str:
    items = []
    for article in content.articles:
        sport = classes().get(article.sport or "")
        items.append(
            {
                "id": content.entry_id(article),
                "url": _link(article),
                "title": article.title,
                "content_text": article.excerpt,
                "date_published": article.published_at.isoformat(),
                "authors": [{"name": article.publisher}] if article.publisher else [],
                "tags": [sport.name] if sport else [],
                "_sportsdesk": {"sport": article.sport, "iptc": sport and sport.iptc and f"{IPTC}{sport.iptc}"},
            }
        )
    heading = {"title": content.title, "home_page_url": content.page, "feed_url": _own_address()}
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", **heading, "items": items})


def _link(article: Article) -> str:
    return article.url or absolute(url_for("reading.article", article_id=article.id))


def _own_address() -> str:
    return absolute(f"{request.script_root}{request.path}?{urlencode(request.args)}".rstrip("?"))


def _is_public(name: str) -> bool:
    return not access.is_protected() or bool({name, "*"} & set(site().settings.public_feeds))


def _identity(name: str, filters: dict[str, str]) -> str:
    return f"feed {name}?{urlencode(sorted(filters.items()))}"


def _xml_safe(text: str) -> str:
    return _NOT_XML.sub("", text)
