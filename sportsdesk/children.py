"""The daemon's jobs, each in a process of its own with a deadline."""

import logging
import time

from crawler.processes import Process
from sportsdesk import running
from sportsdesk.desk import Desk
from store import jobs
from store.database import Database
from store.jobs import Job

log = logging.getLogger(__name__)


class Child:
    def __init__(self, desk: Desk, job: Job) -> None:
        self.job, self.began = job, time.monotonic()
        deadlines = desk.settings.jobs
        self._minutes = deadlines.crawl_deadline_minutes if job.kind == "crawl" else deadlines.deadline_minutes
        self._ending: tuple[jobs.JobState, str] | None = None
        self._process = Process("sportsdesk.job_process")
        self._process.send((desk, job))

    def has_ended(self) -> bool:
        if self._process.poll() is None and time.monotonic() - self.began > 60 * self._minutes:
            self._kill("failed", f"It was ended at its deadline of {self._minutes:g} minutes.")
        return self._process.poll() is not None

    def stop(self) -> None:
        """Every job is safe to kill at any moment, so none is asked to wind down."""
        self._kill("interrupted", running.INTERRUPTED)

    def settle(self, db: Database) -> bool:
        """Close the row of a job that could not do so itself, and return whether the job succeeded."""
        self._process.end()
        code = self._process.returncode
        state, message = self._ending or ("interrupted" if code < 0 else "failed", f"It died (exit code {code}).")
        jobs.finish(db, self.job.id, state, message)
        job = jobs.get(db, self.job.id) or self.job
        if job.state != "done" or job.kind != "crawl" or "stored: 0" not in job.message:
            level = logging.ERROR if job.state == "failed" else logging.INFO
            log.log(level, "%s %s. %s", job.kind, job.state, job.message)
        return job.state == "done"

    def _kill(self, state: jobs.JobState, message: str) -> None:
        self._ending = state, message
        self._process.end()
