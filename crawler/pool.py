"""Parse on every core, in processes that a bad page may hang or crash without costing any other page."""

import os
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from crawler.failures import FetchError
from crawler.processes import Process

Result = TypeVar("Result")

SIZE = min((os.cpu_count() or 1) + 1, 8)  # one more than the cores hides the hand-overs


class Pool:
    """Each thread owns one process and gives it one task at a time, so a death has exactly one culprit."""

    def __init__(self, seconds_per_task: float, size: int = SIZE) -> None:
        self.size = size
        self._seconds = seconds_per_task
        self._threads = ThreadPoolExecutor(self.size)
        self._processes: dict[int, Process] = {}

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            process.end()

    def _call(self, function: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        thread = threading.get_ident()
        if thread not in self._processes:
            self._processes[thread] = Process("crawler.pool_process")
        process = self._processes[thread]
        process.send((function, arguments, self._seconds))
        try:
            result: Result | Exception = process.receive()
        except (EOFError, pickle.UnpicklingError):
            self._processes.pop(thread).end()
            raise FetchError(f"Reading it crashed, or took more than {self._seconds:g} seconds") from None
        if isinstance(result, Exception):
            raise result
        return result
