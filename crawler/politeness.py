"""One budget of requests for each host, whichever source they are for."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from crawler import dates
from crawler.failures import PostponedError
from store.records import HostPause

Claim = Callable[[str], bool]
"""Asks for a host, and answers whether this crawl now has it to itself."""

LONGEST_WAIT = 30  # a longer one is left to a later crawl
LONGEST_DELAY = 86400
LONGEST_PAUSE = 30 * 86400
FAILURES_BEFORE_REST = 8
REST = 300
AT_ONCE_WITHOUT_DELAY = 4


class HostBudget:
    def __init__(
        self, host: str, delay: float, deadline: float, on_pause: Callable[[HostPause], None], claim: Claim
    ) -> None:
        self._claim, self._claimed = claim, False
        self._host, self._delay, self._deadline, self._on_pause = host, delay, deadline, on_pause
        self._not_before = 0.0  # on the monotonic clock, like the deadline
        self._give_up_at = 0.0
        self._failures = 0
        self._alone = asyncio.Lock()
        self._together = asyncio.Semaphore(AT_ONCE_WITHOUT_DELAY)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Hold the host for one request. The delay runs from the end of one to the start of the next."""
        async with self._alone if self._delay else self._together:
            await self._own()
            while (wait := self._wait_or_postpone()) > 0:  # noqa: ASYNC110 - the pause may grow meanwhile
                await asyncio.sleep(wait)
            try:
                yield
            finally:
                self.pause(self._delay)

    def slow_to(self, crawl_delay: float) -> None:
        self._delay = max(self._delay, crawl_delay)

    def pause(self, seconds: float) -> None:
        seconds = min(seconds, LONGEST_PAUSE)
        if seconds > 0 and time.monotonic() + seconds > self._not_before:
            self._not_before = time.monotonic() + seconds
            self._on_pause(HostPause(host=self._host, since=time.time(), until=time.time() + seconds))

    def resume_pause(self, earlier: HostPause) -> None:
        self._not_before = time.monotonic() + earlier.until - time.time()

    def heed_retry_after(self, header: str) -> None:
        if header.strip().isdecimal():
            self.pause(float(header))
        elif when := dates.parse(header):
            self.pause(dates.timestamp(when) - time.time())

    def count(self, *, failed: bool) -> None:
        self._failures = self._failures + 1 if failed else 0

    async def _own(self) -> None:
        while not self._claimed and not self._claim(self._host):
            self._give_up_at = self._give_up_at or time.monotonic() + LONGEST_WAIT
            if time.monotonic() > min(self._give_up_at, self._deadline):
                raise PostponedError("Another worker is crawling its site", time.time() + LONGEST_WAIT)
            await asyncio.sleep(0.1)
        self._claimed = True

    def _wait_or_postpone(self) -> float:
        wait = max(self._not_before - time.monotonic(), 0)
        if wait > LONGEST_WAIT:
            until = time.strftime("%d %b %H:%M UTC", time.gmtime(time.time() + wait))
            raise PostponedError(f"The site asked for a pause until {until}", time.time() + wait)
        if self._failures >= FAILURES_BEFORE_REST:
            raise PostponedError("The site keeps failing, so it is left alone for a while", time.time() + REST)
        if time.monotonic() + wait > self._deadline:
            raise PostponedError("Waiting for its turn", time.time())
        return wait
