"""What the process of one of the daemon's jobs runs. It imports only what its kind of job needs."""

import logging
import sys
import threading

from crawler.processes import Parent
from sportsdesk import errors, logs, running
from sportsdesk.desk import Desk
from store.database import Database
from store.jobs import Job

log = logging.getLogger(__name__)


def main() -> None:
    parent = Parent()
    if not (order := next(parent.messages(), None)):
        return
    desk, job = order
    threading.Thread(target=parent.follow_in_death, daemon=True).start()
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


if __name__ == "__main__":
    main()
