"""Whether a draft is an article that is stored already, and which stored articles are copies of its story."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from crawler import addresses, dates
from sportsdesk import sketches
from store import articles, links, stories
from store.database import Database
from store.records import Article, Draft

SAME_TEXT = 0.8
OPENING = 100  # characters by which a page is known again after it has grown, as a live blog does


@dataclass(slots=True)
class Copy:
    article: int
    story: int
    likeness: float


def copies_of(db: Database, sketch: bytes | None) -> list[Copy]:
    """The likest first."""
    candidates = stories.candidates(db, sketch) if sketch else []
    scored = (Copy(article, story, sketches.likeness(sketch, theirs)) for article, story, theirs in candidates)
    alike = (copy for copy in scored if copy.likeness >= sketches.SAME_STORY)
    return sorted(alike, key=lambda copy: (-copy.likeness, copy.article))


def of_imported(db: Database, draft: Draft, copies: list[Copy]) -> tuple[str, Article | None]:
    """The draft's key, and the stored article that it is, if any."""
    if not draft.url:
        return _by_content(db, "", draft)
    key = addresses.key(draft.url)
    known = _at(db, key)
    if known and not _could_be(db, known, draft, copies):  # a file that gives one address to many texts
        return _by_content(db, key, draft)
    return key, _twin(db, draft, draft.published, copies, known) or known


def of_crawled(db: Database, draft: Draft, copies: list[Copy], link_id: int) -> tuple[str, Article | None]:
    """Likewise. If its page shows that a feed item was a known article all along, the two become one."""
    key, link = addresses.key(draft.url or ""), links.get(db, link_id)
    known, listed = _at(db, key), articles.get(db, link.article) if link and link.article else None
    published = draft.published or (listed.published_at if listed and not listed.estimated else None)
    known = _twin(db, draft, published, copies, known) or known
    if known and listed and known.id != listed.id and listed.kind == "summary":
        articles.absorb(db, known.id, listed)
        return key, known
    return key, listed or known


def _at(db: Database, key: str) -> Article | None:
    link = links.with_key(db, key)
    return articles.get(db, link.article) if link and link.article else articles.with_key(db, key)


def _by_content(db: Database, address: str, draft: Draft) -> tuple[str, Article | None]:
    content = b" ".join(f"{draft.title}\0{draft.text}".encode().split())
    key = f"{address}#{hashlib.sha256(content).hexdigest()[:24]}"
    known, when = articles.with_key(db, key), draft.published
    if known and when and not known.estimated and abs(known.published - dates.timestamp(when)) > 86400:
        key = f"{key} {when.date()}"  # such as the headline "Cup draw", a year later
        return key, articles.with_key(db, key)
    return key, known


def _could_be(db: Database, known: Article, draft: Draft, copies: list[Copy]) -> bool:
    one_completes_the_other = (known.kind == "summary") != (draft.kind == "summary")
    if one_completes_the_other or any(copy.article == known.id for copy in copies):
        return True
    if draft.title and known.title == draft.title:
        return True
    shorter, longer = sorted((" ".join(text.split()) for text in (articles.text(db, known.id), draft.text)), key=len)
    return shorter[:OPENING] in longer and (len(shorter) >= OPENING or known.title == draft.title)


def _twin(
    db: Database, draft: Draft, published: datetime | None, copies: list[Copy], known: Article | None
) -> Article | None:
    """One text on one site is one article if the dates agree, or failing dates every word, or it is canonical."""
    if draft.kind == "summary" or (known and known.kind != "summary"):
        return None
    for copy in copies:
        twin = articles.get(db, copy.article) if copy.likeness >= SAME_TEXT else None
        if twin and twin.url and addresses.site(twin.url) == addresses.site(draft.url or ""):
            if twin.estimated or not published:
                alike = (twin.title, articles.text(db, twin.id)) == (draft.title, draft.text)
            else:
                alike = published == twin.published_at
            if alike or (draft.canonical and _at(db, addresses.key(draft.canonical)) == twin):
                return twin
    return None
