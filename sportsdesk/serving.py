"""The sorter that answers today: the served model, the sports as they now are, and the vocabulary."""

import hashlib
import logging
import threading
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from classify.errors import ClassifyError
from sportsdesk import subjects
from sportsdesk.desk import Desk
from store import labels, models, sports
from store.database import Database

if TYPE_CHECKING:
    from classify.lexicon import Lexicon
    from classify.model import Model
    from classify.sorter import Answer, Sorter

Text = tuple[str, str]  # a title and a text
Answers = tuple[str, list["Answer"]]  # with the stamp of the sorter that gave them

_RELEASE = version("sportsdesk")
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Served:
    stamp: str  # stored with each answer, so that those of another sorter can be found and redone
    sorter: "Sorter"
    lexicon: "Lexicon"
    model: "Model | None"


class Serving:
    """Reloads whenever the model, the sports or the user's vocabulary file have changed."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self._served: Served | None = None
        self._lock = threading.Lock()

    def current(self, db: Database) -> Served:
        with self._lock:
            today = stamp(self.desk, db)
            if not self._served or self._served.stamp != today:
                self._served = None  # so that two are never in memory at once
                self._served = self._load(db, today)
            return self._served

    def sort(self, db: Database, texts: list[Text]) -> Answers:
        served = self.current(db)
        return served.stamp, served.sorter.sort(texts)

    def _load(self, db: Database, today: str) -> Served:
        from classify.lexicon import Lexicon
        from classify.model import Model
        from classify.sorter import Sorter

        model = None
        if run := models.served(db):
            try:
                model = Model.load(self.desk.model_file(run.id))
            except ClassifyError as error:
                log.warning("%s, so the vocabulary alone sorts until the next retrain.", error)
        if problem := subjects.problem(self.desk, db):
            log.warning(problem)
        lexicon = Lexicon(subjects.load(self.desk, db), labels.class_of(db))
        return Served(today, Sorter(lexicon, model, self.desk.settings.classify), lexicon, model)


def stamp(desk: Desk, db: Database) -> str:
    """The served model's id, and a digest of all else that an answer depends on."""
    run, settings = models.served(db), desk.settings.classify
    model_size = run and desk.model_file(run.id).exists() and desk.model_file(run.id).stat().st_size
    own_words = desk.vocabulary.exists() and desk.vocabulary.read_bytes()
    arrangement = [(sport.id, sport.under, sport.words) for sport in sports.every(db)]
    facts = (_RELEASE, model_size, own_words, arrangement, settings.language, settings.unsure_below)
    return f"{run.id if run else 0}:{hashlib.sha256(repr(facts).encode()).hexdigest()[:8]}"


def is_usable(desk: Desk, model: int) -> bool:
    path = desk.model_file(model)
    return path.exists() and _is_whole(path, path.stat().st_mtime_ns)


def model_problem(desk: Desk, db: Database) -> str | None:
    """Why the served model cannot be used, if it cannot."""
    if not (run := models.served(db)):
        return None
    path = desk.model_file(run.id)
    if is_usable(desk, run.id):
        return None
    fault = "damaged" if path.exists() else "missing"
    return f"The model file {path.name} is {fault}, so the vocabulary alone sorts until the next retrain."


@lru_cache(maxsize=32)
def _is_whole(path: Path, _changed: int) -> bool:
    """By the file's own checksums, which needs none of the libraries that loading it does."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (OSError, zipfile.BadZipFile):
        return False
