"""The history of trained models, and which one is served."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from store import state
from store.database import Database, columns

KEPT = 100


@dataclass(slots=True, kw_only=True)
class ModelRun:
    id: int
    trained: float
    name: str
    labels: int
    f1: float
    promoted: bool
    verdict: str

    @property
    def summary(self) -> str:
        return f"Model {self.id} ({self.name}) has a macro F1 of {self.f1:.3f}. {self.verdict}"


def history(db: Database) -> list[ModelRun]:
    return db.records(ModelRun, f"select {columns(ModelRun)} from models order by id desc")


def get(db: Database, model: int | None) -> ModelRun | None:
    return db.record(ModelRun, f"select {columns(ModelRun)} from models where id = ?", [model])


def report(db: Database, model: int) -> dict[str, Any]:
    found: dict[str, Any] = db.value("select report from models where id = ?", [model])
    return found


def f1_history(db: Database, runs: int) -> list[tuple[int, str, float]]:
    """(run, model name, macro F1) for the latest runs, oldest first."""
    return db.run(
        """select runs.id, key, json_extract(value, '$.f1')
           from (select id, report from models order by id desc limit ?) as runs, json_each(report, '$.models')
           order by runs.id""",
        [runs],
    ).fetchall()


def served(db: Database) -> ModelRun | None:
    return get(db, state.get(db, "served_model"))


def held(db: Database) -> bool:
    return bool(state.get(db, "model_held"))


def serve(db: Database, model: int | None, *, hold: bool) -> None:
    """Serve a model, or the vocabulary alone. While it is held, no retrain replaces it."""
    with db.writing():
        state.put(db, "served_model", model)
        state.put(db, "model_held", hold)


def add(db: Database, trials: Iterable[tuple[str, str, str, list[int]]], **run: Any) -> ModelRun:
    """Record a retrain with its held-out articles by (model name, label, answer), and forget the oldest."""
    model = db.add("models", run)
    db.conn.executemany("insert into trials values (?, ?, ?, ?, ?)", [(model, *cell) for cell in trials])
    db.run("delete from models where id <= ? and id is not ?", [model - KEPT, state.get(db, "served_model")])
    return ModelRun(id=model, **{name: value for name, value in run.items() if name != "report"})


def tried_on(db: Database, model: int, name: str, truth: str, answer: str) -> list[int]:
    """The articles in one cell of a confusion matrix."""
    sql = "select articles from trials where (model, name, truth, answer) = (?, ?, ?, ?)"
    return db.value(sql, [model, name, truth, answer]) or []
