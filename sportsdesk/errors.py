"""Expected failures, as one sentence that names the cause and the fix."""

import errno
import sqlite3

from classify.errors import ClassifyError
from store.errors import StoreError

_DISK_FULL = "The disk is full; make room, and the work will carry on from where it stopped."


class UserError(Exception):
    """A refusal whose message names the cause and the fix."""


def explain(error: BaseException) -> str | None:
    """The sentence for an expected error; None for a bug."""
    if isinstance(error, UserError | StoreError | ClassifyError):
        return str(error)
    if isinstance(error, sqlite3.DatabaseError):
        name = getattr(error, "sqlite_errorname", "")
        return {
            "FULL": _DISK_FULL,
            "IOERR": "The database could not be written; check that the disk has room and is healthy.",
            "BUSY": "The database stayed locked; close any other program that is writing to it.",
            "READONLY": "The database is read-only; check the data folder's permissions.",
            "CANTOPEN": "The database could not be opened; check the data folder's permissions and free space.",
            "CORRUPT": "The database is damaged; bring back a backup with `sportsdesk restore`.",
            "NOTADB": "The database file is not a database; bring back a backup with `sportsdesk restore`.",
        }.get("".join(name.split("_")[1:2]))
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _DISK_FULL
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}; check the path and its permissions."
    return None
