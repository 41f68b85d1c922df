"""The spider: it takes a plan and hands outcomes to a sink, and knows nothing of the database."""

import asyncio
import heapq
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from typing import Any

import scrapy
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.utils.reactor import install_reactor

from crawler import addresses
from crawler.discovery import Discovery
from crawler.failures import FetchError, PostponedError
from crawler.fetcher import Fetcher
from crawler.pages import SECONDS_PER_PAGE, read_article
from crawler.politeness import AT_ONCE_WITHOUT_DELAY, Claim
from crawler.pool import Pool
from crawler.resolver import VettedResolver
from crawler.settings import CrawlSettings
from store.records import Fetch, Link, Outcome, Plan, Source

Sink = Callable[[list[Outcome]], list[Link]]
"""Takes outcomes, and answers with any further links to fetch."""

AT_ONCE = 64  # sources being polled, and again pages in memory
BATCH = 100
BATCH_SECONDS = 0.5


class NewsSpider(scrapy.Spider):
    """Polls and fetches side by side. Each host has its own queue, so a slow one holds up no other."""

    name = "news"

    def __init__(self, plan: Plan, options: CrawlSettings, sink: Sink, resolver: VettedResolver, claim: Claim) -> None:
        super().__init__()
        self._plan, self._options, self._sink, self._resolver = plan, options, sink, resolver
        self._claim = claim
        self._outcomes: list[Outcome] = []
        self._queues: dict[str, list[tuple[int, float, int, Link]]] = defaultdict(list)
        self._lanes: Counter[str] = Counter()
        self._turns: Counter[int] = Counter()
        self._polling, self._fetching = asyncio.Semaphore(AT_ONCE), asyncio.Semaphore(AT_ONCE)
        self._polling_host: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(AT_ONCE_WITHOUT_DELAY))
        self.failure: Exception | None = None

    async def start(self) -> AsyncIterator[Any]:
        try:
            self._fetcher = Fetcher(
                self.crawler.engine, self._resolver, self._options, self._plan, self._report, self._claim
            )
            with Pool(SECONDS_PER_PAGE) as self._pool:
                async with asyncio.TaskGroup() as self._tasks:
                    for source in self._plan.sources:
                        self._tasks.create_task(self._poll(source))
                    self._queue(self._plan.links)
        except* Exception as errors:  # noqa: BLE001 - Scrapy would only log it; `crawl` raises it again
            self.failure = errors.exceptions[0]
        return
        yield

    async def _poll(self, source: Source) -> None:
        async with self._polling_host[addresses.host(source.url)], self._polling:
            poll = await Discovery(source, self._fetcher, self._pool, self._options).poll()
            self._outcomes.append(poll)
            self._hand_over()

    def _queue(self, links: list[Link]) -> None:
        """Sources take turns, each with its newest link first."""
        lanes = 1 if self._options.delay_seconds else AT_ONCE_WITHOUT_DELAY
        for link in links:
            host = addresses.host(link.url)
            self._turns[link.source] += 1
            heapq.heappush(self._queues[host], (self._turns[link.source], -(link.published or 0), link.id, link))
            if self._lanes[host] < lanes:
                self._lanes[host] += 1
                self._tasks.create_task(self._work_through(host))

    async def _work_through(self, host: str) -> None:
        while self._queues[host]:
            link = heapq.heappop(self._queues[host])[-1]
            async with self._fetching:
                self._report(await self._fetch(link))
        self._lanes[host] -= 1

    async def _fetch(self, link: Link) -> Fetch:
        try:
            reply = await self._fetcher.get(link.url, self._options.max_page_bytes)
            if addresses.is_home_page(reply.url):
                raise FetchError("The address leads to the site's home page")
            draft = await asyncio.wrap_future(
                self._pool.submit(read_article, reply.content, reply.url, reply.content_type)
            )
        except FetchError as error:
            return Fetch(link=link.id, reason=error.reason, passing=error.passing)
        except PostponedError as postponed:
            return Fetch(link=link.id, reason=str(postponed), postponed_to=postponed.until, led_to=postponed.led_to)
        return Fetch(link=link.id, draft=draft)

    def _report(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        if len(self._outcomes) == 1:
            self._tasks.create_task(self._hand_over_soon())
        elif len(self._outcomes) >= BATCH:
            self._hand_over()

    async def _hand_over_soon(self) -> None:
        await asyncio.sleep(BATCH_SECONDS)
        self._hand_over()

    def _hand_over(self) -> None:
        outcomes, self._outcomes = self._outcomes, []
        if outcomes:
            self._queue(self._sink(outcomes))


def crawl(plan: Plan, options: CrawlSettings, sink: Sink, claim: Claim = lambda _: True) -> None:
    """Carry out a plan. A process can do so only once, because Twisted's reactor cannot restart."""
    for library in ("scrapy", "twisted", "protego"):
        logging.getLogger(library).setLevel(logging.CRITICAL)  # each failure reaches the user as an outcome
    install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
    from twisted.internet import reactor as installed

    reactor: Any = installed
    resolver = VettedResolver(options.allow_networks)
    reactor.installNameResolver(resolver)
    runner = AsyncCrawlerRunner(_scrapy_settings(options))
    crawler = runner.create_crawler(NewsSpider)
    running = runner.crawl(crawler, plan, options, sink, resolver, claim)
    running.add_done_callback(lambda _: reactor.stop())
    reactor.run(installSignalHandlers=False)
    running.result()
    if isinstance(crawler.spider, NewsSpider) and crawler.spider.failure:
        raise crawler.spider.failure


def _scrapy_settings(options: CrawlSettings) -> dict[str, Any]:
    middlewares = (
        "downloadtimeout.DownloadTimeout",
        "defaultheaders.DefaultHeaders",
        "useragent.UserAgent",
        "httpcompression.HttpCompression",
        "httpproxy.HttpProxy",
    )
    return {
        "USER_AGENT": options.user_agent,
        "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html, application/xml;q=0.9, */*;q=0.8"},
        "DOWNLOAD_TIMEOUT": options.timeout_seconds,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "EXTENSIONS_BASE": {},
        "SPIDER_MIDDLEWARES_BASE": {},
        # Redirects, robots.txt and delays are the Fetcher's, and retries wait for a later crawl. No cookies are kept.
        "DOWNLOADER_MIDDLEWARES_BASE": {
            f"scrapy.downloadermiddlewares.{name}Middleware": order for order, name in enumerate(middlewares)
        },
        "CONCURRENT_REQUESTS": 2 * AT_ONCE,
        "CONCURRENT_REQUESTS_PER_DOMAIN": AT_ONCE,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
    }
