"""A backup is one zip file: the database, the models and the user's vocabulary."""

import os
import re
import shutil
import sqlite3
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from store import jobs, snapshots
from store.database import Database
from store.errors import StoreError

KEPT_FROM_MIGRATIONS = 2

_MEMBER = re.compile(r"sportsdesk\.db|vocabulary\.toml|models/\d+\.npz")


def write(desk: Desk, db: Database, target: Path) -> Path:
    """The file appears, by rename, only after it has been read back and found whole."""
    partial = target.with_name(f"{target.name}.partial")
    with _scratch(desk) as scratch, ExitStack() as cleanup:
        cleanup.callback(partial.unlink, missing_ok=True)
        snapshots.copy(db, scratch / desk.database.name)
        snapshots.verify(scratch / desk.database.name)
        with open(partial, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.write(scratch / desk.database.name, desk.database.name)
                for path in (*desk.models.glob("*.npz"), desk.vocabulary):
                    with suppress(FileNotFoundError):
                        archive.write(path, path.relative_to(desk.folder).as_posix())
            file.flush()
            os.fsync(file.fileno())
        with zipfile.ZipFile(partial) as archive:
            if damaged := archive.testzip():
                raise UserError(f"{damaged} did not read back from {target} as it was written; check that disk.")
        return partial.replace(target)


def dated_name(prefix: str) -> str:
    return time.strftime(f"{prefix}-%Y%m%d-%H%M%S.zip", time.gmtime())


def rotate(desk: Desk, db: Database, prefix: str = "daily", keep: int | None = None) -> Path:
    desk.backups.mkdir(exist_ok=True)
    written = write(desk, db, desk.backups / dated_name(prefix))
    older = sorted(set(desk.backups.glob(f"{prefix}-*.zip")) - {written}, reverse=True)
    for path in (*older[(keep or desk.settings.storage.backups) - 1 :], *desk.backups.glob(f"{prefix}-*.partial")):
        path.unlink()
    return written


def before_migration(desk: Desk, db: Database) -> None:
    rotate(desk, db, "before-upgrade", KEPT_FROM_MIGRATIONS)


def restore(desk: Desk, backup: Path, *, replace: bool) -> Path | None:
    """Return the folder to which any replaced data was moved."""
    with ExitStack() as held, _scratch(desk) as scratch:
        for name in ("daemon", "import", *jobs.SCHEDULED):
            try:
                held.enter_context(desk.lock(name).acquire(blocking=False))
            except TimeoutError:
                raise UserError(f"Sportsdesk is at work in {desk.folder}; stop it before restoring.") from None
        _unpack(backup, scratch)
        if not replace and _holds_data(desk):
            raise UserError(f"{desk.folder} holds data; add --replace to move it aside, or choose another --data.")
        present = [
            path for path in (*desk.folder.glob("sportsdesk.db*"), desk.models, desk.vocabulary) if path.exists()
        ]
        aside = desk.folder / dated_name("replaced").removesuffix(".zip")
        for path in present:
            aside.mkdir(exist_ok=True)
            path.replace(aside / path.name)
        for path in (desk.models, desk.vocabulary, desk.database):
            with suppress(FileNotFoundError):
                (scratch / path.name).replace(path)
    return aside if present else None


def _unpack(backup: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(backup) as archive:
            members = [member for member in archive.infolist() if _MEMBER.fullmatch(member.filename)]
            if "sportsdesk.db" not in archive.namelist():
                raise StoreError("It holds no database.")
            if sum(member.file_size for member in members) > shutil.disk_usage(folder).free:
                raise StoreError("It unpacks to more than the disk has room for.")
            archive.extractall(folder, members)
        snapshots.verify(folder / "sportsdesk.db")
    except (zipfile.BadZipFile, zlib.error, EOFError, StoreError) as error:
        raise UserError(f"{backup} cannot be restored, and nothing was changed. {str(error).rstrip('.')}.") from None


def _holds_data(desk: Desk) -> bool:
    if not desk.database.exists():
        return False
    try:
        with closing(Database(desk.database)) as db:
            return snapshots.holds_anything(db)
    except sqlite3.DatabaseError:
        return True


@contextmanager
def _scratch(desk: Desk) -> Iterator[Path]:
    """In the data folder, as /tmp may be memory; under a fixed name, so that a kill leaves nothing for good."""
    folder = desk.folder / "scratch"
    with desk.lock("backup"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
