"""What is wrong, in plain words, worked out from what is stored."""

import json
import math
from dataclasses import dataclass
from typing import Literal

from store import jobs, labels, sources, state, webhooks
from store.database import Database
from store.records import Source

DAY = 86400
QUIET_AFTER_GAPS = 10  # times a source's usual gap between items
BODILESS_PAGES = 5
FAILURES_TO_ALERT = 3
HEARTBEAT_SECONDS = 10
STALLED_SECONDS = 120
ENOUGH_LIVE_ANSWERS = 50


@dataclass(frozen=True, slots=True)
class Concern:
    about: Literal["sources", "activity", "models", "webhooks"]
    key: str  # stays the same while the trouble lasts, so that it is announced once
    text: str


def trouble(source: Source, now: float) -> tuple[str, str] | None:
    """A source's flag, and the sentence that explains it."""
    if source.paused or not source.polled:
        return None
    if source.failures:
        return "failing", source.outcome
    if source.empty_polls:
        return "no links", "It answers, but lists no articles; the site may have been redesigned"
    if source.bodiless >= BODILESS_PAGES:
        return "no bodies", f"Its last {source.bodiless} pages gave no article text"
    silence = source.polled - (source.last_new or source.polled)
    if silence > max(QUIET_AFTER_GAPS * (source.cadence or 3 * DAY), DAY):
        usual = f"; it used to publish every {duration(source.cadence)}" if source.cadence else ""
        return "quiet", f"Nothing new for {duration(silence)}{usual}"
    if source.gap_at and now - source.gap_at < DAY:
        return "gap", "Its feed rolled over between two polls, so items that its sitemap lacks may be missing"
    return None


def condition(source: Source, now: float) -> tuple[str, str]:
    """A word and a sentence for any source, well or not."""
    usual = "paused" if source.paused else "ok" if source.polled else "new"
    return trouble(source, now) or (usual, source.outcome or "Not crawled yet")


def nothing_reachable(every: list[Source]) -> bool:
    polled = [source for source in every if source.polled and not source.paused]
    return bool(polled) and all(source.failures for source in polled)


def concerns(db: Database, now: float) -> list[Concern]:
    return [*_of_sources(sources.every(db), now), *_of_jobs(db), *_of_live_score(db, now), *_of_deliveries(db)]


def stalled(db: Database, now: float) -> str | None:
    """Why a running service is not doing its work, if it is not."""
    if abs(now - (state.get(db, "heartbeat") or 0)) > STALLED_SECONDS:
        return "The scheduler has stopped ticking."
    return next((concern.text for concern in _of_jobs(db)), None)


def workers(db: Database) -> tuple[str | None, list[dict[str, str]]]:
    """What is wrong with Redis, if anything, and each worker's name and state."""
    seen = json.loads(state.get(db, "workers") or "{}")
    return seen.get("problem"), seen.get("workers", [])


def duration(seconds: float) -> str:
    unit, name = next(
        step
        for step in ((DAY, "day"), (3600, "hour"), (60, "minute"), (1, "second"))
        if seconds >= 2 * step[0] or step[0] == 1
    )
    return f"{round(seconds / unit)} {name}s"


def _of_sources(every: list[Source], now: float) -> list[Concern]:
    if nothing_reachable(every):
        return [Concern("sources", "offline", "No source could be reached.")]
    return [
        Concern("sources", f"source {source.id} {found[0]}", f"{source.title or source.url}: {found[1]}.")
        for source in every
        if (found := trouble(source, now)) and found[0] != "gap" and not 0 < source.failures < FAILURES_TO_ALERT
    ]


def _of_jobs(db: Database) -> list[Concern]:
    found = []
    for kind in jobs.SCHEDULED:
        last = [job for job in jobs.latest(db, kind, FAILURES_TO_ALERT + 2) if job.finished][:FAILURES_TO_ALERT]
        if sum(job.state == "failed" and job.asked_by == "schedule" for job in last) == FAILURES_TO_ALERT:
            found.append(Concern("activity", f"job {kind}", f"The {kind} job keeps failing: {last[0].message}"))
    return found


def _of_live_score(db: Database, now: float) -> list[Concern]:
    """A drop of five points from the month before, and more than chance would give."""
    lately, before = labels.live_answers(db, now - 3 * DAY, now), labels.live_answers(db, now - 33 * DAY, now - 3 * DAY)
    if min(len(lately), len(before)) < ENOUGH_LIVE_ANSWERS:
        return []
    new, old = (sum(label == answer for label, answer in pairs) / len(pairs) for pairs in (lately, before))
    chance = 2 * math.sqrt(new * (1 - new) / len(lately) + old * (1 - old) / len(before))
    if old - new <= max(0.05, chance):
        return []
    text = f"The live score has dropped: {new:.0%} of first answers were right in three days, against {old:.0%} before."
    return [Concern("models", "live score", text)]


def _of_deliveries(db: Database) -> list[Concern]:
    found = [
        Concern("webhooks", f"webhook {hook.id}", f"Webhook {hook.id} keeps failing: {hook.last_error}.")
        for hook in webhooks.every(db)
        if hook.failures >= FAILURES_TO_ALERT
    ]
    problem, _ = workers(db)
    return [*found, Concern("activity", "workers", problem)] if problem else found
