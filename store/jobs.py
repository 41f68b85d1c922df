"""Jobs that were asked for, are running, or have ended."""

import time
from dataclasses import dataclass
from typing import Literal

from store.database import Database

JobKind = Literal["crawl", "retrain", "tune", "sort", "import", "upkeep"]
JobState = Literal["waiting", "running", "done", "failed", "interrupted"]

SCHEDULED: tuple[JobKind, ...] = ("crawl", "retrain", "tune", "sort", "upkeep")
KEPT_PER_KIND = 200


@dataclass(slots=True, kw_only=True)
class Job:
    id: int
    kind: JobKind
    state: JobState
    asked_by: Literal["schedule", "dashboard", "command"]
    asked: float
    started: float | None
    finished: float | None
    message: str


def get(db: Database, job: int) -> Job | None:
    return db.record(Job, "select * from jobs where id = ?", [job])


def latest(db: Database, kind: JobKind | None = None, limit: int = 100) -> list[Job]:
    return db.records(Job, "select * from jobs where kind = coalesce(?, kind) order by id desc limit ?", [kind, limit])


def active(db: Database) -> list[Job]:
    return db.records(Job, "select * from jobs where state in ('waiting', 'running') order by id")


def last_success(db: Database) -> dict[str, float]:
    return dict(
        db.run(
            "select kind, finished from jobs where id in (select max(id) from jobs where state = 'done' group by kind)"
        )
    )


def request(db: Database, kind: JobKind, asked_by: str) -> int:
    """Ask the daemon for a job. Asking again before it starts changes nothing."""
    with db.writing():
        waiting = db.value("select id from jobs where kind = ? and state = 'waiting'", [kind])
        return waiting or db.add("jobs", {"kind": kind, "state": "waiting", "asked_by": asked_by, "asked": time.time()})


def start(db: Database, kind: JobKind, asked_by: str, job: int | None = None) -> int:
    with db.writing():
        job = job or db.add("jobs", {"kind": kind, "state": "running", "asked_by": asked_by, "asked": time.time()})
        db.change("jobs", job, {"state": "running", "started": time.time()})
        db.run(
            """delete from jobs where kind = ?1
               and id < (select id from jobs where kind = ?1 order by id desc limit 1 offset ?2)""",
            [kind, KEPT_PER_KIND - 1],
        )
    return job


def report(db: Database, job: int, message: str) -> None:
    db.change("jobs", job, {"message": message})


def finish(db: Database, job: int, state: JobState, message: str) -> None:
    """End a job, unless it has ended already."""
    db.run(
        "update jobs set state = ?, message = ?, finished = ? where id = ? and finished is null",
        [state, message, time.time(), job],
    )
