"""Hand crawls and archives to workers, and store what comes back once it has been checked."""

import logging
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from crawler import addresses, dates
from crawler.politeness import LONGEST_DELAY, LONGEST_PAUSE
from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from sportsdesk.remote.exchange import Exchange
from sportsdesk.remote.protocol import LEASE_SECONDS, Message, Order
from store import hosts
from store.database import Database
from store.records import Draft, Link, Outcome, Plan, Robots, Source

if TYPE_CHECKING:
    from sportsdesk.backfill import Backfill

HOSTS_PER_BATCH = 64
TRIES = 5  # then the work is left for the next crawl
PATIENCE_SECONDS = 120  # of a command, while there is no Redis or no worker

log = logging.getLogger(__name__)


@dataclass(slots=True)
class HostWork:
    sources: dict[int, Source] = field(default_factory=dict)
    links: dict[int, Link] = field(default_factory=dict)
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    batch: str | None = None
    losses: int = 0
    not_before: float = 0

    def __bool__(self) -> bool:
        return bool(self.sources or self.links) and self.losses < TRIES


class RemoteCrawl:
    """An item stays with its host until its outcome arrives, so a lost batch's remainder is simply handed out again."""

    def __init__(self, desk: Desk, db: Database, plan: Plan, sink: Callable[[list[Outcome]], list[Link]]) -> None:
        self._settings, self._db, self._sink = desk.settings, db, sink
        self._deadline = time.monotonic() + (plan.seconds or math.inf)
        self._hosts: dict[str, HostWork] = defaultdict(HostWork)
        self._orders: dict[str, Plan] = {}
        self._delays: dict[str, float] = {}
        for source in plan.sources:
            self._hosts[addresses.host(source.url)].sources[source.id] = source
        self._add(plan.links)
        self._remember(plan.robots)

    def run(self, tell: Callable[[str], None]) -> None:
        with Exchange(self._settings.workers.redis_url, self._db, "crawl", tell) as exchange:
            while (exchange.out or any(self._hosts.values())) and not self._is_over(exchange):
                self._hand_out(exchange)
                for batch, message in exchange.receive():
                    if message:
                        self._take(batch, message)
                    if not message or message.done:
                        self._release(batch, lost=not message)

    def _is_over(self, exchange: Exchange) -> bool:
        _require_progress(exchange)
        winding_down = exchange.out and not exchange.problem
        return time.monotonic() > self._deadline + (2 * self._settings.crawl.timeout_seconds if winding_down else 0)

    def _hand_out(self, exchange: Exchange) -> None:
        now = time.monotonic()
        if not exchange.room or now > self._deadline:
            return
        free = [work for work in self._hosts.values() if work and not work.batch and work.not_before <= now]
        for start in range(min(room := exchange.room, len(free))):
            share = free[start::room][:HOSTS_PER_BATCH]
            plan = Plan(
                sources=[source for work in share for source in work.sources.values()],
                links=[link for work in share for link in work.links.values()],
                pauses=hosts.pauses(self._db, time.time()),
                robots=[robots for work in share for robots in work.robots.values()],
                seconds=self._deadline - now if self._deadline < math.inf else None,
            )
            batch = exchange.hand_out(Order(settings=self._settings.crawl, plan=plan))
            self._orders[batch] = plan
            for work in share:
                work.batch = batch

    def _take(self, batch: str, message: Message) -> None:
        """Only the first outcome of something that this batch was given counts."""
        held = [work for work in self._hosts.values() if work.batch == batch]
        outcomes: list[Outcome] = []
        for poll in message.polls:
            if any(work.sources.pop(poll.source, None) for work in held):
                poll.moved_to, poll.led_to = map(addresses.web_address, (poll.moved_to, poll.led_to))
                poll.entries = [entry for entry in poll.entries if addresses.resolve("", entry.url)]
                for entry in poll.entries:
                    entry.image, entry.published = addresses.web_address(entry.image), dates.plausible(entry.published)
                outcomes.append(poll)
        for fetch in message.fetches:
            if (not fetch.draft or _is_sound(fetch.draft)) and any(work.links.pop(fetch.link, None) for work in held):
                outcomes.append(fetch)
        for pause in message.pauses:  # a worker's clock may differ from ours
            seconds = self._delays[pause.host] = min(max(pause.until - pause.since, 0), LONGEST_PAUSE)
            pause.since, pause.until = time.time(), time.time() + seconds
            outcomes.append(pause)
        fetched = [robots for robots in message.robots if addresses.web_address(robots.origin)]
        for robots in fetched:
            robots.fetched, robots.long_delay = time.time(), min(robots.long_delay, LONGEST_DELAY)
        self._remember(fetched)
        self._add(self._sink([*outcomes, *fetched]))

    def _release(self, batch: str, *, lost: bool) -> None:
        plan = self._orders.pop(batch)
        given_sources, given_links = {source.id for source in plan.sources}, {link.id for link in plan.links}
        for host, work in self._hosts.items():
            if work.batch == batch:
                work.batch = None
                work.losses += bool(given_sources & work.sources.keys() or given_links & work.links.keys())
                if lost:  # its worker may not know yet, and Redis may have forgotten whose the host is
                    delay = max(self._delays.get(host, 0), self._settings.crawl.delay_seconds)
                    work.not_before = time.monotonic() + LEASE_SECONDS + min(delay, 30)

    def _add(self, links: Iterable[Link]) -> None:
        for link in links:
            self._hosts[addresses.host(link.url)].links[link.id] = link

    def _remember(self, fetched: Iterable[Robots]) -> None:
        for robots in fetched:
            self._hosts[addresses.host(robots.origin)].robots[robots.origin] = robots


def backfill(desk: Desk, db: Database, target: "Backfill", paths: list[Path], tell: Callable[[str], None]) -> None:
    waiting, out, losses = list(paths), dict[str, Path](), Counter[Path]()
    with Exchange(desk.settings.workers.redis_url, db, "import", tell) as exchange:
        while waiting or out:
            _require_progress(exchange)
            while waiting and exchange.room:
                path = waiting.pop(0)
                order = Order(settings=desk.settings.crawl, archive=str(path.resolve()), offset=target.offset(path))
                out[exchange.hand_out(order)] = path
            for batch, message in exchange.receive():
                if not message:
                    waiting.append(path := out.pop(batch))
                    losses[path] += 1
                    if losses[path] >= TRIES:
                        raise UserError(
                            f"Workers have died {TRIES} times on {path}; see their logs, then import again."
                        )
                elif message.error:
                    raise UserError(message.error)
                elif message.done:
                    del out[batch]
                elif chunk := message.chunk:
                    chunk.captures = [capture for capture in chunk.captures if _is_sound(capture.draft)]
                    target.record(out[batch], chunk)


def _is_sound(draft: Draft) -> bool:
    is_sound = addresses.web_address(draft.url) and all(
        addresses.web_address(url) for url in (draft.image, draft.canonical) if url
    )
    if not is_sound or (draft.published and not dates.plausible(draft.published)):
        log.warning("A worker sent an article with an impossible address or time, which is not stored.")
        return False
    return True


def _require_progress(exchange: Exchange) -> None:
    if exchange.problem and time.monotonic() - exchange.last_progress > PATIENCE_SECONDS:
        raise UserError(exchange.problem)
