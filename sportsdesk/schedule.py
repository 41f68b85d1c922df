"""Which jobs are due. All that this depends on is in the database, so a restart forgets nothing."""

from classify.settings import ENOUGH_TO_SPARE
from sportsdesk import retraining, serving
from sportsdesk.desk import Desk
from store import articles, jobs, labels, links, models, sources, state
from store.database import Database
from store.jobs import JobKind

GROWTH = 1.25  # so many more labels than the last retrain had are not kept waiting for the schedule


def due(desk: Desk, db: Database, now: float) -> list[JobKind]:
    found: list[JobKind] = []
    if sources.due(db, now) or links.sources_waiting(db, now):
        found.append("crawl")
    if training := _training(desk, db, now):
        found.append(training)
    if articles.sorted_otherwise(db, serving.stamp(desk, db), 1):
        found.append("sort")
    last_upkeep = jobs.last_success(db).get("upkeep")
    if _has_passed(last_upkeep, 3600 * desk.settings.storage.backup_hours, now) and articles.any_stored(db):
        found.append("upkeep")
    return found


def _training(desk: Desk, db: Database, now: float) -> JobKind | None:
    settings, broken = desk.settings.classify, serving.model_problem(desk, db)
    if not broken and state.get(db, "label_changes") == state.get(db, "trained_on_changes"):
        return None
    counts, history = labels.counts(db), models.history(db)
    if not (classes := retraining.trainable(counts)):
        return None
    most = settings.labels_per_class(counts.values())
    usable = sum(min(counts[sport], most) for sport in classes)
    if not history or broken or usable >= GROWTH * history[0].labels:
        return "retrain"
    if not _has_passed(history[0].trained, 3600 * settings.retrain_hours, now):
        return None
    last_tuned = state.get(db, "tuned_at") or history[-1].trained
    can_tune = settings.tune_days and usable >= ENOUGH_TO_SPARE
    return "tune" if can_tune and _has_passed(last_tuned, 86400 * settings.tune_days, now) else "retrain"


def _has_passed(since: float | None, seconds: float, now: float) -> bool:
    """A start in the future means that the clock went back, and then waiting could take for ever."""
    return since is None or not -60 <= now - since < seconds
