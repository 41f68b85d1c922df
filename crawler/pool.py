"""Parse on every core, in processes that a bad page may hang or crash without costing any other page."""

import faulthandler
import logging
import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self, TypeVar

from crawler.failures import FetchError

Result = TypeVar("Result")

SIZE = min((os.cpu_count() or 1) + 1, 8)  # one more than the cores hides the hand-overs


class Pool:
    """Each thread owns one process and gives it one task at a time, so a death has exactly one culprit."""

    def __init__(self, seconds_per_task: float, size: int = SIZE) -> None:
        self.size = size
        self._seconds = seconds_per_task
        self._threads = ThreadPoolExecutor(self.size)
        self._workers: dict[int, tuple[BaseProcess, Connection]] = {}

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)
        for thread in list(self._workers):
            self._dismiss(thread)

    def _call(self, function: Callable[..., Result], arguments: tuple[object, ...]) -> Result:
        thread = threading.get_ident()
        if thread not in self._workers:
            self._workers[thread] = _hire(self._seconds)
        _, pipe = self._workers[thread]
        try:
            pipe.send((function, arguments))
            result: Result | Exception = pipe.recv()
        except (EOFError, OSError):
            self._dismiss(thread)
            raise FetchError(f"Reading it crashed, or took more than {self._seconds:g} seconds") from None
        if isinstance(result, Exception):
            raise result
        return result

    def _dismiss(self, thread: int) -> None:
        process, pipe = self._workers.pop(thread)
        pipe.close()
        process.kill()
        process.join()


def _hire(seconds: float) -> tuple[BaseProcess, Any]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, seconds), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def _serve(pipe: Connection, seconds: float) -> None:
    """Work until the pipe closes, which it does however the parent ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    warnings.simplefilter("ignore")
    with open(os.devnull, "w") as nowhere, suppress(EOFError, OSError):  # noqa: PTH123
        while True:
            function, arguments = pipe.recv()
            # This watchdog needs no interpreter lock, so it also ends a hang inside a C library.
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            try:
                result = function(*arguments)
            except FetchError as refusal:
                result = refusal
            except Exception as error:  # noqa: BLE001 - whatever a parser raises, it costs one page
                result = FetchError(f"It could not be read ({type(error).__name__}: {str(error)[:100]})")
            faulthandler.cancel_dump_traceback_later()
            pipe.send(result)
