"""`status`: whether the daemon is alive, what it last did, what is due and what is wrong."""

import time
from dataclasses import dataclass

from sportsdesk import running, serving, subjects
from sportsdesk.desk import Desk
from store import articles, health, jobs, links, models, sources
from store.database import Database

WELL, NEEDS_ATTENTION, DOWN = 0, 1, 2  # as Nagios and its kin read exit codes


@dataclass(slots=True)
class Status:
    code: int
    running: bool
    articles: int
    sources: int
    links_waiting: int
    model: str
    last: dict[str, str]
    due: dict[str, str]
    workers: list[dict[str, str]]
    problems: list[str]


def gather(desk: Desk, db: Database) -> Status:
    now, alive = time.time(), desk.is_locked("daemon")
    running.mark_interrupted(desk, db)
    stall = health.stalled(db, now) if alive else None
    concerns = (concern.text for concern in health.concerns(db, now))
    found = (stall, serving.model_problem(desk, db), subjects.problem(desk, db), *concerns)
    problems = list(dict.fromkeys(filter(None, found)))
    active = [source for source in sources.every(db) if not source.paused]
    run, history = models.served(db), models.history(db)
    due = {"crawl": _until(min(source.due for source in active), now)} if active else {}
    next_retrain = history[0].trained + 3600 * desk.settings.classify.retrain_hours if history else None
    due["retrain"] = (
        f"{_until(next_retrain, now)}, if labels have changed" if next_retrain else "once there are enough labels"
    )
    model = f"{run.id} ({run.name}, macro F1 {run.f1:.3f})" if run else "the vocabulary alone"
    return Status(
        code=DOWN if stall or not alive else NEEDS_ATTENTION if problems else WELL,
        running=alive,
        articles=articles.count(db),
        sources=len(active),
        links_waiting=links.count_waiting(db),
        model=model + ", held by a rollback" * models.held(db),
        last={kind: _account(job, now) for kind in (*jobs.SCHEDULED, "import") for job in jobs.latest(db, kind, 1)},
        due=due,
        workers=health.workers(db)[1],
        problems=problems,
    )


def _account(job: jobs.Job, now: float) -> str:
    return f"{job.state}, {health.duration(now - (job.finished or job.started or job.asked))} ago. {job.message}"


def _until(moment: float, now: float) -> str:
    return "now" if moment <= now else f"in {health.duration(moment - now)}"
