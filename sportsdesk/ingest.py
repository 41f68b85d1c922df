"""The one way in: every article, crawled or imported, passes through identity, labels, story, sorting and storing."""

import hashlib
import time
from dataclasses import dataclass, replace
from typing import Literal

from crawler import addresses, dates
from sportsdesk import sketches
from sportsdesk.serving import Serving, Text
from store import articles, labels, links, stories, topics
from store.database import Database
from store.records import Article, Draft, LabelOrigin

SAME_TEXT = 0.8

Assessment = tuple[bytes | None, str, tuple[str | None, float, bool]]  # the last three fields of Prepared


@dataclass(slots=True, kw_only=True)
class Arrival:
    draft: Draft
    link: int | None = None  # the link that it was crawled from
    label: tuple[LabelOrigin, list[str]] | None = None
    imported_id: str | None = None
    estimated: bool = False  # its time is a guess that an export passed on
    new_headline: bool = False  # its feed has changed the headline

    def text(self) -> Text:
        return self.draft.title, self.draft.text


@dataclass(slots=True)
class Prepared:
    arrival: Arrival
    sketch: bytes | None
    stamp: str
    answer: tuple[str | None, float, bool]


@dataclass(slots=True)
class Stored:
    article: int
    change: Literal["added", "updated", "unchanged"]
    conflict: bool = False  # it had another label from the same origin


def assess(serving: Serving, db: Database, texts: list[Text]) -> list[Assessment]:
    """Sorting and sketching are the slow half, and need no write lock."""
    stamp, answers = serving.sort(db, texts) if texts else ("", [])
    return [(sketches.sketch(*text), stamp, answer) for text, answer in zip(texts, answers, strict=True)]


def prepare(db: Database, serving: Serving, arrivals: list[Arrival]) -> list[Prepared]:
    return paired(arrivals, assess(serving, db, [arrival.text() for arrival in arrivals]))


def paired(arrivals: list[Arrival], assessments: list[Assessment]) -> list[Prepared]:
    return [Prepared(arrival, *assessment) for arrival, assessment in zip(arrivals, assessments, strict=True)]


def ingest(db: Database, batch: list[Prepared]) -> list[Stored]:
    with db.writing():
        matcher = topics.Matcher(topics.every(db))
        stored = [_store(db, prepared, matcher) for prepared in batch]
        labels.derive(db, {each.article for each in stored})
    return stored


def _store(db: Database, prepared: Prepared, matcher: topics.Matcher) -> Stored:
    arrival, draft = prepared.arrival, prepared.arrival.draft
    copies = _copies(db, prepared.sketch)
    key, old = _identify(db, prepared, copies)
    if not old:
        estimated = arrival.estimated or not draft.published
        stored = Stored(articles.insert(db, key, draft, time.time(), estimated, arrival.imported_id), "added")
    elif (draft := _merged(was := articles.as_draft(db, old), arrival)) != was:
        articles.rewrite(db, old, draft)
        stored = Stored(old.id, "updated")
    else:
        stored = Stored(old.id, "unchanged")
    if stored.change != "unchanged":
        as_prepared = (draft.title, draft.text) == arrival.text()
        story = next((story for article, story, _ in copies if article != stored.article and as_prepared), None)
        sketch = prepared.sketch if as_prepared else sketches.sketch(draft.title, draft.text)
        stories.join(db, stored.article, story or (old.story if old and not as_prepared else stored.article), sketch)
        matcher.file(db, stored.article, draft)
        if as_prepared:  # if not, it is left for the next re-sort
            articles.save_answers(db, prepared.stamp, [(stored.article, *prepared.answer)], live=bool(arrival.link))
    if arrival.link:
        links.attach(db, arrival.link, stored.article)
    if arrival.label:
        origin, named = arrival.label
        before = labels.said(db, stored.article, origin) if old else None
        stored.conflict = before not in (None, named)
        if not (before and origin == "correction"):  # one that was made here is newer than one in an export
            labels.note(db, stored.article, origin, named)
    return stored


def _copies(db: Database, sketch: bytes | None) -> list[tuple[int, int, float]]:
    """(article, story, likeness) for the stored copies of a story, the likest first."""
    found = stories.candidates(db, sketch) if sketch else []
    scored = [(article, story, sketches.likeness(sketch, theirs)) for article, story, theirs in found]
    return sorted((copy for copy in scored if copy[2] >= sketches.SAME_STORY), key=lambda copy: (-copy[2], copy[0]))


def _identify(db: Database, prepared: Prepared, copies: list[tuple[int, int, float]]) -> tuple[str, Article | None]:
    """The article's key, and the stored article that it is, if any."""
    draft, link = prepared.arrival.draft, links.get(db, prepared.arrival.link) if prepared.arrival.link else None
    if not draft.url:
        return _by_content(db, "", draft)
    key = addresses.key(draft.url)
    known = _at(db, key)
    if known and not link and not _could_be(known, draft, copies):  # a file that gives one address to many texts
        return _by_content(db, key, draft)
    listed = articles.get(db, link.article) if link and link.article else None
    dated = (
        replace(draft, published=listed.published_at) if listed and not (draft.published or listed.estimated) else draft
    )
    if (not known or known.kind == "summary") and draft.kind != "summary" and (twin := _twin(db, dated, copies)):
        known = twin
    if known and listed and known.id != listed.id and listed.kind == "summary":
        articles.absorb(db, known.id, listed)
        return key, known
    return key, listed or known


def _by_content(db: Database, address: str, draft: Draft) -> tuple[str, Article | None]:
    content = b" ".join(f"{draft.title}\0{draft.text}".encode().split())
    key = f"{address}#{hashlib.sha256(content).hexdigest()[:24]}"
    known = articles.with_key(db, key)
    if (
        known
        and draft.published
        and not known.estimated
        and abs(known.published - dates.timestamp(draft.published)) > 86400
    ):
        key = f"{key} {draft.published.date()}"  # such as the headline "Cup draw", a year later
        return key, articles.with_key(db, key)
    return key, known


def _at(db: Database, key: str) -> Article | None:
    link = links.with_key(db, key)
    return articles.get(db, link.article) if link and link.article else articles.with_key(db, key)


def _could_be(known: Article, draft: Draft, copies: list[tuple[int, int, float]]) -> bool:
    same_title = known.title == draft.title and (
        bool(draft.title) or known.excerpt[:100] in " ".join(draft.text.split())
    )
    return (
        same_title
        or (known.kind == "summary") != (draft.kind == "summary")
        or any(copy[0] == known.id for copy in copies)
    )


def _twin(db: Database, draft: Draft, copies: list[tuple[int, int, float]]) -> Article | None:
    """The same text on the same site, dated the same or named as canonical, is one article at a second address."""
    for article, _, likeness in copies:
        twin = articles.get(db, article) if likeness >= SAME_TEXT else None
        if twin and twin.url and draft.url and addresses.site(twin.url) == addresses.site(draft.url):
            exact_time = draft.published and draft.published.tzinfo and not twin.estimated
            if (exact_time and draft.published == twin.published_at) or (
                draft.canonical and _at(db, addresses.key(draft.canonical)) == twin
            ):
                return twin
    return None


def _merged(old: Draft, arrival: Arrival) -> Draft:
    """A page outranks its feed item. Apart from that, what is stored stays, unless its publisher has edited it."""
    new = arrival.draft
    published = dates.most_exact(old.published, None if arrival.estimated else new.published)
    if new.kind != "summary" and (old.kind == "summary" or arrival.link):
        stated = {name: value for name in Draft.__dataclass_fields__ if (value := getattr(new, name))}
        tags = list(dict.fromkeys(old.tags + new.tags))
        when = dates.most_exact(new.published, published)
        return replace(replace(old, **stated), tags=tags, published=when, canonical=None)
    edited = replace(old, published=published, url=new.url if arrival.link else old.url)
    if old.kind == "summary":
        edited.text = old.text or new.text
    return replace(edited, title=new.title) if arrival.new_headline or not old.title else edited
