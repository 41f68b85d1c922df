"""Fetch an address through Scrapy, with every hop guarded, allowed by robots.txt and within its host's budget."""

import asyncio
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import urljoin
from urllib.request import getproxies, proxy_bypass

from protego import Protego
from scrapy import Request
from scrapy.core.engine import ExecutionEngine
from scrapy.http import Response

from crawler import addresses, failures
from crawler.failures import FetchError, PostponedError
from crawler.politeness import LONGEST_DELAY, LONGEST_WAIT, Claim, HostBudget
from crawler.resolver import VettedResolver
from crawler.settings import ROBOT_NAME, CrawlSettings
from store.records import Outcome, Plan, Robots

MAX_REDIRECTS = 8
ROBOTS_BYTES_READ = 2**19  # RFC 9309 asks for at least 500 KiB
_REDIRECTS, _PERMANENT = {301, 302, 303, 307, 308}, {301, 308}


@dataclass(slots=True)
class Reply:
    url: str
    content: bytes
    content_type: str
    unchanged: bool
    validators: dict[str, str]  # the headers that make the next request conditional
    moved_for_good: bool


class Fetcher:
    def __init__(
        self,
        engine: ExecutionEngine,
        resolver: VettedResolver,
        settings: CrawlSettings,
        plan: Plan,
        report: Callable[[Outcome], None],
        claim: Claim,
    ) -> None:
        self._claim = claim
        self._engine, self._resolver, self._settings, self._report = engine, resolver, settings, report
        self._deadline = time.monotonic() + (plan.seconds or math.inf)
        self._proxies = getproxies()
        self._budgets: dict[str, HostBudget] = {}
        self._robots: dict[str, asyncio.Task[Protego]] = {}
        self._kept_robots = {kept.origin: kept.text for kept in plan.robots}
        for pause in plan.pauses:
            self._budget(pause.host).resume_pause(pause)

    async def get(self, url: str, max_bytes: int, validators: dict[str, str] | None = None) -> Reply:
        response, permanent = await self._follow(url, max_bytes, validators or {}, obey_robots=True)
        unchanged = response.status == HTTPStatus.NOT_MODIFIED and bool(validators)
        if response.status not in (HTTPStatus.OK, HTTPStatus.NON_AUTHORITATIVE_INFORMATION) and not unchanged:
            raise failures.of_status(response.status)
        fresh = {"If-None-Match": _header(response, "ETag"), "If-Modified-Since": _header(response, "Last-Modified")}
        fresh = {name: value for name, value in fresh.items() if value}
        return Reply(response.url, response.body, _header(response, "Content-Type"), unchanged, fresh, permanent)

    async def robots(self, url: str) -> Protego:
        origin = addresses.origin(url)
        if origin not in self._robots:
            self._robots[origin] = asyncio.create_task(self._read_robots(origin))
        return await self._robots[origin]

    async def _read_robots(self, origin: str) -> Protego:
        is_kept, budget = origin in self._kept_robots, self._budget(addresses.host(origin))
        rules = Protego.parse(text := self._kept_robots[origin] if is_kept else await self._fetch_robots(origin))
        budget.slow_to(delay := min(rules.crawl_delay(ROBOT_NAME) or 0, LONGEST_DELAY))
        if not is_kept:
            budget.pause(delay)
            self._report(
                Robots(origin=origin, fetched=time.time(), long_delay=delay * (delay > LONGEST_WAIT), text=text)
            )
        return rules

    async def _fetch_robots(self, origin: str) -> str:
        try:
            response, _ = await self._follow(f"{origin}/robots.txt", 20 * ROBOTS_BYTES_READ, {}, obey_robots=False)
        except FetchError as error:  # no fault of the page that was wanted, which must not be given up for it
            reason = error.reason if error.passing else f"The site's robots.txt could not be read. {error.reason}"
            raise FetchError(reason, passing=True) from None
        if failures.of_status(response.status).passing:
            reason = f"The site's robots.txt answers {response.status}, so nothing is fetched until it recovers"
            raise FetchError(reason, passing=True)
        content = response.body[:ROBOTS_BYTES_READ] if response.status == HTTPStatus.OK else b""
        return content.decode("utf-8-sig", "replace")

    async def _follow(
        self, url: str, max_bytes: int, headers: dict[str, str], *, obey_robots: bool
    ) -> tuple[Response, bool]:
        """The last response, and whether it was reached by permanent redirects alone."""
        statuses: set[int] = set()
        for _ in range(MAX_REDIRECTS + 1):
            try:
                response = await self._hop(url, max_bytes, headers, obey_robots=obey_robots)
            except PostponedError as postponed:
                # A slow host allows one hop a crawl, so the next crawl must start from here.
                if statuses and obey_robots and postponed.until > time.time():
                    raise PostponedError(str(postponed), postponed.until, url) from None
                raise
            if response.status not in _REDIRECTS or "Location" not in response.headers:
                return response, bool(statuses) and statuses <= _PERMANENT
            statuses.add(response.status)
            try:
                url = urljoin(response.url, (response.headers["Location"] or b"").decode("utf-8", "replace"))
            except ValueError:
                raise FetchError("The site redirects to a malformed address") from None
        raise FetchError(f"The site redirects more than {MAX_REDIRECTS} times")

    async def _hop(self, url: str, max_bytes: int, headers: dict[str, str], *, obey_robots: bool) -> Response:
        request = await self._vetted_request(url, max_bytes, headers)
        if obey_robots and not (await self.robots(request.url)).can_fetch(request.url, ROBOT_NAME):
            raise FetchError("The site's robots.txt does not allow this address")
        return await self._download(request, max_bytes)

    async def _vetted_request(self, url: str, max_bytes: int, headers: dict[str, str]) -> Request:
        if not addresses.web_address(url):
            raise FetchError(f"Only http and https addresses are fetched, not {url[:80]}")
        try:
            request = Request(url, headers=headers, meta={"download_maxsize": max_bytes})
        except ValueError:
            raise FetchError("The address is malformed") from None
        proxy = request.meta["proxy"] = self._proxy_for(request.url)
        await self._resolver.vet(request.url, proxy)
        return request

    async def _download(self, request: Request, max_bytes: int) -> Response:
        budget = self._budget(addresses.host(request.url))
        async with budget.turn():
            try:
                response = await self._engine.download_async(request)
            except Exception as error:
                failure = failures.of_download(error, self._settings.timeout_seconds, max_bytes)
                budget.count(failed=failure.passing)
                raise failure from error
            budget.count(failed=failures.of_status(response.status).passing)
            if response.status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
                budget.heed_retry_after(_header(response, "Retry-After"))
        return response

    def _proxy_for(self, url: str) -> str | None:
        inherited = self._proxies.get(url.partition(":")[0])
        if self._settings.proxy or not inherited or proxy_bypass(addresses.host(url)):
            return self._settings.proxy or None
        return inherited if "://" in inherited else f"http://{inherited}"

    def _budget(self, host: str) -> HostBudget:
        if host not in self._budgets:
            self._budgets[host] = HostBudget(
                host, self._settings.delay_seconds, self._deadline, self._report, self._claim
            )
        return self._budgets[host]


def _header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1")
