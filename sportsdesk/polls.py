"""Record what a source listed: its links, the headlines that can be shown at once, and its health."""

import time

from crawler import addresses, dates
from crawler.settings import CrawlSettings
from sportsdesk import ingest, pacing
from sportsdesk.ingest import Arrival
from sportsdesk.sections import Sections
from sportsdesk.serving import Serving
from store import articles, links, sources
from store.database import Database
from store.links import Sighting
from store.records import Draft, Entry, Link, Poll, Source

LONGEST_POSTPONEMENT = 3600


class PollRecorder:
    """One transaction holds a poll's items and its validators, so that a crash cannot keep one without the other."""

    def __init__(self, db: Database, serving: Serving, settings: CrawlSettings, source: Source) -> None:
        self._db, self._serving, self._settings, self._source = db, serving, settings, source
        self._now = time.time()
        self._sections = Sections(db)
        self._arrivals: list[Arrival] = []
        self._queued: list[Link] = []
        self._listed: set[str] = set()
        self._moved: set[int] = set()
        self._unseen = self._left_over = 0

    def record(self, poll: Poll) -> list[Link]:
        """Return the links that are new to the queue."""
        db, source = self._db, self._source
        if poll.postponed_to:
            self._postpone(poll, min(poll.postponed_to, self._now + LONGEST_POSTPONEMENT))
        elif poll.error:
            due = self._now + pacing.after_failure(source, self._settings)
            failure = {"outcome": poll.error, "failures": source.failures + 1, "led_to": None}
            sources.record(db, source.id, polled=self._now, due=due, **failure)
        else:
            if poll.entries:
                self._serving.current(db)  # load it before taking the write lock
            keys = [addresses.key(entry.url) for entry in poll.entries]
            self._listed = set(keys)
            with db.writing():
                for entry, key in zip(poll.entries, keys, strict=True):
                    self._take(entry, key)
                ingest.ingest(db, ingest.prepare(db, self._serving, self._arrivals))
                self._learn(poll)
        return self._queued

    def _postpone(self, poll: Poll, due: float) -> None:
        source = self._source
        outcome = poll.error if due > self._now + 1 else source.outcome
        polled = source.polled and min(source.polled, self._now)  # in case the clock has gone back
        sources.record(self._db, source.id, due=due, outcome=outcome, polled=polled)
        if poll.led_to:
            sources.record(self._db, source.id, led_to=poll.led_to)
        if poll.endpoints:  # a host with a very long delay allows one request a crawl, so start from these next time
            sources.record(self._db, source.id, endpoints=poll.endpoints, polls=1, failures=0, empty_polls=0)

    def _take(self, entry: Entry, key: str) -> None:
        db = self._db
        link = links.with_key(db, key) or self._under_old_address(entry, key)
        seen = links.sighting(db, link.id, self._source.id) if link else None
        if (not link or link.state == "skipped") and not (link := self._admit(entry, key, link)):
            return
        if link.state == "waiting" and link.source != self._source.id and not sources.is_active(db, link.source):
            links.update(db, link.id, source=self._source.id)
            self._queued.append(link)
        self._unseen += not seen
        if self._why_unwanted(entry) and not seen:
            return
        if not (seen and seen.guid and not entry.guid):  # a sitemap of the same source says less than its feed did
            self._sight(entry, link, seen)

    def _sight(self, entry: Entry, link: Link, seen: Sighting | None) -> None:
        """Keep what the source now says of a link, and pass any news on to its article."""
        named = self._sections.named_by(entry.url, entry.categories)
        vouched = entry.vouched or bool(seen and seen.vouched)
        sighting = Sighting(
            link=link.id, source=self._source.id, guid=entry.guid, title=entry.title, named=named, vouched=vouched
        )
        if sighting == seen and link.id not in self._moved:
            return
        links.sight(self._db, sighting)
        is_purged = link.state != "waiting" and not link.article
        if (link.article or entry.title) and not is_purged:
            edited = bool(seen and seen.title and entry.title and seen.title != entry.title)
            self._arrivals.append(Arrival(draft=self._draft(entry, link), link=link.id, new_headline=edited))

    def _admit(self, entry: Entry, key: str, skipped: Link | None) -> Link | None:
        """Queue a link that is new or was skipped, or record why not."""
        reason = self._why_unwanted(entry)
        if not reason and len(self._queued) >= self._settings.max_pages_per_source:
            self._left_over += 1
            reason = "Left for a later poll, as this one had reached max_pages_per_source"
        if reason and skipped:
            return None
        published = dates.timestamp(entry.published) if entry.published else None
        values = {"url": entry.url, "source": self._source.id, "found_on": entry.found_on, "published": published}
        values |= {"state": "skipped" if reason else "waiting", "reason": reason or "Waiting for its turn"}
        if skipped:
            links.update(self._db, skipped.id, **values)
        link = skipped.id if skipped else links.add(self._db, key, first_seen=self._now, **values)
        if reason or not (queued := links.get(self._db, link)):
            return None
        self._queued.append(queued)
        return queued

    def _why_unwanted(self, entry: Entry) -> str | None:
        source = self._source
        if not addresses.is_web(entry.url):
            return "Refused: only http and https addresses are fetched"
        if source.include and not any(addresses.matches(entry.url, pattern) for pattern in source.include):
            return "It matches none of its source's include patterns"
        if excluding := next((pattern for pattern in source.exclude if addresses.matches(entry.url, pattern)), None):
            return f"It matches its source's exclude pattern {excluding}"
        if entry.published and dates.timestamp(entry.published) < self._settings.oldest_wanted(self._now):
            return f"It is older than max_age_days ({self._settings.max_age_days:g})"
        return None

    def _under_old_address(self, entry: Entry, key: str) -> Link | None:
        """An edited slug keeps its guid."""
        old = links.with_guid(self._db, self._source.id, entry.guid) if entry.guid else None
        article = articles.get(self._db, old.article) if old and old.article else None
        if not (old and article) or addresses.key(old.url) in self._listed:
            return None
        if addresses.site(old.url) != addresses.site(entry.url) or not _is_same_item(entry, old, article.title):
            return None
        links.readdress(self._db, old, key, entry.url)
        self._moved.add(old.id)
        return links.get(self._db, old.id)

    def _draft(self, entry: Entry, link: Link) -> Draft:
        return Draft(
            url=link.url,
            title=entry.title,
            text=entry.summary,
            published=entry.published,
            publisher=self._source.publisher or addresses.site(entry.url),
            authors=entry.authors,
            image=entry.image,
            tags=entry.categories[:30],
            kind="summary",
        )

    def _learn(self, poll: Poll) -> None:
        source, now, new = self._source, self._now, len(self._queued)
        empty = not poll.entries and not poll.unchanged
        times = [min(dates.timestamp(entry.published), now) for entry in poll.entries if entry.published]
        newest = max([*times, source.newest or 0]) or None
        had_news = bool(self._unseen) or newest != source.newest
        cadence = pacing.cadence(source, poll, self._unseen, now)
        sources.record(
            self._db,
            source.id,
            kind=poll.kind,
            title=source.title or poll.title,
            endpoints=poll.endpoints,
            validators={} if self._left_over else poll.validators,
            polls=source.polls + 1,
            polled=now,
            due=now + pacing.after_success(source, cadence, had_news, self._settings),
            outcome="No links" if empty else f"{new:,} new link{'s' * (new > 1)}" if new else "Nothing new",
            failures=0,
            led_to=None,
            empty_polls=source.empty_polls + 1 if empty else 0,
            newest=newest,
            last_new=(now if had_news else source.last_new) if source.last_new else newest or now,
            cadence=cadence,
            gap_at=now if poll.gap else source.gap_at,
        )
        if poll.moved_to:
            sources.move(self._db, source.id, poll.moved_to)


def _is_same_item(entry: Entry, old: Link, old_title: str) -> bool:
    """Some feeds use a guid again, so one that is no serial number needs the time or the headline to bear it out."""
    if sum(map(str.isdigit, entry.guid or "")) > 4:
        return True
    if entry.published and old.published:
        apart = abs(dates.timestamp(entry.published) - old.published)
        if not apart and (entry.published.minute or entry.published.second):
            return True
        if apart >= 86400:
            return entry.title == old_title and apart < 3 * 86400
    words = set(entry.title.lower().split())
    return 2 * len(words & set(old_title.lower().split())) > len(words)
