"""Whole copies of a database, made and checked while it is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from store import migrations
from store.database import Database
from store.errors import StoreError


def copy(db: Database, target: Path) -> None:
    with closing(sqlite3.connect(target)) as copied:
        copied.execute("pragma synchronous = off")
        db.conn.backup(copied)
        copied.execute("pragma journal_mode = wal")


def verify(path: Path) -> None:
    try:
        with closing(Database(path)) as db:
            if (finding := db.value("pragma quick_check(1)")) != "ok":
                raise sqlite3.DatabaseError(finding)
            if not migrations.migrations.applied(db):
                raise StoreError("The database is not Sportsdesk's.")
            migrations.pending(db)
    except sqlite3.DatabaseError as error:
        raise StoreError(f"The database is damaged ({error}).") from None


def holds_anything(db: Database) -> bool:
    tests = ("articles", "sources", "topics", "webhooks", "sports where words != '[]'")
    return any(db.value(f"select 1 from {rows} limit 1") for rows in tests)
