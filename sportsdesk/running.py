"""Run one job under its kind's lock, with a row that shows its progress and how it ended."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sportsdesk import errors
from sportsdesk.desk import Desk
from store import jobs
from store.database import Database
from store.jobs import JobKind

INTERRUPTED = "It was stopped before it finished; nothing is lost."

log = logging.getLogger(__name__)


class Progress:
    """Call it with a sentence. The last one is kept as the job's result."""

    def __init__(self, db: Database, job: int, show: Callable[[str], None]) -> None:
        self._db, self._job, self._show = db, job, show
        self._saved = 0.0
        self.message = ""

    def __call__(self, message: str) -> None:
        self.message = message
        self._show(message)
        if time.monotonic() - self._saved > 1:
            self._saved = time.monotonic()
            jobs.report(self._db, self._job, message)


def lock_name(kind: JobKind) -> str:
    return "retrain" if kind == "tune" else kind


@contextmanager
def running(
    desk: Desk, db: Database, kind: JobKind, job: int | None = None, show: Callable[[str], None] = lambda _: None
) -> Iterator[Progress]:
    """`job` is a row that the daemon has made; a command makes its own."""
    lock = desk.lock(lock_name(kind))
    if desk.is_locked(lock_name(kind)):
        log.info("Waiting for the %s that is running to finish.", lock_name(kind))
    with lock:
        for other in jobs.active(db):
            if other.state == "running" and lock_name(other.kind) == lock_name(kind):
                jobs.finish(db, other.id, "interrupted", INTERRUPTED)
        job = jobs.start(db, kind, "command", job)
        progress = Progress(db, job, show)
        try:
            yield progress
        except BaseException as error:
            with suppress(sqlite3.Error):  # on a full disk, the first error is the one to tell
                if isinstance(error, Exception):
                    jobs.finish(db, job, "failed", errors.explain(error) or f"Unexpected error: {error!r}")
                else:
                    jobs.finish(db, job, "interrupted", INTERRUPTED)
            raise
        jobs.finish(db, job, "done", progress.message)


def mark_interrupted(desk: Desk, db: Database) -> None:
    """A job that shows as running while nobody holds its lock was killed."""
    for job in jobs.active(db):
        if job.state == "running" and not desk.is_locked(lock_name(job.kind)):
            jobs.finish(db, job.id, "interrupted", INTERRUPTED)
