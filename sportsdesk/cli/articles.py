"""Commands that take articles in, sort them, and give them out."""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sportsdesk import exporting
from sportsdesk.cli.common import as_json, column_options, pairs, progress, say, warn, with_database

if TYPE_CHECKING:
    from sportsdesk.desk import Desk
    from sportsdesk.reading.rows import Columns
    from store.database import Database

_files = click.argument(
    "paths", metavar="FILE...", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True, path_type=Path)
)


@click.command("import")
@_files
@click.option("--map", "renames", multiple=True, metavar="LABEL=ID", callback=pairs, help="Read a label as this sport.")
@click.option("--day-first/--month-first", default=None, help="How to read a date such as 01/02/2025.")
@click.option("--only-sport", is_flag=True, help="Drop what is not labelled as sport, or surely sorted as sport.")
@column_options
@with_database
def import_articles(desk: Desk, db: Database, paths: list[Path], columns: Columns, **options: Any) -> None:
    """Store articles, with their labels, from files, folders or web archives."""
    from sportsdesk import running
    from sportsdesk.importing import Importer
    from sportsdesk.reading import files
    from sportsdesk.serving import Serving

    with progress() as show, running.running(desk, db, "import", show=show) as tell:
        importer = Importer(db, Serving(desk), tell, warn, **options)
        for path in paths:
            importer.take(files.read(path, columns, leave_archives=True))
        if archives := [archive for path in paths for archive in files.archives_in(path)]:
            from sportsdesk.backfill import Backfill

            Backfill(desk, db, importer).run(archives)
        tell(importer.summary())
    say(importer.summary())
    if unknown := importer.unknown_labels:
        listed = ", ".join(f"{label!r} ({count:,})" for label, count in unknown.most_common(30))
        example = unknown.most_common(1)[0][0]
        raise click.ClickException(
            f"These labels name no sport, so their articles were stored without one: {listed}. Import again with "
            f"--map {shlex.quote(f'{example}=SPORT')}, or after `sportsdesk sports add {shlex.quote(example)}`."
        )
    if importer.tally["left out"] or importer.tally["undated"]:
        raise click.ClickException("Mend what is named above and import again; nothing will be added twice.")


@click.command()
@_files
@as_json
@click.option("--explain", is_flag=True, help="Add the words that weighed most.")
@column_options
@with_database
def classify(desk: Desk, db: Database, paths: list[Path], columns: Columns, as_json: bool, explain: bool) -> None:
    """Sort articles without storing them. Give - for standard input."""
    from sportsdesk import sorting, subjects
    from sportsdesk.reading import files, rows
    from sportsdesk.serving import Serving

    if problem := subjects.problem(desk, db):
        raise click.ClickException(problem)
    serving, faults = Serving(desk), 0

    def readable() -> Iterator[tuple[object, str, str]]:
        nonlocal faults
        for row in (row for path in paths for row in files.read(path, columns)):
            if row.fault:
                faults += 1
                warn(f"{row.where}: {row.fault}.")
            else:
                name = row.where if row.fields.get("id") is None else row.fields["id"]
                yield name, row.text_of("title"), row.text_of("text")

    found = rows.batches(readable(), lambda row: len(row[2]))
    for batch, (_, answers) in sorting.sort_batches(serving, db, found, lambda row: row[1:], Serving.sort):
        results: list[dict[str, Any]] = [
            {"id": row[0]} | answer._asdict() for row, answer in zip(batch, answers, strict=True)
        ]
        if explain:
            sorter = serving.current(db).sorter
            for (_id, title, text), result in zip(batch, results, strict=True):
                result["words"] = [word for word, _ in sorter.explain(title, text, result["sport"])]
        say("\n".join(json.dumps(result, default=str) if as_json else _in_words(result) for result in results))
    if faults:
        raise click.ClickException(f"Rows that could not be read: {faults:,}; mend those named above.")


def _in_words(result: dict[str, Any]) -> str:
    if not result["sport"]:
        return f"{result['id']}: no word is known"
    because = f" by {', '.join(result['words'])}" if result.get("words") else ""
    doubt = "unsure, perhaps " if result["unsure"] else ""
    return f"{result['id']}: {doubt}{result['sport']} ({result['confidence']:.0%}){because}"


@click.command()
@click.option("--format", "form", type=click.Choice(list(exporting.FORMATS)), default="jsonl", show_default=True)
@click.option("--sport", metavar="ID", help="Only this sport, or `unsure`.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="Published on or after it, in UTC.")
@click.option("--until", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="Published on or before it, in UTC.")
@click.option(
    "--sport-from",
    multiple=True,
    type=click.Choice(["correction", "import", "section", "model"]),
    help="Only articles whose sport came from there.",
)
@with_database
def export(
    desk: Desk,
    db: Database,
    form: str,
    sport: str | None,
    since: datetime | None,
    until: datetime | None,
    sport_from: tuple[str, ...],
) -> None:
    """Print the stored articles."""
    from store import articles, browsing, sports

    if not articles.any_stored(db):
        warn(f"No article is stored in {desk.folder}.")
    wanted = browsing.Filter(
        sport=sport if sport in (None, browsing.UNSURE) else sports.find_class(db, sport or "").id,
        since=since.replace(tzinfo=UTC).timestamp() if since else None,
        until=until.replace(tzinfo=UTC).timestamp() + 86400 if until else None,
        sport_from=sport_from,
    )
    sys.stdout.reconfigure(newline="")  # type: ignore[union-attr]
    exporting.FORMATS[form](browsing.everything(db, wanted), sys.stdout)


COMMANDS = (import_articles, classify, export)
