"""The `study` commands."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sportsdesk.cli.common import as_json, column_options, progress, say, table, warn, with_desk

if TYPE_CHECKING:
    from sportsdesk.desk import Desk

_STUDIES = {
    "reduction": "A neural network against an SVM, after PCA and ICA; and three selection measures.",
    "pairs": "SVM, kNN and naive Bayes on every one-against-one task.",
    "curves": "F1 and time against the number of documents, and of features.",
    "settings": "Rank settings by victory points, and recommend some.",
}


@click.group("study")
def group() -> None:
    """Run the two papers' experiments on a labelled file or folder, on `20newsgroups`, or on the stored articles."""


@click.command()
@click.argument("source", metavar="[FILE]", required=False)
@click.option("--drop-headers", is_flag=True, help="Drop each text's mail headers, and do not stem.")
@click.option("--stem/--no-stem", default=None, help="Default: stem, except for newsgroups.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="It decides the folds.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: under the data folder.")
@as_json
@column_options
@with_desk
def _any_study(desk: Desk, as_json: bool, **options: Any) -> None:
    from classify.studies import publishing
    from sportsdesk import studying

    request = studying.Request(study=click.get_current_context().command.name or "", **options)
    with progress() as tell:
        findings, corpus, report = studying.run(desk, request, tell, warn)
    if as_json:
        say(publishing.as_json(findings, corpus))
    else:
        first = findings.tables[0]
        say(f"{first.title}. {corpus}.\n")
        table(first.header, [[publishing.cell(value) for value in row] for row in first.rows])
        say(f"\n{findings.advice}".rstrip())
    warn(f"The report, with its tables and figures beside it: {report}")


_TASK_OPTIONS = [
    click.Option(["--pair", "chosen"], nargs=2, multiple=True, metavar="CLASS CLASS", help="Only this task."),
    click.Option(["--per-class"], type=click.IntRange(5, 5000), default=1000, show_default=True, help="At most."),
]

for _name, _description in _STUDIES.items():
    _options = _any_study.params + ([] if _name == "reduction" else _TASK_OPTIONS)
    group.add_command(click.Command(_name, callback=_any_study.callback, params=_options, help=_description))

COMMANDS = (group,)
