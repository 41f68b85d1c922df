"""The database's format, as the steps that build it. A released step never changes."""

from importlib.resources import files

import sqlite_utils

from store.database import Database
from store.errors import StoreError

migrations = sqlite_utils.Migrations("sportsdesk")


@migrations()
def create_tables(db: sqlite_utils.Database) -> None:
    db.executescript(files("store").joinpath("schema.sql").read_text(encoding="utf-8"))


def pending(db: Database) -> bool:
    """Whether the database needs steps applied. One that this release does not understand is refused, unwritten."""
    applied = {step.name for step in migrations.applied(db)}
    if not applied and set(db.table_names()) - {migrations.migrations_table}:
        raise StoreError(f"{db.path} is not a Sportsdesk database; choose another data folder with --data.")
    if applied - {step.name for step in migrations._migrations}:
        raise StoreError(f"{db.path} was written by a newer release of Sportsdesk; upgrade to open it.")
    return bool(migrations.pending(db))


def set_up_file(db: Database) -> None:
    """What cannot be set inside a transaction. An article's text fills a 4 KB page badly."""
    db.run("pragma page_size = 16384")
    db.enable_wal()
