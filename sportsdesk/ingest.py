"""The one way in: every article, crawled or imported, passes through identity, labels, story, sorting and storing."""

import time
from dataclasses import dataclass, replace
from typing import Literal

from crawler import dates
from sportsdesk import identity, sketches
from sportsdesk.serving import Serving, Text
from store import articles, labels, links, stories, topics
from store.database import Database
from store.records import UNDATED, Draft, LabelOrigin

Assessment = tuple[bytes | None, str, tuple[str | None, float, bool]]  # the last three fields of Prepared


@dataclass(slots=True, kw_only=True)
class Arrival:
    draft: Draft
    link: int | None = None  # the link that it was crawled from
    label: tuple[LabelOrigin, list[str]] | None = None
    imported_id: str | None = None
    estimated: bool = False  # its time is a guess that an export passed on
    captured: bool = False  # it is a page from a web archive, where a later capture may have more text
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
    copies = identity.copies_of(db, prepared.sketch)
    if arrival.link:
        key, old = identity.of_crawled(db, draft, copies, arrival.link)
    else:
        key, old = identity.of_imported(db, draft, copies)
    if not old:
        stored = Stored(_insert(db, key, arrival), "added")
    elif (draft := _merged(was := articles.as_draft(db, old), arrival)) != was:
        articles.rewrite(db, old, draft)
        stored = Stored(old.id, "updated")
    else:
        stored = Stored(old.id, "unchanged")
    if stored.change != "unchanged":
        matcher.file(db, stored.article, draft)
        if old and (draft.title, draft.text) != arrival.text():  # a mix of old and new, which the next re-sort answers
            stories.join(db, old.id, old.story, sketches.sketch(draft.title, draft.text))
        else:
            story = next((copy.story for copy in copies if copy.article != stored.article), stored.article)
            stories.join(db, stored.article, story, prepared.sketch)
            articles.save_answers(db, prepared.stamp, [(stored.article, *prepared.answer)], live=bool(arrival.link))
    if arrival.link:
        links.attach(db, arrival.link, stored.article)
    if arrival.label:
        _label(db, stored, *arrival.label)
    return stored


def _insert(db: Database, key: str, arrival: Arrival) -> int:
    draft, now = arrival.draft, time.time()
    estimated = arrival.estimated or not draft.published
    facts = {"imported_id": arrival.imported_id, "estimated": estimated, "first_seen": now, "published": now}
    if estimated and not (arrival.link or arrival.captured):  # any time that it has is when it was first seen
        facts |= {"published": UNDATED, "first_seen": dates.timestamp(draft.published) if draft.published else now}
        draft = replace(draft, published=None)
    return articles.insert(db, key, draft, **facts)


def _label(db: Database, stored: Stored, origin: LabelOrigin, named: list[str]) -> None:
    before = None if stored.change == "added" else labels.said(db, stored.article, origin)
    stored.conflict = before not in (None, named)
    if not (before and origin == "correction"):  # one that was made here is newer than one in an export
        labels.note(db, stored.article, origin, named)


def _merged(old: Draft, arrival: Arrival) -> Draft:
    """A page outranks its feed item. Apart from that, what is stored stays, unless its publisher has edited it."""
    new = arrival.draft
    stated_time = None if arrival.estimated else new.published
    published = dates.most_exact(old.published, stated_time)
    has_grown = arrival.captured and len(new.text) > len(old.text)
    if new.kind != "summary" and (old.kind == "summary" or arrival.link or has_grown):
        stated = {name: value for name in Draft.__dataclass_fields__ if (value := getattr(new, name))}
        tags = list(dict.fromkeys(old.tags + new.tags))
        when = dates.most_exact(stated_time, published)
        return replace(replace(old, **stated), tags=tags, published=when, canonical=None)
    edited = replace(old, published=published, url=new.url if arrival.link else old.url)
    if old.kind == "summary":
        edited.text = old.text or new.text
    return replace(edited, title=new.title) if arrival.new_headline or not old.title else edited
