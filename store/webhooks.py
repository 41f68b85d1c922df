"""Webhooks, and the queue of what each is still to be sent."""

import secrets
import time
from dataclasses import dataclass
from typing import Literal

from store import browsing, labels, topics
from store.browsing import ALL_SPORTS, Filter
from store.database import Database

Format = Literal["slack", "discord", "json"]

REMEMBER_SECONDS = 30 * 86400


@dataclass(slots=True, kw_only=True)
class Webhook:
    id: int
    url: str
    format: Format
    secret: str
    sport: str | None
    topic: int | None
    alerts: bool  # it carries alerts about the service, and no stories
    last_sent: float | None
    last_error: str | None
    failures: int
    due: float


@dataclass(slots=True, kw_only=True)
class Delivery:
    id: int
    article: int | None
    alert: str | None
    queued: float


def every(db: Database) -> list[Webhook]:
    return db.records(Webhook, "select * from webhooks order by id")


def get(db: Database, webhook: int) -> Webhook | None:
    return db.record(Webhook, "select * from webhooks where id = ?", [webhook])


def add(
    db: Database, url: str, form: Format, sport: str | None = None, topic: int | None = None, alerts: bool = False
) -> int:
    values = {"url": url, "format": form, "sport": sport, "topic": topic, "alerts": alerts}
    return db.add("webhooks", values | {"secret": secrets.token_urlsafe(24)})


def remove(db: Database, webhook: int) -> None:
    db.run("delete from webhooks where id = ?", [webhook])


def queue_stories(db: Database, articles: list[int]) -> None:
    """Queue each article for the webhooks that follow it, unless they have had its story."""
    for hook in every(db) if articles else ():
        if hook.alerts:
            continue
        topic = topics.get(db, hook.topic) if hook.topic else None
        sport = labels.class_of(db)[hook.sport] if hook.sport else None if topic else ALL_SPORTS
        for article in reversed(browsing.newest(db, Filter(ids=articles, sport=sport, topic=topic), len(articles))):
            db.run(
                "insert or ignore into deliveries (webhook, story, article, queued) values (?, ?, ?, ?)",
                [hook.id, article.story, article.id, time.time()],
            )


def queue_alert(db: Database, text: str) -> None:
    db.run(
        "insert into deliveries (webhook, alert, queued) select id, ?, ? from webhooks where alerts",
        [text, time.time()],
    )


def waiting(db: Database, webhook: int) -> list[Delivery]:
    sql = "select id, article, alert, queued from deliveries where webhook = ? and sent is null order by id"
    return db.records(Delivery, sql, [webhook])


def record_success(db: Database, webhook: int, deliveries: list[int]) -> None:
    now = time.time()
    with db.writing():
        db.run("update deliveries set sent = ? where id in (select value from json_each(?))", [now, deliveries])
        db.change("webhooks", webhook, {"last_sent": now, "last_error": None, "failures": 0, "due": 0})


def record_failure(db: Database, webhook: int, error: str, retry_at: float) -> None:
    db.run(
        "update webhooks set last_error = ?, due = ?, failures = failures + 1 where id = ?", [error, retry_at, webhook]
    )


def forget_old(db: Database, now: float) -> None:
    db.run("delete from deliveries where queued < ?", [now - REMEMBER_SECONDS])
