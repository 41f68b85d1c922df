"""What every view needs: the database, the services, the sports and the reader's time zone."""

from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, urlsplit
from zoneinfo import ZoneInfo

from flask import abort, current_app, g, request

from dashboard.services import Services
from dashboard.settings import DashboardSettings
from store import sports
from store.database import Database
from store.records import Sport

Found = TypeVar("Found")

READ_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Site:
    database: Path
    settings: DashboardSettings
    services: Services


def site() -> Site:
    found: Site = current_app.extensions["site"]
    return found


def services() -> Services:
    return site().services


def db() -> Database:
    """A request that only reads gets a connection that cannot write, under a time limit."""
    if "db" not in g:
        reading = request.method in ("GET", "HEAD")
        g.db = Database(site().database, read_only=reading)
        if reading:
            g.db.limit_time(READ_SECONDS)
    found: Database = g.db
    return found


def close_db(_error: BaseException | None) -> None:
    if "db" in g:
        g.pop("db").close()


def classes() -> dict[str, Sport]:
    if "classes" not in g:
        g.classes = {sport.id: sport for sport in sports.classes(db())}
    found: dict[str, Sport] = g.classes
    return found


def zone() -> tzinfo:
    try:
        return ZoneInfo(unquote(request.cookies["zone"]))
    except (KeyError, ValueError, OSError):
        return UTC


def absolute(path: str) -> str:
    public = urlsplit(site().settings.public_url or request.host_url)
    return f"{public.scheme}://{public.netloc}{path}"


def or_404(found: Found | None) -> Found:
    return abort(404) if found is None else found
