"""Send what is queued for each webhook, and queue an alert for each new concern."""

import json
import threading
import time
from contextlib import closing

from crawler.failures import FetchError
from crawler.posting import post
from sportsdesk import messages
from sportsdesk.desk import Desk
from store import articles, health, jobs, links, state, webhooks
from store.database import Database
from store.records import Article
from store.webhooks import Delivery, Webhook

ONE_BY_ONE = 5  # more stories than this go as one digest
LATE_SECONDS = 3600  # and so do several that are this old
LONGEST_HOLD_SECONDS = 900  # that stories wait for a crawl to catch up
FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS = 2, 3600
ALERT_EVERY_SECONDS = 5


class Courier:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._last_look = -float("inf")
        self._rounds: dict[int, threading.Thread] = {}

    def tick(self) -> None:
        """Each webhook has its own thread, so that a slow one delays no other."""
        with closing(Database(self._desk.database)) as db:
            if time.monotonic() - self._last_look > ALERT_EVERY_SECONDS:
                self._last_look = time.monotonic()
                _queue_alerts(db)
            self._rounds = {hook: thread for hook, thread in self._rounds.items() if thread.is_alive()}
            for hook in webhooks.every(db):
                is_due = not 0 < hook.due - time.time() <= LAST_RETRY_SECONDS
                if is_due and hook.id not in self._rounds and (waiting := _ready(db, hook)):
                    self._rounds[hook.id] = threading.Thread(target=self._deliver, args=(hook, waiting), daemon=True)
                    self._rounds[hook.id].start()

    def _deliver(self, hook: Webhook, waiting: list[Delivery]) -> None:
        with closing(Database(self._desk.database)) as db:
            for deliveries, event, text, stories in _bundles(db, waiting):
                if not send(self._desk, db, hook, event, text, stories, deliveries):
                    return


def send(
    desk: Desk, db: Database, hook: Webhook, event: str, text: str, stories: list[Article], deliveries: list[int]
) -> bool:
    name = f"{hook.id}-{deliveries[0]}-{deliveries[-1]}" if deliveries else f"{hook.id}-test"
    try:
        post(hook.url, *messages.request(hook, event, text, stories, name), desk.settings.crawl)
    except FetchError as error:
        wait = min(FIRST_RETRY_SECONDS * 2 ** min(hook.failures, 20), LAST_RETRY_SECONDS)
        webhooks.record_failure(db, hook.id, error.reason, time.time() + wait)
        return False
    webhooks.record_success(db, hook.id, deliveries)
    return True


def _ready(db: Database, hook: Webhook) -> list[Delivery]:
    waiting, now = webhooks.waiting(db, hook.id), time.time()
    if not waiting or hook.alerts or now - waiting[0].queued > LONGEST_HOLD_SECONDS:
        return waiting
    catching_up = any(job.kind == "crawl" for job in jobs.active(db)) or links.sources_waiting(db, now)
    return [] if catching_up else waiting


def _bundles(db: Database, waiting: list[Delivery]) -> list[tuple[list[int], str, str, list[Article]]]:
    """Each message's deliveries, event, text and stories."""
    stories = {each.id: story for each in waiting if each.article and (story := articles.get(db, each.article))}
    late = any(time.time() - min(story.shown_time, story.first_seen) > LATE_SECONDS for story in stories.values())
    if len(stories) > ONE_BY_ONE or (late and len(stories) > 1):
        newest = sorted(stories.values(), key=lambda story: -story.shown_time)
        return [(list(stories), "digest", f"{len(stories):,} new stories", newest)]
    alerts = {each.id: each.alert for each in waiting if each.alert}
    announcement = [(list(alerts), "alert", "\n".join(alerts.values()), list[Article]())] if alerts else []
    return announcement + [([delivery], "story", "", [story]) for delivery, story in stories.items()]


def _queue_alerts(db: Database) -> None:
    concerns = {concern.key: concern.text for concern in health.concerns(db, time.time())}
    known = json.loads(state.get(db, "alerted") or "[]")
    if set(known) != concerns.keys():
        with db.writing():
            for key in concerns.keys() - known:
                webhooks.queue_alert(db, concerns[key])
            state.put(db, "alerted", json.dumps(list(concerns)))
