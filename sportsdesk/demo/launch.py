"""Start the demo site, and the service on a data folder of its own."""

import os
import shlex
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from shutil import which
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from sportsdesk import daemon, settings
from sportsdesk.demo import site
from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from store import sources
from store.database import Database

SETTINGS = """\
[crawl]
allow_networks = ["127.0.0.1/32"]
delay_seconds = 0
max_age_days = 0
"""


def run(usual: Desk, say: Callable[[str], None]) -> None:
    usual.make_folder()
    folder = usual.folder / "demo"
    with daemon.alone(Desk(folder, usual.settings)):
        (folder / "settings.toml").write_text(SETTINGS, encoding="utf-8")
        own = settings.load(folder / "settings.toml")
        desk = Desk(folder, own.model_copy(update={"dashboard": usual.settings.dashboard}))
        os.environ["no_proxy"] = "127.0.0.1"
        with closing(desk.open()) as db:
            _follow(db, _serve_site(db))
        daemon.serve(desk, lambda address: say(_welcome(address, folder)), fictional=True)


def _serve_site(db: Database) -> str:
    """On the port that it had before, so that the stored articles keep their addresses."""
    earlier = next(
        (urlsplit(source.url) for source in sources.every(db) if source.publisher in site.OUTLETS.values()), None
    )
    try:
        server: Any = create_server(site.create_app(), host="127.0.0.1", port=earlier.port if earlier else 0)
    except OSError:
        raise UserError(f"The demo site's port is taken; delete {db.path.parent} to start afresh on another.") from None
    threading.Thread(target=server.run, daemon=True).start()
    return f"http://127.0.0.1:{server.effective_port}"


def _follow(db: Database, origin: str) -> None:
    for path, publisher, sport in site.sources():
        if not sources.with_url(db, origin + path):
            sources.add(db, origin + path, publisher=publisher, sport=sport)


def _welcome(address: str, folder: Path) -> str:
    program = "sportsdesk" if which("sportsdesk") else str(Path(sys.executable).with_name("sportsdesk"))
    command = shlex.join([program, "--settings", str(folder / "settings.toml"), "--data", str(folder)])
    tries = ("status", "retrain", "sources list", "export --sport tennis")
    return "\n".join(
        [
            f"The Sportsdesk demo is at {address} (Ctrl-C stops it)",
            "In another terminal, try:",
            *(f"  {command} {each}" for each in tries),
            f"  echo 'A late wicket maiden settles the Test' | {command} classify --explain -",
        ]
    )
