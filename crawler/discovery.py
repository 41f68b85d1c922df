"""Poll one source, of whatever kind it turns out to be."""

import asyncio
import math
import time
from contextlib import suppress
from itertools import takewhile

from crawler import addresses, dates
from crawler.documents import read_listing
from crawler.failures import FetchError, PostponedError
from crawler.fetcher import Fetcher
from crawler.listing import MAX_BYTES, Listing
from crawler.pool import Pool
from crawler.settings import CrawlSettings
from store.records import Entry, Poll, Source

AFRESH_EVERY = 10  # polls between unconditional ones, for servers whose ETag does not change with their feed
MAX_DOCUMENTS = 25  # sitemaps and sections read in one poll
MAX_PARTS = 200  # of one index, newest first
MAX_ENDPOINTS = 4  # feeds, and again sitemaps, taken from one page
MAX_SECTIONS = 8
MAX_ENTRIES = 50_000
LINKS_THAT_SHOW_A_SECTION = 3


class Discovery:
    def __init__(self, source: Source, fetcher: Fetcher, pool: Pool, settings: CrawlSettings) -> None:
        self._source, self._fetcher, self._pool = source, fetcher, pool
        self._afresh = source.polls % AFRESH_EVERY == 0 or source.failures > 0 or source.empty_polls > 0
        self._oldest_wanted = settings.oldest_wanted(time.time())
        self._poll = Poll(source=source.id, kind=source.kind)
        self._read_already: set[str] = set()
        self._moves: dict[str, str] = {}
        self._unread: dict[str, str] = {}  # where a poll that had to stop can start next time

    async def poll(self) -> Poll:
        try:
            entries = await self._entries()
        except FetchError as error:
            return Poll(source=self._source.id, error=error.reason)
        except PostponedError as postponed:
            return self._put_off(postponed)
        first_of_each = {addresses.key(entry.url): entry for entry in reversed(entries)}
        self._poll.entries = _newest_first(list(reversed(first_of_each.values())))[:MAX_ENTRIES]
        return self._poll

    def _put_off(self, postponed: PostponedError) -> Poll:
        poll = Poll(source=self._source.id, error=str(postponed), postponed_to=postponed.until, endpoints=self._unread)
        if led_to := addresses.web_address(postponed.led_to):
            if self._unread:
                poll.endpoints = {led_to: next(iter(self._unread.values()))}
            elif len(self._read_already) == 1:
                poll.led_to = led_to
        return poll

    async def _entries(self) -> list[Entry]:
        if self._source.endpoints and not self._afresh:
            return await self._from_endpoints(self._source.endpoints)
        url, listing = await self._read(self._source.led_to or self._source.url)
        if not listing:
            return []
        if listing.kind == "page" and self._source.kind in ("feed", "sitemap"):
            raise FetchError(f"The address now gives a web page instead of a {self._source.kind}", passing=True)
        if listing.kind == "page" and addresses.segments(self._source.url) and not addresses.segments(url):
            raise FetchError("The address now leads to the site's home page", passing=True)
        self._poll.kind, self._poll.title = listing.kind, listing.title
        self._poll.moved_to = self._moves.get(self._source.url)
        if listing.kind == "page":
            return await self._from_page(url, listing)
        entries = await self._with_children(listing)
        return entries + await self._fill_gap(entries) if listing.kind == "feed" else entries

    async def _read(self, url: str) -> tuple[str, Listing | None]:
        """The address that answered and what it lists, or None if that has not changed."""
        self._read_already.add(url)
        known = {} if self._afresh else self._source.validators.get(url, {})
        reply = await self._fetcher.get(url, MAX_BYTES, known)
        if reply.moved_for_good:
            self._moves[url] = reply.url
        if reply.unchanged:
            self._poll.unchanged, self._poll.validators[url] = True, known
            return reply.url, None
        listing = await asyncio.wrap_future(
            self._pool.submit(read_listing, reply.content, reply.url, reply.content_type)
        )
        if listing.entries and not listing.children and not listing.feeds:  # an index may stand while its parts change
            self._poll.validators[url] = reply.validators
        return reply.url, listing

    async def _with_children(self, listing: Listing | None) -> list[Entry]:
        if not listing or listing.kind == "page":
            return []
        last_listed_first = listing.children[::-1]  # of undated ones, these tend to be the newest
        children = sorted(last_listed_first, key=lambda child: "news" not in child.url)
        wanted = [child.url for child in _newest_first(children) if _time(child, math.inf) >= self._oldest_wanted]
        self._poll.unchanged |= bool(children) and not wanted
        self._poll.validators |= {url: known for url, known in self._source.validators.items() if url in wanted}
        return listing.entries + await self._from_all(dict.fromkeys(_in_turn(wanted, self._source.polls), ""))

    async def _from_all(self, scopes: dict[str, str]) -> list[Entry]:
        """The entries of several feeds or sitemaps, each within its path. It fails only if they all do."""
        entries: list[Entry] = []
        errors: list[FetchError] = []
        for url, scope in scopes.items():
            if url in self._read_already or len(self._read_already) >= MAX_DOCUMENTS:
                continue
            try:
                entries += _within(scope, await self._with_children((await self._read(url))[1]))
            except FetchError as error:
                errors.append(error)
            except PostponedError:
                if not entries:
                    self._unread = self._unread or scopes
                    raise
        if errors and not entries and not self._poll.unchanged:
            raise errors[0]
        return entries

    async def _from_endpoints(self, endpoints: dict[str, str]) -> list[Entry]:
        itself = addresses.key(self._source.url)
        entries = [entry for entry in await self._from_all(endpoints) if addresses.key(entry.url) != itself]
        self._poll.endpoints = endpoints if entries or self._poll.unchanged else {}
        return entries

    async def _from_page(self, url: str, page: Listing) -> list[Entry]:
        """A section must not pass off a wider feed as its own, so one that is not named for it is cut to its path."""
        path = [
            segment.removesuffix(".html") for segment in addresses.segments(url) if not segment.startswith("index.")
        ]
        section = "/".join(path) + "".join(url.partition("?")[1:])
        name = (path[-1] if path else url.partition("?")[2]).lower()
        own_feeds = [feed for feed in page.feeds if name in feed.lower()]
        endpoints = dict.fromkeys(own_feeds[:MAX_ENDPOINTS], "")
        if not (section and own_feeds):
            endpoints = dict.fromkeys(page.feeds[:MAX_ENDPOINTS] + await self._sitemaps_of(url), section) | endpoints
        listed: list[Entry] = []
        with suppress(FetchError):
            listed = await self._from_endpoints(endpoints)
        linked = {addresses.key(entry.url) for entry in _of_section(section, page.entries)}
        covered = linked & {addresses.key(entry.url) for entry in listed}
        if listed and 4 * len(covered) >= len(linked):
            return listed
        self._poll.endpoints = {}  # they do not stand for the page, so it is read at every poll
        return listed + await self._from_links(page, section) or await self._from_wider_feed(url, page)

    async def _from_links(self, page: Listing, section: str) -> list[Entry]:
        """The page's own article links, and those of the sections one step below it."""
        entries = page.entries
        for child in _within(section, page.children)[:MAX_SECTIONS]:
            with suppress(FetchError, PostponedError):
                _, below = await self._read(child.url)
                entries = entries + (below.entries if below else [])
        return _of_section(section, entries)

    async def _from_wider_feed(self, url: str, page: Listing) -> list[Entry]:
        """A section that shows no links may still declare a feed that the home page does not."""
        if not page.feeds or not addresses.segments(url):
            return []
        site_wide = await self._feeds_of_home_page(url)
        self._read_already -= set(page.feeds)
        return await self._from_endpoints(dict.fromkeys((feed for feed in page.feeds if feed not in site_wide), ""))

    async def _feeds_of_home_page(self, url: str) -> list[str]:
        with suppress(FetchError):
            _, home = await self._read(f"{addresses.origin(url)}/")
            return home.feeds if home else []
        return []

    async def _sitemaps_of(self, url: str) -> list[str]:
        """The site's news sitemaps where it names any so, else its others."""
        named = [addresses.web_address(sitemap, url) for sitemap in (await self._fetcher.robots(url)).sitemaps]
        found = [sitemap for sitemap in named if sitemap]
        news = [sitemap for sitemap in found if "news" in sitemap.removeprefix(addresses.origin(sitemap)).lower()]
        return (news or found)[:MAX_ENDPOINTS]

    async def _fill_gap(self, entries: list[Entry]) -> list[Entry]:
        """If even the oldest item is newer than all seen before, some may have rolled off: try the site's sitemap."""
        times = [_time(entry) for entry in entries if entry.published]
        if len(times) < 2 or not self._source.newest or min(times) <= self._source.newest:
            return []
        self._poll.gap, self._afresh = True, True
        levels = zip(*(addresses.segments(entry.url)[:-1] for entry in entries), strict=False)
        shared = takewhile(lambda names: len(set(names)) == 1 and not names[0].isdigit(), levels)
        scope = "/".join(names[0] for names in shared)
        try:
            found = await self._from_all(dict.fromkeys(await self._sitemaps_of(entries[0].url), scope))
        except (FetchError, PostponedError):
            return []
        missed = [entry for entry in found if self._source.newest < _time(entry) <= min(times)]
        for entry in missed:
            entry.vouched = False
        return missed


def _time(entry: Entry, undated: float = 0) -> float:
    return dates.timestamp(entry.published) if entry.published else undated


def _newest_first(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -_time(entry))


def _in_turn(parts: list[str], polls: int) -> list[str]:
    """The first parts of a large index are read in every poll, and the next ones by turns."""
    always = MAX_DOCUMENTS // 3
    rest = parts[always:MAX_PARTS]
    start = polls * always % len(rest) if rest else 0
    return parts[:always] + rest[start:] + rest[:start]


def _within(path: str, entries: list[Entry]) -> list[Entry]:
    return [
        entry for entry in entries if f"{'/'.join(addresses.segments(entry.url))}/".startswith(f"{path}/") or not path
    ]


def _of_section(path: str, links: list[Entry]) -> list[Entry]:
    """Those under the section's path, unless its articles evidently live elsewhere."""
    inside = _within(path, links)
    return inside if len(inside) >= min(LINKS_THAT_SHOW_A_SECTION, len(links) / 2) else links
