"""Commands that run the service and look after it."""

from __future__ import annotations

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from sportsdesk.cli.common import as_json, say, warn, with_database, with_desk

if TYPE_CHECKING:
    from sportsdesk.desk import Desk
    from store.database import Database


@click.command()
@with_desk
def run(desk: Desk) -> None:
    """Crawl, retrain and serve the dashboard until stopped."""
    from sportsdesk import daemon, subscribing
    from store import sources

    def on_ready(address: str) -> None:
        with closing(desk.open()) as db:
            if not sources.ever_had_one(db):
                warn(f"Added {len(subscribing.add_starters(db))} starter sources.")
        say(f"Sportsdesk is at {address} (data in {desk.folder}; Ctrl-C stops it)")

    with daemon.alone(desk):
        daemon.serve(desk, on_ready)


@click.command()
@with_desk
def demo(desk: Desk) -> None:
    """The same on a bundled, fictional site, in a data folder of its own."""
    from sportsdesk.demo import launch

    launch.run(desk, say)


@click.command()
@as_json
@with_database
def status(desk: Desk, db: Database, as_json: bool) -> None:
    """Say how the service is. Exits 0 if well, 1 if it needs attention, 2 if down."""
    from sportsdesk.status import gather

    found = gather(desk, db)
    lines = [
        f"The daemon is {'running' if found.running else 'not running'} on {desk.folder}.",
        f"Articles: {found.articles:,}. Sources: {found.sources:,}. Links waiting: {found.links_waiting:,}.",
        f"Model: {found.model}.",
        *(f"Last {kind}: {text}" for kind, text in found.last.items()),
        *(f"Next {kind}: {text}." for kind, text in found.due.items()),
        *(f"Worker {worker['name']}: {worker['state']}." for worker in found.workers),
        *(f"Problem: {text}" for text in found.problems),
    ]
    say(json.dumps(asdict(found)) if as_json else "\n".join(lines))
    sys.exit(found.code)


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@with_desk
def backup(desk: Desk, file: Path | None) -> None:
    """Write one verified file with the database and the models."""
    from sportsdesk import backups

    if not desk.database.exists():
        raise click.ClickException(f"There is nothing to back up in {desk.folder}; check --data.")
    target = (file or Path()) / backups.dated_name("sportsdesk") if not file or file.is_dir() else file
    if target.exists():
        raise click.ClickException(f"{target} exists already; give another name.")
    with closing(desk.open()) as db:
        say(str(backups.write(desk, db, target)))


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Move the present data aside and put the backup in its place.")
@with_desk
def restore(desk: Desk, file: Path, replace: bool) -> None:
    """Check a backup and bring it back."""
    from sportsdesk import backups

    aside = backups.restore(desk, file, replace=replace)
    say(f"Restored {file} to {desk.folder}." + (f" What was there is now in {aside}." if aside else ""))


@click.command()
@with_desk
def worker(desk: Desk) -> None:
    """Crawl and read archives for a coordinator, through the Redis at [workers] redis_url."""
    if not desk.settings.workers.redis_url:
        raise click.ClickException("A worker needs Redis; set redis_url under [workers], as on the coordinator.")
    from sportsdesk.remote.worker import serve

    serve(desk.settings.workers.redis_url)


COMMANDS = (run, demo, status, backup, restore, worker)
