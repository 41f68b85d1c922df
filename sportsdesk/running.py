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
        mark_interrupted(desk, db, just_taken=lock_name(kind))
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


def mark_interrupted(desk: Desk, db: Database, just_taken: str | None = None) -> None:
    """A job that shows as running while its lock is free, or was until just now, was killed."""
    for job in jobs.active(db):
        name = lock_name(job.kind)
        if job.state == "running" and (name == just_taken or not desk.is_locked(name)):
            jobs.finish(db, job.id, "interrupted", INTERRUPTED)
