"""How well the models do, their history, and the studies' reports."""

import time
from pathlib import Path

from flask import Blueprint, abort, flash, redirect, render_template, request, send_from_directory, url_for
from flask.typing import ResponseReturnValue

from classify import scoring
from classify.report import TITLES, Report
from dashboard import charts
from dashboard.context import db, or_404, services
from dashboard.pages.reading import listing
from store import jobs, labels, models
from store.browsing import Filter

HISTORY_SHOWN = 30

blueprint = Blueprint("models", __name__)


@blueprint.get("/models")
@blueprint.get("/models/<int:model_id>")
def show(model_id: int | None = None) -> str:
    history, served, now = models.history(db()), models.served(db()), time.time()
    run = or_404(models.get(db(), model_id)) if model_id else served or next(iter(history), None)
    report = Report.from_json(models.report(db(), run.id)) if run else None
    scores = report.models.values() if report else ()
    lowest = (each.interval[0] for score in scores for each in score.sports.values() if each.interval)
    return render_template(
        "models.html",
        run=run,
        report=report,
        titles=TITLES,
        matrix_of=request.args["matrix"] if request.args.get("matrix") in TITLES else report and report.chosen,
        scale=charts.Scale.of_scores(lowest),
        map_names=charts.name_places(report.map if report else []),
        served=served,
        held=models.held(db()),
        runs=history[:HISTORY_SHOWN],
        usable={run.id for run in history[:HISTORY_SHOWN] if services().can_use_model(run.id)},
        history=charts.history(models.f1_history(db(), HISTORY_SHOWN)),
        live=scoring.score_pairs(labels.live_answers(db(), now - labels.LIVE_DAYS * 86400, now)),
        live_days=labels.LIVE_DAYS,
        problem=services().sorting_problem(db()),
        label_counts={} if run else labels.counts(db()),
        training=next((job for job in jobs.active(db()) if job.kind in ("retrain", "tune")), None),
        studies=sorted(map(_about_study, services().studies.glob("*/about.txt")), reverse=True),
    )


def _about_study(path: Path) -> tuple[float, str, str, str]:
    """When it was written, its folder's name, its title and its corpus."""
    title, _, corpus = path.read_text(encoding="utf-8").partition("\n")
    return path.stat().st_mtime, path.parent.name, title, corpus


@blueprint.get("/models/<int:model_id>/<name>/<truth>/<answer>")
def cell(model_id: int, name: str, truth: str, answer: str) -> str:
    ids = models.tried_on(db(), model_id, name, truth, answer) or abort(404)
    return listing(Filter(ids=ids), each_story_once=False, cell=(name, truth, answer), title="Held-out articles")


@blueprint.post("/models/use")
def use() -> ResponseReturnValue:
    if (model := request.form.get("model", "")) == "latest":
        services().release_model(db())
        flash("The rollback is lifted, and the newest model is served.")
    elif not (model.isdecimal() or model == "vocabulary"):
        abort(400, "Choose a model from the list.")
    else:
        services().use_model(db(), int(model[:15]) if model.isdecimal() else None)
        flash("Rolled back. Stored articles are being sorted again.")
    return redirect(url_for(".show"), 303)


@blueprint.get("/studies/<name>")
def study(name: str) -> ResponseReturnValue:
    response = send_from_directory(services().studies, f"{name}/report.html")
    response.headers["Content-Security-Policy"] = (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    )
    return response
