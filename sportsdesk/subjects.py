"""The vocabulary in force: the bundled words, the user's file, and the words given to each sport."""

from contextlib import suppress

from classify import vocabulary
from classify.errors import ClassifyError
from classify.vocabulary import Subject
from sportsdesk.decoding import decode
from sportsdesk.desk import Desk
from store import sports
from store.database import Database

OWN_NAME_WEIGHT = 3  # a sport that a user adds has few words, so its name must outweigh a related sport's many


def load(desk: Desk, db: Database) -> dict[str, Subject]:
    """A slip in the user's file must not stop the crawls, so such a file is left out, and `problem` says why."""
    subjects, every = vocabulary.bundled(), sports.every(db)
    bundled = set(subjects)
    with suppress(ClassifyError):
        for own in _own(desk, db):
            subjects.setdefault(own.id, own).terms |= own.terms
    inherits_words = {sport.renamed_to for sport in every if sport.id in subjects}
    for sport in every:
        subject = subjects.setdefault(sport.id, Subject(sport.id))
        subject.terms |= dict.fromkeys(sport.words, vocabulary.WEIGHTS["decisive"])
        if sport.id not in bundled:
            subject.terms[sports.plain_name(sport.id)] = 1 if sport.id in inherits_words else OWN_NAME_WEIGHT
    return subjects


def problem(desk: Desk, db: Database) -> str | None:
    try:
        _own(desk, db)
    except ClassifyError as error:
        return f"The words in {desk.vocabulary} are not used: {error}; mend or remove that file."
    return None


def _own(desk: Desk, db: Database) -> list[Subject]:
    """The user's tables, under the ids of the sports that they name."""
    if not desk.vocabulary.exists():
        return []
    found, named = vocabulary.parse(decode(desk.vocabulary.read_bytes())), sports.ids_by_name(db)
    for subject in found:
        sport, subject.under = (named.get(sports.plain_name(str(name))) for name in (subject.id, subject.under))
        if not (sport or subject.under or subject.id in vocabulary.bundled()):
            raise ClassifyError(f"[{subject.id}] names no sport that `sports list` shows")
        subject.id = sport or subject.id
    return found
