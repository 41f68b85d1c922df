"""The sports that a publisher's own sections name."""

from collections.abc import Iterable

from crawler import addresses
from store import sports
from store.database import Database
from store.labels import DOUBTFUL_SECTIONS
from store.records import NOT_SPORT, OTHER_SPORT


class Sections:
    def __init__(self, db: Database) -> None:
        # A publisher's "other sports" holds whatever it has no section for, which may well be one of our classes.
        named = {name: sport for name, sport in sports.ids_by_name(db).items() if sport not in (NOT_SPORT, OTHER_SPORT)}
        self._named = named | {word: f"{word}?" for word in DOUBTFUL_SECTIONS}

    def named_by(self, url: str, categories: Iterable[str] = ()) -> list[str]:
        """Only a whole path segment or a whole category counts."""
        names = map(sports.plain_name, (*addresses.segments(url), *categories))
        return sorted({self._named[name] for name in names if name in self._named})
