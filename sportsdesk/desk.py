"""One data folder, and the settings that it is run with."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sportsdesk.settings import Settings
from store import migrations, sports
from store.database import Database
from store.records import NOT_SPORT, Sport

if TYPE_CHECKING:
    from filelock import BaseFileLock


@dataclass(frozen=True, slots=True)
class Desk:
    folder: Path
    settings: Settings

    @property
    def database(self) -> Path:
        return self.folder / "sportsdesk.db"

    @property
    def models(self) -> Path:
        return self.folder / "models"

    @property
    def backups(self) -> Path:
        return self.folder / "backups"

    @property
    def studies(self) -> Path:
        return self.folder / "studies"

    @property
    def vocabulary(self) -> Path:
        return self.folder / "vocabulary.toml"

    def model_file(self, model: int) -> Path:
        return self.models / f"{model}.npz"

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def lock(self, name: str) -> "BaseFileLock":
        """The system releases it when its process ends, however that happens."""
        from filelock import FileLock

        self.make_folder()
        return FileLock(self.folder / "locks" / name, thread_local=False)

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    def open(self) -> Database:
        """The database, created or brought up to date first if need be."""
        self.make_folder()
        db = Database(self.database)
        if migrations.pending(db):
            with self.lock("migrate"):
                if migrations.pending(db):
                    self._migrate(db)
        return db

    def _migrate(self, db: Database) -> None:
        from classify import vocabulary
        from sportsdesk import backups

        is_new = not migrations.migrations.applied(db)
        if not is_new:
            backups.before_migration(self, db)
        migrations.set_up_file(db)
        with db.writing():
            migrations.migrations.apply(db)
            if is_new:
                subjects = [subject for subject in vocabulary.bundled().values() if subject.under != NOT_SPORT]
                sports.seed(
                    db, [Sport(id=s.id, name=s.name, under=s.under, aliases=s.aliases, iptc=s.iptc) for s in subjects]
                )
