"""The retrain job, and the history of models that it leaves."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from classify.settings import Parameters
from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from sportsdesk.serving import Served, Serving, is_usable
from store import labels, models, state
from store.database import Database
from store.models import ModelRun

if TYPE_CHECKING:
    from classify.training import Candidate, Incumbent

LABELS_TO_TRAIN = 5
FILES_KEPT = 10


def trainable(counts: dict[str, int]) -> set[str]:
    """The classes with enough labels, provided that there are two."""
    enough = {sport for sport, count in counts.items() if count >= LABELS_TO_TRAIN}
    return enough if len(enough) > 1 else set()


def retrain(desk: Desk, db: Database, tell: Callable[[str], None], *, tune: bool = False) -> ModelRun:
    settings, changes, counts = desk.settings.classify, state.get(db, "label_changes"), labels.counts(db)
    if not (classes := trainable(counts)):
        have = ", ".join(f"{sport} has {count}" for sport, count in counts.items()) or "there are none"
        raise UserError(
            f"Training needs two sports with {LABELS_TO_TRAIN} labelled articles each, and {have}; "
            "crawl, import or correct some more, and meanwhile the vocabulary sorts."
        )
    from classify.corpus import Corpus
    from classify.training import Training
    from sportsdesk import sorting

    tell("Reading the labelled articles")
    serving, began = Serving(desk), time.time()
    served = serving.current(db)
    examples = (
        example
        for example in labels.examples(db, settings.labels_per_class(counts.values()))
        if example.label in classes
    )
    training = Training(Corpus.of(examples, settings.language), served.lexicon, settings, tell)
    parameters = Parameters.model_validate(json.loads(state.get(db, "tuned") or "{}") | settings.fixed_parameters())
    if tune:
        parameters = training.tune(parameters)
    too_few = {sport: counts.get(sport, 0) for sport in served.lexicon.classes if sport not in classes}
    candidate = training.run(parameters, _incumbent(desk, db, served), too_few)
    with db.writing():
        run = _record(desk, db, candidate, began, may_hold=served.model is not None or not models.served(db))
        state.put(db, "trained_on_changes", changes)
        if tune:
            state.put(db, "tuned", parameters.model_dump_json(exclude={"weighting", *settings.fixed_parameters()}))
            state.put(db, "tuned_at", time.time())
    del training, candidate
    _prune_files(desk, db)
    sorting.resort(serving, db, tell)
    return run


def use(desk: Desk, db: Database, model: int | None) -> None:
    """Roll back to a model, or with None to the vocabulary alone, until `release`."""
    if model is not None and not (models.get(db, model) and is_usable(desk, model)):
        raise UserError(f"Model {model} is not among those kept whole; `models list` shows which can be used.")
    models.serve(db, model, hold=True)


def release(desk: Desk, db: Database) -> None:
    """Lift a rollback, and serve the newest model that passed the gate."""
    newest = next((run.id for run in models.history(db) if is_usable(desk, run.id)), None)
    models.serve(db, newest, hold=False)


def _incumbent(desk: Desk, db: Database, served: Served) -> "Incumbent":
    from classify.training import Incumbent

    run, model, settings = models.served(db), served.model, desk.settings.classify
    if not (run and model):
        return Incumbent(served.sorter, None, 0, outdated=bool(run))
    outdated = model.language != settings.language or settings.serve not in ("best", model.name)
    return Incumbent(served.sorter, {served.lexicon.class_of[sport] for sport in model.classes}, run.trained, outdated)


def _record(desk: Desk, db: Database, candidate: "Candidate", began: float, *, may_hold: bool) -> ModelRun:
    """The file is whole before the transaction that serves it commits."""
    report, held = candidate.report, may_hold and models.held(db)
    verdict = "Not served, because a rollback is in force." if candidate.model and held else candidate.verdict
    run = models.add(
        db,
        [(*cell, articles) for cell, articles in candidate.cells.items()],
        trained=began,
        name=report.chosen,
        labels=sum(report.labels.values()),
        f1=report.models[report.chosen].f1,
        promoted=bool(candidate.model) and not held,
        verdict=verdict,
        report=asdict(report),
    )
    if candidate.model:
        desk.models.mkdir(exist_ok=True)
        candidate.model.save(desk.model_file(run.id))
        if not held:
            models.serve(db, run.id, hold=False)
    else:
        desk.model_file(run.id).unlink(missing_ok=True)  # left by a retrain that was killed before it committed
    return run


def _prune_files(desk: Desk, db: Database) -> None:
    files = [path for run in models.history(db) if (path := desk.model_file(run.id)).exists()]
    served = models.served(db)
    for path in set(desk.models.glob("*.*")) - {*files[:FILES_KEPT], served and desk.model_file(served.id)}:
        path.unlink(missing_ok=True)
