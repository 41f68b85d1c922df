"""Writing articles, and reading them one by one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC
from typing import Any

from store import labels, search, stories
from store.database import Database, columns
from store.records import Article, Draft

EXCERPT_LENGTH = 280
SELECT = f"select {columns(Article, 'articles')} from articles"


def get(db: Database, article: int) -> Article | None:
    return db.record(Article, f"{SELECT} where id = ?", [article])


def with_key(db: Database, key: str) -> Article | None:
    return db.record(Article, f"{SELECT} where key = ?", [key])


def text(db: Database, article: int) -> str:
    return db.value("select text from texts where id = ?", [article]) or ""


def as_draft(db: Database, article: Article) -> Draft:
    shared = {name: getattr(article, name) for name in Draft.__dataclass_fields__ if hasattr(article, name)}
    when = None if article.estimated else article.published_at
    return replace(Draft(**shared), text=text(db, article.id), published=when)


def count(db: Database) -> int:
    return int(db.value("select count(*) from articles"))


def any_stored(db: Database) -> bool:
    return bool(db.value("select 1 from articles limit 1"))


def expired(db: Database, before: float, limit: int) -> list[Article]:
    """Those published and stored before a time, corrected ones excepted."""
    sql = f"{SELECT} where published < ?1 and first_seen < ?1 and label_from is not 'correction' limit ?2"
    return db.records(Article, sql, [before, limit])


def insert(db: Database, key: str, draft: Draft, **facts: Any) -> int:
    """`facts` fill the columns that the draft does not."""
    article = db.add("articles", {"key": key, "utc_offset": 0} | facts | _columns(draft))
    db.run("insert into texts values (?, ?)", [article, draft.text])
    search.index(db, article, draft.title, draft.text, draft.tags)
    return article


def rewrite(db: Database, old: Article, draft: Draft) -> None:
    """Replace an article's content. Its labels stay; its answer and its sketch need doing again."""
    _unindex(db, old)
    dated = {"estimated": False} if draft.published else {}
    db.change("articles", old.id, _columns(draft) | dated | {"sorter": ""})
    db.change("texts", old.id, {"text": draft.text})
    search.index(db, old.id, draft.title, draft.text, draft.tags)


def absorb(db: Database, kept: int, twin: Article) -> None:
    """Two rows have turned out to be one article: move the twin's labels and addresses over, and drop it."""
    db.run("update or ignore evidence set article = ? where article = ?", [kept, twin.id])
    db.run("update links set article = ? where article = ?", [kept, twin.id])
    delete(db, twin)


def delete(db: Database, article: Article) -> None:
    _unindex(db, article)
    db.run("delete from articles where id = ?", [article.id])
    if article.label_from:
        labels.mark_changed(db)


def save_answers(
    db: Database, sorter: str, answers: Iterable[tuple[int, str | None, float, bool]], *, live: bool = False
) -> None:
    """Keep (article, sport, confidence, unsure). With `live`, a first answer on a full text is also kept for good."""
    db.conn.executemany(
        """update articles set
               predicted = (select coalesce(under, id) from sports where id = ?2), confidence = ?3, unsure = ?4,
               sorter = ?5, first_predicted = coalesce(first_predicted, iif(?6 and kind != 'summary', ?2, null))
           where id = ?1""",
        [(*answer, sorter, live) for answer in answers],
    )


def sorted_otherwise(db: Database, sorter: str, limit: int = -1) -> list[int]:
    """Articles whose answer came from another model or other sports than today's."""
    return db.column(
        "select id from articles where sorter < :id union all select id from articles where sorter > :id limit :most",
        {"id": sorter, "most": limit},
    )


def texts(db: Database, ids: list[int]) -> Iterator[tuple[int, str, str]]:
    return db.run(
        "select id, title, text from articles join texts using (id) where id in (select value from json_each(?))", [ids]
    )


def _unindex(db: Database, article: Article) -> None:
    search.index(db, article.id, article.title, text(db, article.id), article.tags, remove=True)
    stories.forget(db, article.id)


def _columns(draft: Draft) -> dict[str, Any]:
    opening = " ".join(draft.text[: 2 * EXCERPT_LENGTH].split())
    values = {
        "url": draft.url,
        "title": draft.title,
        "excerpt": opening if len(opening) <= EXCERPT_LENGTH else opening[:EXCERPT_LENGTH].rsplit(" ", 1)[0] + "…",
        "publisher": draft.publisher,
        "authors": draft.authors,
        "language": draft.language,
        "image": draft.image,
        "tags": draft.tags,
        "kind": draft.kind,
    }
    if not draft.published:
        return values
    when = draft.published if draft.published.tzinfo else draft.published.replace(tzinfo=UTC)
    offset = when.utcoffset()
    return values | {"published": when.timestamp(), "utc_offset": int(offset.total_seconds()) if offset else 0}
