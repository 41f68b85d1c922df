"""Running and past jobs, and asking for one."""

import time

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from dashboard.context import db
from store import health, jobs, links
from store.jobs import JobKind

blueprint = Blueprint("activity", __name__)


@blueprint.get("/activity")
def index() -> str:
    problem, workers = health.workers(db())
    return render_template(
        "activity.html",
        jobs=list({job.id: job for job in (*jobs.active(db()), *jobs.latest(db(), limit=60))}.values()),
        waiting=links.count_waiting(db()),
        workers=workers,
        workers_problem=problem,
        now=time.time(),
    )


@blueprint.post("/jobs/<any(crawl, retrain):kind>")
def request_job(kind: JobKind) -> ResponseReturnValue:
    jobs.request(db(), kind, "dashboard")
    flash(f"You have asked for a {kind}; it is listed below.")
    return redirect(url_for(".index"), 303)
