"""One tick of the daemon: see to the jobs that have ended, and start those that are wanted."""

import time
from collections import Counter
from contextlib import closing

from sportsdesk import running, schedule
from sportsdesk.children import Child
from sportsdesk.desk import Desk
from store import jobs, sources, state
from store.database import Database
from store.health import HEARTBEAT_SECONDS

FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 5, 1800
SHORT_CRAWL_SECONDS = 15  # a retrain lets so short a crawl finish, so as to learn from it


class Supervisor:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._children: dict[str, Child] = {}  # by the name of their lock
        self._failures: Counter[str] = Counter()
        self._not_before: dict[str, float] = {}
        self._last_beat = -float("inf")

    def tick(self) -> None:
        with closing(Database(self._desk.database)) as db:
            self._reap(db)
            running.mark_interrupted(self._desk, db)
            for kind in schedule.due(self._desk, db, time.time()):
                if self._may_schedule(db, kind):
                    jobs.request(db, kind, "schedule")
            for job in jobs.active(db):
                if job.state == "waiting" and not self._is_busy(db, running.lock_name(job.kind)):
                    if job.kind == "crawl" and job.asked_by == "dashboard":
                        sources.make_all_due(db)
                    self._children[running.lock_name(job.kind)] = Child(self._desk, job)
            if time.monotonic() - self._last_beat >= HEARTBEAT_SECONDS:
                self._beat(db)
                self._last_beat = time.monotonic()

    def stop(self) -> None:
        for child in self._children.values():
            child.stop()
        with closing(Database(self._desk.database)) as db:
            self._reap(db)

    def _beat(self, db: Database) -> None:
        state.put(db, "heartbeat", time.time())
        if url := self._desk.settings.workers.redis_url:
            from sportsdesk.remote import exchange, protocol

            with protocol.connect(url) as connection:
                exchange.observe(connection, db)
        else:
            state.put(db, "workers", None)

    def _reap(self, db: Database) -> None:
        for name, child in list(self._children.items()):
            if child.has_ended():
                self._failures[name] = 0 if child.settle(db) else self._failures[name] + 1
                del self._children[name]
                wait = min(FIRST_RETRY_SECONDS * 2 ** min(self._failures[name] - 1, 20), LAST_RETRY_SECONDS)
                self._not_before[name] = time.monotonic() + (wait if self._failures[name] else 0)

    def _may_schedule(self, db: Database, kind: jobs.JobKind) -> bool:
        name, crawl = running.lock_name(kind), self._children.get("crawl")
        if name == "retrain" and crawl and time.monotonic() - crawl.began < SHORT_CRAWL_SECONDS:
            return False
        if kind == "sort" and self._is_busy(db, "retrain"):  # which ends by sorting
            return False
        return time.monotonic() >= self._not_before.get(name, 0) and not self._is_busy(db, name)

    def _is_busy(self, db: Database, name: str) -> bool:
        by_command = (job.state == "running" and running.lock_name(job.kind) == name for job in jobs.active(db))
        return name in self._children or any(by_command)
