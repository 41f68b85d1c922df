"""What the commands share: their data folder, and their ways of printing."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from sportsdesk.desk import Desk

Command = Callable[..., Any]

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f]")


@dataclass(slots=True)
class Place:
    settings_file: Path | None
    folder: Path

    def desk(self) -> "Desk":
        from sportsdesk import settings
        from sportsdesk.desk import Desk

        return Desk(self.folder.expanduser().resolve(), settings.load(self.settings_file))


def with_desk(command: Command) -> Command:
    @wraps(command)
    def wrapped(**options: Any) -> Any:
        return command(click.get_current_context().obj.desk(), **options)

    return wrapped


def with_database(command: Command) -> Command:
    @with_desk
    @wraps(command)
    def wrapped(desk: "Desk", **options: Any) -> Any:
        with closing(desk.open()) as db:
            return command(desk, db, **options)

    return wrapped


def column_options(command: Command) -> Command:
    """Adds `--text-column` and its kin, and hands the command their `columns`."""
    fields = {"title": "title", "text": "text", "label": "label", "date": "published", "url": "url"}

    @wraps(command)
    def wrapped(**options: Any) -> Any:
        from sportsdesk.reading.rows import Columns

        chosen = [(field, options.pop(f"{name}_column")) for name, field in fields.items()]
        return command(columns=Columns(tuple((field, column) for field, column in chosen if column)), **options)

    for name in reversed(fields):
        wrapped = click.option(f"--{name}-column", metavar="NAME", help=f"The column with the {name}.")(wrapped)
    return wrapped


def pairs(_context: click.Context, _parameter: click.Parameter, values: Sequence[str]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"write it as NAME=SPORT, not {wrong[0]!r}.")
    return {name.strip(): sport.strip() for name, _, sport in (value.rpartition("=") for value in values)}


def say(text: str, *, err: bool = False) -> None:
    """Print crawled or imported text without letting it command the terminal."""
    click.echo(_CONTROL.sub(" ", text), err=err)


def warn(text: str) -> None:
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)
    say(text, err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from tabulate import tabulate

    say(tabulate([[str(cell) for cell in row] for row in rows], header, disable_numparse=True))


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """One line that rewrites itself on a terminal; elsewhere, a line every few seconds."""
    on_terminal, last = sys.stderr.isatty(), time.monotonic() - 2

    def show(message: str) -> None:
        nonlocal last
        if on_terminal:
            click.echo(f"\r\x1b[K{message[:110]}", nl=False, err=True)
        elif time.monotonic() - last > 3:
            last = time.monotonic()
            say(message, err=True)

    try:
        yield show
    finally:
        if on_terminal:
            click.echo("\r\x1b[K", nl=False, err=True)
