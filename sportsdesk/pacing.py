"""When a source is next polled, and when a failed link is next tried."""

from itertools import pairwise

from crawler import dates
from crawler.settings import CrawlSettings
from store.records import Link, Poll, Source

SLOWEST = 24  # times `interval_minutes`, for a quiet source and for a failing one
GIVE_UP_AFTER_SECONDS = 7 * 86400
GIVE_UP_AFTER_ATTEMPTS = 8


def after_failure(source: Source, settings: CrawlSettings) -> float:
    return 60 * settings.interval_minutes * min(2.0 ** min(source.failures, 10), SLOWEST)


def after_success(source: Source, cadence: float | None, had_news: bool, settings: CrawlSettings) -> float:
    """News brings a source back to the shortest wait. Without it the wait grows, up to half the source's usual gap."""
    shortest = 60 * settings.interval_minutes
    if had_news or not source.polled or source.failures:
        return shortest
    grown = 1.5 * max(source.due - source.polled, shortest)
    return max(min(grown, (cadence or float("inf")) / 2, SLOWEST * shortest), shortest)


def cadence(source: Source, poll: Poll, new_links: int, now: float) -> float | None:
    """The usual seconds between a source's items: by their dates, or else by when they turn up."""
    times = sorted({dates.timestamp(entry.published) for entry in poll.entries[:30] if entry.published})
    if len(times) >= 3:
        gaps = sorted(later - earlier for earlier, later in pairwise(times))
        return gaps[len(gaps) * 3 // 4]
    if new_links and source.last_new:
        latest = max(now - source.last_new, 0) / new_links
        return 0.8 * (source.cadence or latest) + 0.2 * latest
    return source.cadence


def retry_in(link: Link, now: float, settings: CrawlSettings) -> float | None:
    """Seconds until a link that has just failed is tried again, or None to give it up."""
    if link.attempts + 1 >= GIVE_UP_AFTER_ATTEMPTS and now - link.first_seen > GIVE_UP_AFTER_SECONDS:
        return None
    return min(60 * settings.interval_minutes * 2.0 ** min(link.attempts, 10), 86400)
