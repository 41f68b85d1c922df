"""The daily job: a backup, then the retention limit."""

import time

from sportsdesk import backups
from sportsdesk.desk import Desk
from store import articles, webhooks
from store.database import Database

BATCH = 200


def run(desk: Desk, db: Database) -> str:
    storage, now = desk.settings.storage, time.time()
    backed_up = f"Backed up to {backups.rotate(desk, db).name}" if storage.backups else "Backups are off"
    purged = 0
    while storage.keep_days and (batch := articles.expired(db, now - 86400 * storage.keep_days, BATCH)):
        with db.writing():
            for article in articles.expired(db, now - 86400 * storage.keep_days, BATCH):  # again, under the lock
                articles.delete(db, article)
        purged += len(batch)
    webhooks.forget_old(db, now)
    return backed_up + (f"; removed {purged:,} articles older than keep_days" if purged else "")
