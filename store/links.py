"""The queue of addresses to fetch, and the outcome of every address ever listed."""

from dataclasses import asdict, dataclass
from typing import Any

from store import labels
from store.database import Database, columns
from store.records import Link

_SELECT = f"select {columns(Link, 'links')} from links"
# A due time more than two days off means that the clock went back.
_DUE = "state = 'waiting' and (:now is null or links.due <= :now or links.due > :now + 172800)"


@dataclass(slots=True, kw_only=True)
class Sighting:
    """What one source says of one link."""

    link: int
    source: int
    guid: str | None
    title: str
    named: list[str]
    vouched: bool


def get(db: Database, link: int) -> Link | None:
    return db.record(Link, f"{_SELECT} where id = ?", [link])


def with_key(db: Database, key: str) -> Link | None:
    return db.record(Link, f"{_SELECT} where key = ?", [key])


def with_guid(db: Database, source: int, guid: str) -> Link | None:
    return db.record(
        Link, f"{_SELECT} join sightings on link = id where sightings.source = ? and guid = ? limit 1", [source, guid]
    )


def add(db: Database, key: str, **values: Any) -> int:
    return db.add("links", {"key": key} | values)


def update(db: Database, link: int, **values: Any) -> None:
    db.change("links", link, values)


def readdress(db: Database, link: Link, key: str, url: str) -> None:
    """Move a link to a new address. The old one keeps a row, so that it is still known."""
    old_key = db.value("select key from links where id = ?", [link.id])
    update(db, link.id, key=key, url=url)
    values = {name: value for name, value in asdict(link).items() if name != "id"}
    add(db, old_key, **values | {"state": "stored", "reason": f"Its address was changed to {url}"})


def sighting(db: Database, link: int, source: int) -> Sighting | None:
    return db.record(Sighting, "select * from sightings where link = ? and source = ?", [link, source])


def sight(db: Database, seen: Sighting) -> None:
    db.run("insert or replace into sightings values (:link, :source, :guid, :title, :named, :vouched)", asdict(seen))


def attach(db: Database, link: int, article: int) -> None:
    """Tie a link to its article, which inherits what each source said of the link."""
    update(db, link, article=article)
    for source, named, vouched in db.run("select source, named, vouched from sightings where link = ?", [link]):
        labels.note(db, article, "section", named, source, vouched)


def waiting(db: Database, source: int, now: float | None, limit: int) -> list[Link]:
    """A source's links that are due `now` (with None, all that wait), newest first."""
    return db.records(
        Link,
        f"{_SELECT} where source = :source and {_DUE} order by published desc, id limit :limit",
        {"source": source, "now": now, "limit": limit},
    )


def sources_waiting(db: Database, now: float | None) -> list[int]:
    return db.column(
        f"""select id from sources where not paused and not removed
            and exists (select 1 from links where source = sources.id and {_DUE})""",
        {"now": now},
    )


def count_waiting(db: Database) -> int:
    return int(
        db.value(
            """select count(*) from links join sources on sources.id = source
               where state = 'waiting' and not paused and not removed"""
        )
    )
