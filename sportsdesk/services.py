"""The dashboard's services, for one data folder."""

from typing import Any

from classify.sorter import Sorter
from sportsdesk import deliveries, errors, retraining, serving, subjects, subscribing
from sportsdesk.desk import Desk
from store import sources
from store.database import Database
from store.webhooks import Webhook


class DeskServices:
    explain = staticmethod(errors.explain)
    web_address = staticmethod(subscribing.web_address)
    add_source = staticmethod(subscribing.add)
    import_opml = staticmethod(subscribing.import_opml)
    export_opml = staticmethod(subscribing.export_opml)

    def __init__(self, desk: Desk, *, fictional: bool = False) -> None:
        self._desk, self._serving = desk, serving.Serving(desk)
        self.fictional, self.studies = fictional, desk.studies

    def sorter(self, db: Database) -> Sorter:
        return self._serving.current(db).sorter

    def sorting_problem(self, db: Database) -> str | None:
        return serving.model_problem(self._desk, db) or subjects.problem(self._desk, db)

    def can_use_model(self, model: int) -> bool:
        return serving.is_usable(self._desk, model)

    def use_model(self, db: Database, model: int | None) -> None:
        retraining.use(self._desk, db, model)

    def release_model(self, db: Database) -> None:
        retraining.release(self._desk, db)

    def edit_source(self, db: Database, source: int, **choices: Any) -> None:
        sources.edit(db, source, **subscribing.checked(db, choices))

    def send_test(self, db: Database, hook: Webhook) -> bool:
        return deliveries.send(self._desk, db, hook, "test", "This is a test from Sportsdesk.", [], [])
