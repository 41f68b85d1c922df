"""`import`: rows from users' files become articles, with their labels."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, get_args
from unicodedata import normalize

from crawler import addresses, dates
from sportsdesk import exporting, ingest, sorting
from sportsdesk.ingest import Arrival
from sportsdesk.reading.rows import Row, batches
from sportsdesk.serving import Serving
from store import sports
from store.database import Database
from store.records import NOT_SPORT, Draft, Kind, LabelOrigin

FAULTS_SHOWN = 50

_NO_VALUE = {"", "na", "n a", "null", "nan"}
_SPREADSHEET_DAYS = re.compile(r"\d{5}(\.\d*)?")
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's dates have no zone


class Importer:
    def __init__(
        self,
        db: Database,
        serving: Serving,
        tell: Callable[[str], None],
        warn: Callable[[str], None],
        renames: Mapping[str, str],
        day_first: bool | None,
        only_sport: bool,
    ) -> None:
        db.expect_bulk()
        self.only_sport = only_sport
        self._db, self._serving, self.tell, self._warn, self._day_first = db, serving, tell, warn, day_first
        self._sports: dict[str, str | None] = dict.fromkeys(_NO_VALUE) | sports.ids_by_name(db)
        self._sports |= {
            sports.plain_name(old) or old: sports.find(db, new).id if new else None for old, new in renames.items()
        }
        self.tally: Counter[str] = Counter()
        self.unknown_labels: Counter[str] = Counter()

    def take(self, rows: Iterable[Row]) -> None:
        found = batches(self._arrivals(rows), lambda arrival: len(arrival.draft.text))
        assessed = sorting.sort_batches(self._serving, self._db, found, Arrival.text, ingest.assess, take_a_share=False)
        for arrivals, assessments in assessed:
            self._store(ingest.paired(arrivals, assessments))

    def store(self, arrivals: list[Arrival], where: str) -> None:
        self._store(ingest.prepare(self._db, self._serving, arrivals), where)

    def _store(self, prepared: list[ingest.Prepared], where: str = "") -> None:
        kept = [each for each in prepared if not self.only_sport or _is_sport(each)]
        for each, stored in zip(kept, ingest.ingest(self._db, kept), strict=True):
            self.tally[stored.change] += 1
            if stored.conflict and (label := each.arrival.label):
                outcome = "keeps the correction made here" if label[0] == "correction" else f"is now {label[1][0]}"
                self.report("conflict", f"Article {stored.article} had another label, and {outcome}.")
        self.tally.update(
            {"labelled": sum(bool(each.arrival.label) for each in kept), "not sport": len(prepared) - len(kept)}
        )
        self.tell(where + self.summary())

    def summary(self) -> str:
        tally = self.tally
        others = {
            "already stored": tally["unchanged"],
            "completed": tally["updated"],
            "with another label before": tally["conflict"],
            "left out": tally["left out"],
            "stored without their date": tally["undated"],
            "pages that are no articles": tally["no article"],
            "not about sport": tally["not sport"],
            "damaged records skipped": tally["damaged"],
            "archives taken up where they were left": tally["resumed"],
        }
        rest = "".join(f"; {name}: {count:,}" for name, count in others.items() if count)
        return f"Articles added: {tally['added']:,}; labels read: {tally['labelled']:,}{rest}"

    def _arrivals(self, rows: Iterable[Row]) -> Iterator[Arrival]:
        for row in rows:
            exported = "sport_from" in row.fields
            if exported and isinstance(row.fields.get("id"), str):  # so it was exported as CSV
                row.fields = {name: exporting.unescaped(value) for name, value in row.fields.items()}
            title = normalize("NFC", " ".join(row.text_of("title").split()))
            text = normalize("NFC", row.text_of("text"))
            if row.fault or not (title or text):
                self.report("left out", f"{row.where}: {row.fault or 'it has neither a title nor a text'}.")
                continue
            url, kind = addresses.web_address(row.text_of("url")), row.fields.get("kind")
            draft = Draft(
                url=url,
                title=title,
                text=text,
                published=self._published(row),
                publisher=_name(row.fields.get("publisher")) or (url and addresses.site(url)),
                authors=_names(row.fields.get("authors"), ";"),
                tags=_names(row.fields.get("tags"), ","),
                language=row.text_of("language")[:12] or None,
                image=addresses.web_address(row.text_of("image")),
                kind=kind if kind in get_args(Kind) else "article" if text else "summary",  # type: ignore[arg-type]
            )
            yield Arrival(
                draft=draft,
                label=self._label(row),
                imported_id=row.text_of("imported_id" if exported else "id")[:200] or None,
                estimated=row.text_of("published_estimated").lower() in ("true", "1"),
            )

    def _label(self, row: Row) -> tuple[LabelOrigin, list[str]] | None:
        name = sports.plain_name(given := row.text_of("label")) or given.strip("-")
        if not (origin := row.label_origin()):
            return None
        if name not in self._sports:
            self.unknown_labels[given[:60]] += 1
        return (origin, [sport]) if (sport := self._sports.get(name)) else None

    def _published(self, row: Row) -> datetime | None:
        if sports.plain_name(text := row.text_of("published")) in _NO_VALUE:
            return None
        if _SPREADSHEET_DAYS.fullmatch(text):
            when: datetime | None = _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(float(text) * 86400))
        else:
            when = dates.parse(text, day_first=self._day_first)
        if when and 1800 < when.year < 9999 and (when.year <= 1970 or dates.plausible(when)):
            return when
        if self._day_first is None and dates.is_ambiguous(text):
            cause = "could be day first or month first; import again with --day-first or --month-first"
        else:
            cause = "is in the future" if when and when.year > 1970 else "is not a date; write it as 2025-03-31"
        self.report("undated", f"{row.where}: {text[:40]!r} {cause}.")
        return None

    def report(self, kind: str, message: str) -> None:
        self.tally[kind] += 1
        if self.tally[kind] <= FAULTS_SHOWN:
            self._warn(message)


def _is_sport(prepared: ingest.Prepared) -> bool:
    (sport, _, unsure), label = prepared.answer, prepared.arrival.label
    return label[1] != [NOT_SPORT] if label else not unsure and sport != NOT_SPORT


def _name(value: Any) -> str:
    name = value.get("name") if isinstance(value, dict) else value
    return " ".join(str(name or "").encode("utf-8", "replace").decode().split())[:200]


def _names(value: Any, separator: str) -> list[str]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.startswith("[") else value.split(separator)
        except (ValueError, RecursionError):
            value = [value]
    return [name for name in map(_name, value if isinstance(value, list) else [value]) if name][:50]
