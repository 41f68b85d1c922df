"""`import` of web archives, here or on workers, from where the last try stopped."""

from dataclasses import replace
from pathlib import Path

from crawler import addresses, warc
from crawler.pages import SECONDS_PER_PAGE
from crawler.pool import Pool
from sportsdesk.desk import Desk
from sportsdesk.importing import Importer
from sportsdesk.ingest import Arrival
from sportsdesk.sections import Sections
from store import imports
from store.database import Database


class Backfill:
    def __init__(self, desk: Desk, db: Database, importer: Importer) -> None:
        self._desk, self._db, self._importer, self._sections = desk, db, importer, Sections(db)
        self.max_bytes = desk.settings.crawl.max_page_bytes

    def run(self, paths: list[Path]) -> None:
        for path in (strange := [path for path in paths if not warc.is_archive(path)]):
            self._importer.report("left out", f"{path} is not a web archive, whatever its name; download it again.")
        paths = [path for path in paths if path not in strange]
        self._importer.tally["resumed"] += sum(bool(self.offset(path)) for path in paths)
        if self._desk.settings.workers.redis_url:
            from sportsdesk.remote import coordinator

            coordinator.backfill(self._desk, self._db, self, paths, self._importer.tell)
            return
        with Pool(SECONDS_PER_PAGE) as pool:
            for path in paths:
                for chunk in warc.read(path, self.offset(path), self.max_bytes, pool):
                    self.record(path, chunk)

    def offset(self, path: Path) -> int:
        return imports.offset(self._db, self._name(path))

    def record(self, path: Path, chunk: warc.Chunk) -> None:
        """The offset is saved after the articles, and storing them again would change nothing."""
        self._importer.tally.update({"no article": chunk.refused, "damaged": chunk.damaged})
        share = min(chunk.offset / max(path.stat().st_size, 1), 1)
        self._importer.store([self._arrival(capture) for capture in chunk.captures], f"{path.name}, {share:.0%}. ")
        imports.advance(self._db, self._name(path), chunk.offset)

    def _arrival(self, capture: warc.Capture) -> Arrival:
        draft, url = capture.draft, capture.draft.url or ""
        named = self._sections.named_by(url)
        return Arrival(
            draft=replace(draft, publisher=addresses.site(url), published=draft.published or capture.captured),
            estimated=not draft.published,
            captured=True,
            label=("section", named) if any(not name.endswith("?") for name in named) else None,
        )

    def _name(self, path: Path) -> str:
        """A changed file, or another choice of what to keep, starts from the top."""
        return f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns} {self._importer.only_sport}"
