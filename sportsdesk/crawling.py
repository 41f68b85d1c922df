"""The crawl job: plan from the database, run the spider, and record each outcome."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from crawler import addresses, dates
from sportsdesk import ingest, pacing, sorting
from sportsdesk.desk import Desk
from sportsdesk.ingest import Arrival
from sportsdesk.polls import LONGEST_POSTPONEMENT, PollRecorder
from sportsdesk.sections import Sections
from sportsdesk.serving import Serving
from store import hosts, labels, links, sources, webhooks
from store.database import Database
from store.records import Draft, Fetch, HostPause, Link, Outcome, Plan, Poll, Robots, Source

SLICE_SECONDS = 60  # a scheduled crawl then makes way for the next, which polls what has fallen due meanwhile
EARLY = 0.2  # of the interval: sources that are nearly due come along, to share one process
SOURCES_PER_SLICE = 1000
ROBOTS_INTERVALS = 4  # for which a scheduled crawl goes by the robots.txt that an earlier one fetched
PROBE_SECONDS = 20


def plan(desk: Desk, db: Database, *, everything: bool) -> Plan:
    """What is due; or, with `everything`, each source that is not paused and each link that waits."""
    now, most = time.time(), desk.settings.crawl.max_pages_per_source
    when = None if everything else now
    interval = 60 * desk.settings.crawl.interval_minutes
    waiting = links.sources_waiting(db, when)
    if everything:
        polls = [source for source in sources.every(db) if not source.paused]
    else:
        polls, waiting = sources.due(db, now, EARLY * interval)[:SOURCES_PER_SLICE], waiting[:SOURCES_PER_SLICE]
    pages = [link for source in waiting for link in links.waiting(db, source, when, most)]
    robots = hosts.robots(db, now, 0 if everything else ROBOTS_INTERVALS * interval)
    if everything:  # a slow host allows one request a crawl, which must not always go to its feed
        slow = {kept.origin for kept in robots} & {addresses.origin(link.url) for link in pages if not link.attempts}
        polls = [source for source in polls if addresses.origin(source.url) not in slow]
    seconds = None if everything else SLICE_SECONDS
    return Plan(sources=polls, links=pages, pauses=hosts.pauses(db, now), robots=robots, seconds=seconds)


class Recorder:
    """The spider's sink. An outcome that arrives twice changes nothing the second time."""

    def __init__(self, desk: Desk, db: Database, tell: Callable[[str], None]) -> None:
        self._db, self._settings, self._tell = db, desk.settings.crawl, tell
        self.serving = Serving(desk)
        self.tally: Counter[str] = Counter()
        self.last_error = ""

    def __call__(self, outcomes: list[Outcome]) -> list[Link]:
        self._record_fetches([outcome for outcome in outcomes if isinstance(outcome, Fetch)])
        _keep_manners(self._db, outcomes)
        fresh = []
        for outcome in outcomes:
            if isinstance(outcome, Poll) and (source := sources.get(self._db, outcome.source)):
                fresh += PollRecorder(self._db, self.serving, self._settings, source).record(outcome)
                self.tally["put off" if outcome.postponed_to else "failed" if outcome.error else "read"] += 1
                self.last_error = outcome.error or self.last_error
        self._tell(self.summary())
        return fresh

    def summary(self) -> str:
        tally = self.tally
        parts = {
            "sources failed": tally["failed"],
            "sources put off": tally["put off"],
            "pages refused": tally["refused"],
            "pages left for later": tally["waiting"],
        }
        rest = "".join(f", {name}: {count:,}" for name, count in parts.items() if count)
        return f"Sources read: {tally['read']:,}, articles stored: {tally['stored']:,}{rest}"

    def _record_fetches(self, fetches: list[Fetch]) -> None:
        db = self._db
        pending = {
            fetch.link: (link, fetch)
            for fetch in fetches
            if (link := links.get(db, fetch.link)) and link.state == "waiting"
        }
        if not pending:
            return
        arrivals = [
            Arrival(draft=self._completed(f.draft, link), link=link.id) for link, f in pending.values() if f.draft
        ]
        prepared = ingest.prepare(db, self.serving, [arrival for arrival in arrivals if not self._is_too_old(arrival)])
        with db.writing():
            stored = ingest.ingest(db, prepared)
            self._note_redirects(prepared, stored)
            kept = {each.arrival.link for each in prepared}
            settled = [self._settle(link, fetch, link.id in kept) for link, fetch in pending.values()]
            webhooks.queue_stories(db, [article for article in settled if article])

    def _completed(self, draft: Draft, link: Link) -> Draft:
        """A listing's time stands in where the page gives none, or none with a zone."""
        source = sources.get(self._db, link.source)
        listed = datetime.fromtimestamp(link.published, UTC) if link.published and not link.article else None
        if listed and draft.published and abs(dates.timestamp(draft.published) - listed.timestamp()) > 2 * 86400:
            listed = None  # the sitemap's is the time of a later edit
        url = addresses.resolve("", draft.url) or link.url
        publisher = (source and source.publisher) or addresses.site(url)
        return replace(draft, url=url, publisher=publisher, published=dates.most_exact(draft.published, listed))

    def _is_too_old(self, arrival: Arrival) -> bool:
        link, published = links.get(self._db, arrival.link or 0), arrival.draft.published
        oldest = self._settings.oldest_wanted(link.first_seen if link else 0)
        return bool(link and not link.article and published and dates.timestamp(published) < oldest)

    def _note_redirects(self, prepared: list[ingest.Prepared], stored: list[ingest.Stored]) -> None:
        """The address that a link led to is finished too, and its path is the publisher's section."""
        db = self._db
        for each, result in zip(prepared, stored, strict=True):
            link, url = links.get(db, each.arrival.link or 0), each.arrival.draft.url
            if link and url and not links.with_key(db, addresses.key(url)):
                facts = {"source": link.source, "found_on": link.url, "first_seen": time.time()}
                links.add(
                    db, addresses.key(url), url=url, state="stored", reason="Stored", article=result.article, **facts
                )
                if named := Sections(db).named_by(url):
                    labels.note(db, result.article, "section", named)
                    labels.derive(db, [result.article])

    def _settle(self, link: Link, fetch: Fetch, kept: bool) -> int | None:
        """Record a link's outcome, and return its article if that is now as good as it will soon get."""
        db, now = self._db, time.time()
        if fetch.postponed_to:
            due, url = min(fetch.postponed_to, now + LONGEST_POSTPONEMENT), addresses.web_address(fetch.led_to)
            links.update(db, link.id, reason=fetch.reason, due=due, url=url or link.url)
            self.tally["waiting"] += 1
            return None
        wait = pacing.retry_in(link, now, self._settings) if fetch.passing else None
        if kept:
            state, reason = "stored", "Stored"
        elif fetch.draft:
            state, reason = "refused", f"The page is older than max_age_days ({self._settings.max_age_days:g})"
        else:
            state, reason = "waiting" if wait else "failed" if fetch.passing else "refused", fetch.reason
        links.update(db, link.id, state=state, reason=reason, attempts=link.attempts + 1, due=now + (wait or 0))
        sources.count_body(db, link.source, found=bool(fetch.draft))
        self.tally[state] += 1
        settled = links.get(db, link.id)
        return settled.article if settled else None


def crawl(desk: Desk, db: Database, tell: Callable[[str], None], *, everything: bool) -> Recorder:
    recorder = Recorder(desk, db, tell)
    if desk.settings.workers.redis_url:
        from sportsdesk.remote.coordinator import RemoteCrawl

        RemoteCrawl(desk, db, plan(desk, db, everything=everything), recorder).run(tell)
    else:
        from crawler import spider

        spider.crawl(plan(desk, db, everything=everything), desk.settings.crawl, recorder)
    if everything:
        sorting.resort(recorder.serving, db)
    return recorder


def probe(desk: Desk, db: Database, source: Source) -> Poll:
    """See what a source is and what it lists, and store none of that but its kind and title."""
    from crawler import spider

    found = [Poll(source=source.id, error="It gave no answer")]

    def sink(outcomes: list[Outcome]) -> list[Link]:
        _keep_manners(db, outcomes)
        found.extend(outcome for outcome in outcomes if isinstance(outcome, Poll))
        return []

    fresh, now = replace(source, polls=0, newest=None), time.time()
    visit = Plan(sources=[fresh], pauses=hosts.pauses(db, now), robots=hosts.robots(db, now, 0), seconds=PROBE_SECONDS)
    spider.crawl(visit, desk.settings.crawl, sink)
    if not (poll := found[-1]).error:
        sources.record(db, source.id, kind=poll.kind, title=source.title or poll.title)
    return poll


def _keep_manners(db: Database, outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, HostPause):
            hosts.pause(db, outcome)
        elif isinstance(outcome, Robots):
            hosts.keep_robots(db, outcome)
