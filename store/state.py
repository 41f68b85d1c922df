"""Single facts about the whole database."""

import secrets
from typing import Any, Literal

from store.database import Database

Key = Literal[
    "served_model",
    "model_held",  # a rollback is in force
    "label_changes",  # how often any label has changed
    "trained_on_changes",  # that count when the last retrain read the labels
    "tuned",  # the parameters that the last search chose, as JSON
    "tuned_at",
    "heartbeat",
    "alerted",  # the concerns that have been sent, as JSON
    "secret",  # signs cookies, and tells this installation's feed entries from another's
    "key_secret",  # the API's token and the feeds' keys follow from it
    "workers",  # what the coordinator last saw of Redis and its workers, as JSON
]


def get(db: Database, key: Key) -> Any:
    return db.value("select value from state where id = ?", [key])


def put(db: Database, key: Key, value: str | float | None) -> None:
    db.run("insert or replace into state values (?, ?)", [key, value])


def count_up(db: Database, key: Key) -> None:
    db.run("insert into state values (?, 1) on conflict do update set value = value + 1", [key])


def secret(db: Database, key: Key, *, replace: bool = False) -> str:
    with db.writing():
        if replace or not get(db, key):
            put(db, key, secrets.token_urlsafe(32))
        return str(get(db, key))
