"""The feeds, sitemaps and pages that are crawled."""

from typing import Any

from store import labels
from store.database import Database, columns
from store.errors import StoreError
from store.records import Source

_SELECT = f"select {columns(Source)} from sources"


def every(db: Database) -> list[Source]:
    return db.records(Source, f"{_SELECT} where not removed order by id")


def get(db: Database, source: int) -> Source | None:
    return db.record(Source, f"{_SELECT} where id = ? and not removed", [source])


def with_url(db: Database, url: str) -> Source | None:
    return db.record(Source, f"{_SELECT} where url = ? and not removed", [url])


def find(db: Database, id_or_url: str) -> Source:
    found = db.record(Source, f"{_SELECT} where ? in (url, cast(id as text)) and not removed", [id_or_url])
    if not found:
        raise StoreError(f"There is no source {id_or_url!r}; `sources list` shows their numbers and addresses.")
    return found


def is_active(db: Database, source: int) -> bool:
    return bool(db.value("select not paused and not removed from sources where id = ?", [source]))


def ever_had_one(db: Database) -> bool:
    return bool(db.value("select 1 from sources"))


def due(db: Database, now: float, within: float = 0) -> list[Source]:
    """A poll dated in the future means that the clock went back, so its due time cannot be trusted."""
    return db.records(
        Source,
        f"{_SELECT} where not removed and not paused and (due <= ? or polled > ?) order by due",
        [now + within, now + 60],
    )


def make_all_due(db: Database) -> None:
    with db.writing():
        db.run("update sources set due = 0")
        db.run("update links set due = 0 where state = 'waiting'")


def add(db: Database, url: str, **choices: Any) -> Source:
    """Add a source, or bring back and update the one at this address."""
    with db.writing():
        source = db.value("select id from sources where url = ?", [url]) or db.add("sources", {"url": url})
        edit(db, source, removed=False, **choices)
        return find(db, str(source))


def edit(db: Database, source: int, **choices: Any) -> None:
    """Change what a user chose. Labels follow a change of sport, and the next poll reads everything afresh."""
    with db.writing():
        db.change("sources", source, choices | {"validators": {}, "due": 0})
        if choices.keys() & {"sport", "means"}:
            labels.derive(db, labels.listed_by(db, source))


def remove(db: Database, source: int) -> None:
    """Its articles and their labels stay."""
    db.change("sources", source, {"removed": True})


def record(db: Database, source: int, **learned: Any) -> None:
    db.change("sources", source, learned)


def move(db: Database, source: int, url: str) -> None:
    db.run("update or ignore sources set url = ? where id = ?", [url, source])


def count_body(db: Database, source: int, found: bool) -> None:
    db.run("update sources set bodiless = iif(?, 0, bodiless + 1) where id = ?", [found, source])
