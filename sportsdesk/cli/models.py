"""Commands that train models and choose between them."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from sportsdesk.cli.common import as_json, progress, say, table, warn, with_database

if TYPE_CHECKING:
    from classify.report import Report
    from classify.scoring import ClassScore, Score
    from sportsdesk.desk import Desk
    from store.database import Database


@click.command()
@click.option("--tune", is_flag=True, help="First search for better parameters, for up to tune_minutes.")
@as_json
@with_database
def retrain(desk: Desk, db: Database, tune: bool, as_json: bool) -> None:
    """Train and score all five models, serve the best, and sort again."""
    from classify.report import Report
    from sportsdesk import retraining, running
    from store import models

    with progress() as show, running.running(desk, db, "tune" if tune else "retrain", show=show) as tell:
        run = retraining.retrain(desk, db, tell, tune=tune)
        tell(run.summary)
    report = models.report(db, run.id)
    if as_json:
        say(json.dumps(asdict(run) | {name: value for name, value in report.items() if name != "map"}))
    else:
        _print_report(Report.from_json(report))
        say(run.summary)


def _print_report(report: Report) -> None:
    scores, chosen = report.models.values(), report.models[report.chosen]
    rows: list[tuple[object, ...]] = [
        (sport, each.count, *(_with_interval(score.sports[sport]) for score in scores))
        for sport, each in chosen.sports.items()
    ]
    rows.append(("macro F1", chosen.count, *map(_with_interval, scores)))
    rows.append(("without vocabulary", "", *(f"{score.f1_without_vocabulary or score.f1:.3f}" for score in scores)))
    rows.append(
        ("on headlines", "", *("" if s.f1_on_headlines is None else f"{s.f1_on_headlines:.3f}" for s in scores))
    )
    table(("F-measure (95% interval)", "count", *report.models), rows)
    say(f"\n{report.corpus}")
    if others := report.other_publishers:
        say(f"On publishers left out of training: {_with_interval(others)}, of {others.count:,}.")
    if report.too_few_labels:
        lacking = ", ".join(f"{sport} (has {count})" for sport, count in report.too_few_labels.items())
        say(f"Known by vocabulary alone until they have 5 labels: {lacking}.")
    say(report.chosen_because)


def _with_interval(score: ClassScore | Score) -> str:
    return (
        f"{score.f1:.3f} ({score.interval[0]:.2f}-{score.interval[1]:.2f})" if score.interval else "too few to measure"
    )


@click.group("models")
def group() -> None:
    """Show the history of models, and roll back."""


@group.command("list")
@as_json
@with_database
def list_models(desk: Desk, db: Database, as_json: bool) -> None:
    """Show each retrain, and the live score."""
    from classify import scoring
    from sportsdesk.serving import is_usable
    from store import labels, models

    served, history, now = models.served(db), models.history(db), time.time()
    live = scoring.score_pairs(labels.live_answers(db, now - labels.LIVE_DAYS * 86400, now))
    states = {run.id: "served" if run == served else "kept" if is_usable(desk, run.id) else "" for run in history}
    if as_json:
        runs = [asdict(run) | {"state": states[run.id]} for run in history]
        say(json.dumps({"models": runs, "held": models.held(db), "live": live and asdict(live)}))
        return
    table(
        ("#", "State", "Trained", "Model", "Labels", "Macro F1", "Verdict"),
        [
            (
                r.id,
                states[r.id],
                time.strftime("%Y-%m-%d %H:%M", time.localtime(r.trained)),
                r.name,
                r.labels,
                f"{r.f1:.3f}",
                r.verdict,
            )
            for r in history
        ],
    )
    if not served:
        say("The vocabulary alone is served.")
    if models.held(db):
        say("A rollback is in force; `models use latest` lifts it.")
    if live:
        say(f"Live score over {labels.LIVE_DAYS} days: {_with_interval(live)}, on {live.count:,} articles.")


@group.command()
@click.argument("model")
@with_database
def use(desk: Desk, db: Database, model: str) -> None:
    """Serve model number MODEL, or `vocabulary`, until `use latest` lifts that."""
    from sportsdesk import retraining
    from sportsdesk.serving import Serving
    from sportsdesk.sorting import resort
    from store import models

    if model == "latest":
        retraining.release(desk, db)
    elif model == "vocabulary" or (model.isdecimal() and len(model) < 10):
        retraining.use(desk, db, None if model == "vocabulary" else int(model))
        warn("No retrain will replace it until you run `models use latest`.")
    else:
        raise click.ClickException(
            f"{model!r} is no model; give a number from `models list`, `vocabulary` or `latest`."
        )
    with progress() as show:
        count, served = resort(Serving(desk), db, show), models.served(db)
    say(f"Now serving {f'model {served.id}' if served else 'the vocabulary'}; sorted {count:,} articles again.")


COMMANDS = (retrain, group)
