"""The daemon's jobs, each in a process of its own with a deadline."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time

from sportsdesk import errors, logs, running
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
        self._process = multiprocessing.get_context("spawn").Process(target=_main, args=(desk, job))
        self._process.start()

    def has_ended(self) -> bool:
        if self._process.is_alive() and time.monotonic() - self.began > 60 * self._minutes:
            self._kill("failed", f"It was ended at its deadline of {self._minutes:g} minutes.")
        return not self._process.is_alive()

    def stop(self) -> None:
        """Every job is safe to kill at any moment, so none is asked to wind down."""
        self._kill("interrupted", running.INTERRUPTED)

    def settle(self, db: Database) -> bool:
        """Close the row of a job that could not do so itself, and return whether the job succeeded."""
        died = f"Its process died (exit code {self._process.exitcode})."
        jobs.finish(
            db, self.job.id, *(self._ending or ("interrupted" if (self._process.exitcode or 0) < 0 else "failed", died))
        )
        job = jobs.get(db, self.job.id) or self.job
        if job.state != "done" or job.kind != "crawl" or "stored: 0" not in job.message:
            log.log(
                logging.ERROR if job.state == "failed" else logging.INFO, "%s %s. %s", job.kind, job.state, job.message
            )
        self._process.close()
        return job.state == "done"

    def _kill(self, state: jobs.JobState, message: str) -> None:
        self._ending = state, message
        self._process.kill()
        self._process.join()


def _main(desk: Desk, job: Job) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the daemon does the stopping
    threading.Thread(target=exit_with_parent, daemon=True).start()
    logs.to_standard_error(timed=True)
    try:
        db = desk.open()
        with running.running(desk, db, job.kind, job.id) as tell:
            tell(_work(desk, db, job, tell))
    except Exception as error:
        if not errors.explain(error):
            log.exception("The %s job failed", job.kind)
        sys.exit(1)


def _work(desk: Desk, db: Database, job: Job, tell: running.Progress) -> str:
    if job.kind == "crawl":
        from sportsdesk import crawling

        return crawling.crawl(desk, db, tell, everything=False).summary()
    if job.kind == "sort":
        from sportsdesk.serving import Serving
        from sportsdesk.sorting import resort

        return f"Sorted {resort(Serving(desk), db, tell):,} articles again"
    if job.kind == "upkeep":
        from sportsdesk import upkeep

        return upkeep.run(desk, db)
    from sportsdesk import retraining

    return retraining.retrain(desk, db, tell, tune=job.kind == "tune").summary


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
