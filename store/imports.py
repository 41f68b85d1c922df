"""How far each web archive has been imported."""

from store.database import Database


def offset(db: Database, archive: str) -> int:
    return db.value("select offset from imports where id = ?", [archive]) or 0


def advance(db: Database, archive: str, to: int) -> None:
    db.run(
        "insert into imports values (?, ?) on conflict do update set offset = max(offset, excluded.offset)",
        [archive, to],
    )
