"""Commands for the list of sports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from sportsdesk.cli.common import progress, say, table, with_database

if TYPE_CHECKING:
    from sportsdesk.desk import Desk
    from store.database import Database


@click.group("sports")
def group() -> None:
    """Add, rename, merge and list the sports."""


@group.command("list")
@with_database
def list_sports(_: Desk, db: Database) -> None:
    """Show the classes, and the sports that are filed under them."""
    from store import labels, sports

    counts, every = labels.counts(db), [sport for sport in sports.every(db) if not sport.renamed_to]
    table(
        ("Id", "Name", "Labels", "Your words"),
        [(s.id, s.name, counts.get(s.id, 0), ", ".join(s.words)) for s in sports.classes(db)],
    )
    for parent in dict.fromkeys(sport.under for sport in every if sport.under):
        say(click.wrap_text(f"\nUnder {parent}: {', '.join(s.id for s in every if s.under == parent)}.", 100))


@group.command()
@click.argument("sport")
@click.argument("terms", metavar="[WORD]...", nargs=-1)
@click.option("--words", multiple=True, help="Words and phrases that point to it, with commas between.")
@click.option("--name", default="", help="Its display name.")
@click.option("--alias", multiple=True, help="Another name that sections and labels use for it.")
@click.option("--split", is_flag=True, help="It is another sport's alias, and is to be a sport of its own.")
@with_database
def add(
    desk: Desk,
    db: Database,
    sport: str,
    terms: tuple[str, ...],
    words: tuple[str, ...],
    name: str,
    alias: tuple[str, ...],
    split: bool,
) -> None:
    """Add a sport, promote a minor one to a class, or give a sport more words."""
    from store import sports

    listed = [word.strip() for each in (*terms, *words) for word in each.split(",") if word.strip()]
    _sort_again(desk, db, f"{sports.add(db, sport, name, listed, alias, split).id} is a class")


@group.command()
@click.argument("sport")
@click.argument("new_name")
@with_database
def rename(desk: Desk, db: Database, sport: str, new_name: str) -> None:
    """Give a sport a new name, and the id that follows from it. Labels follow."""
    from store import sports

    renamed = sports.rename(db, sport, new_name)
    _sort_again(desk, db, f"{sport} is now {renamed.name} ({renamed.id})")


@group.command()
@click.argument("sport")
@click.argument("into")
@with_database
def merge(desk: Desk, db: Database, sport: str, into: str) -> None:
    """File one sport under another. `sports add` undoes it."""
    from store import sports

    _sort_again(desk, db, f"{sport} now counts as {sports.merge(db, sport, into).id}")


def _sort_again(desk: Desk, db: Database, news: str) -> None:
    from sportsdesk.serving import Serving
    from sportsdesk.sorting import resort

    with progress() as show:
        count = resort(Serving(desk), db, show)
    say(f"{news}; sorted {count:,} articles again.")


COMMANDS = (group,)
