"""Commands for sources and crawling."""

from __future__ import annotations

import json
import sys
import time
from dataclasses import asdict
from typing import IO, TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from sportsdesk.cli.common import Command, as_json, pairs, progress, say, table, warn, with_database

if TYPE_CHECKING:
    from sportsdesk.desk import Desk
    from store.database import Database


@click.command()
@with_database
def crawl(desk: Desk, db: Database) -> None:
    """Crawl every source once, now, and sort what arrives."""
    from sportsdesk import crawling, running
    from store import sources

    if not any(not source.paused for source in sources.every(db)):
        raise click.ClickException("There is no source to crawl; use `sources add URL` or `sources starter`.")
    with progress() as show, running.running(desk, db, "crawl", show=show) as tell:
        recorder = crawling.crawl(desk, db, tell, everything=True)
        tell(recorder.summary())
    say(recorder.summary())
    if recorder.tally["failed"] and not recorder.tally["read"]:
        raise click.ClickException(
            f"No source could be reached ({recorder.last_error}); see `sources list`, or try `sportsdesk demo`."
        )


@click.command()
@click.argument("url")
@with_database
def why(desk: Desk, db: Database, url: str) -> None:
    """Say how an address was found, what happened to it, and why it has its sport."""
    from crawler import addresses
    from sportsdesk.why import account

    if not (address := addresses.resolve("", url) or addresses.resolve("", f"https://{url}")):
        raise click.ClickException(f"{url!r} is not an address; give one that starts with http:// or https://.")
    say("\n".join(account(desk, db, address)))


@click.group("sources")
def group() -> None:
    """Add, list and change the feeds, sitemaps and pages that are crawled."""


def _choices(command: Command) -> Command:
    options = (
        click.option("--sport", metavar="ID", help="All that it lists is of this sport; an empty one clears it."),
        click.option("--include", multiple=True, metavar="PATTERN", help="Take only addresses that contain this."),
        click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave addresses that contain this."),
        click.option("--means", multiple=True, metavar="WORD=ID", callback=pairs, help="Such as hockey=ice_hockey."),
        click.option("--publisher", metavar="NAME", help="Shown in place of the site's host name."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _given(choices: dict[str, Any]) -> dict[str, Any]:
    source_of = click.get_current_context().get_parameter_source
    given = {name: value for name, value in choices.items() if source_of(name) is ParameterSource.COMMANDLINE}
    return {name: list(filter(None, value)) if isinstance(value, tuple) else value for name, value in given.items()}


@group.command()
@click.argument("url")
@_choices
@with_database
def add(desk: Desk, db: Database, url: str, **choices: Any) -> None:
    """Add a feed, sitemap, section page or home page."""
    from sportsdesk import crawling, subscribing

    source = subscribing.add(db, url, **_given(choices))
    poll = crawling.probe(desk, db, source)
    if poll.error:
        say(f"Added source {source.id}, {source.url}.")
        warn(f"It could not be read just now, and will be tried again: {poll.error}.")
        return
    through = f", through {', '.join(poll.endpoints)}" if poll.endpoints else ""
    say(f"Added source {source.id}, {source.url}: a {poll.kind} that lists {len(poll.entries):,} addresses{through}.")


@group.command()
@click.argument("source")
@_choices
@click.option("--pause/--resume", "paused", help="Stop crawling it, or start again.")
@with_database
def edit(_: Desk, db: Database, source: str, **choices: Any) -> None:
    """Change a source, given its number or address."""
    from sportsdesk import subscribing
    from store import sources

    found = sources.find(db, source)
    sources.edit(db, found.id, **subscribing.checked(db, _given(choices)))
    say(f"Changed source {found.id}, {found.url}.")


@group.command("list")
@as_json
@with_database
def list_sources(_: Desk, db: Database, as_json: bool) -> None:
    """Show each source and its health."""
    from store import health, sources

    rows = [(source, *health.condition(source, time.time())) for source in sources.every(db)]
    if as_json:
        sys.stdout.writelines(
            json.dumps(asdict(source) | {"health": flag, "detail": text}) + "\n" for source, flag, text in rows
        )
    elif rows:
        header = ("#", "Address", "Kind", "Sport", "Health", "Detail")
        table(header, [(s.id, s.url, s.kind or "", s.sport or "", flag, text) for s, flag, text in rows])
    else:
        warn("There are no sources yet; use `sources add URL` or `sources starter`.")


@group.command()
@click.argument("source")
@with_database
def remove(_: Desk, db: Database, source: str) -> None:
    """Stop following a source. Its articles stay."""
    from store import sources

    found = sources.find(db, source)
    sources.remove(db, found.id)
    say(f"Removed source {found.id}, {found.url}. Its articles and their labels stay.")


@group.command()
@click.option("--sport", metavar="ID", help="Only this sport's feeds.")
@with_database
def starter(_: Desk, db: Database, sport: str | None) -> None:
    """Add the starter sources."""
    from sportsdesk import subscribing

    say(f"Added {len(subscribing.add_starters(db, sport))} starter sources.")


@group.command("import")
@click.argument("file", type=click.File("rb"))
@with_database
def import_opml(_: Desk, db: Database, file: IO[bytes]) -> None:
    """Add the feeds of an OPML file. A folder named after a sport labels its feeds."""
    from sportsdesk import subscribing

    say(subscribing.import_opml(db, file.read(subscribing.MAX_OPML_BYTES + 1)))


@group.command("export")
@with_database
def export_opml(_: Desk, db: Database) -> None:
    """Print the sources as OPML."""
    from sportsdesk import subscribing

    click.echo(subscribing.export_opml(db), nl=False)


COMMANDS = (group, crawl, why)
