"""Run a study's tasks on every core, and keep each result so that an interrupted study can resume."""

import json
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from classify.studies.material import Material

Task = tuple[Any, ...]

_material: Material  # in a worker: sent once, and not with every task


class Runner:
    def __init__(self, material: Material, journal: Path, tell: Callable[[str], None]) -> None:
        self.material, self._journal, self._tell = material, journal, tell

    def map(self, function: Callable[..., Any], tasks: Sequence[Task]) -> list[Any]:
        """`function(material, *task)` for each task. Results are JSON."""
        done = self._finished()
        names = [json.dumps([function.__name__, *task]) for task in tasks]
        left = {name: task for name, task in zip(names, tasks, strict=True) if name not in done}
        if left:
            workers, context = min(os.cpu_count() or 1, len(left)), multiprocessing.get_context("spawn")
            pool = ProcessPoolExecutor(workers, context, _prepare, (self.material,))
            try:
                futures = {pool.submit(_call, function, task): name for name, task in left.items()}
                for future in as_completed(futures):
                    done[futures[future]] = future.result()
                    with self._journal.open("a", encoding="utf-8") as journal:
                        journal.write("\n" + json.dumps([futures[future], future.result()]))
                    self._tell(f"Finished {sum(name in done for name in names):,} of {len(names):,} tasks")
            finally:
                pool.shutdown(cancel_futures=True)
        return [done[name] for name in names]

    def _finished(self) -> dict[str, Any]:
        done = {}
        for line in self._journal.read_text(encoding="utf-8").splitlines() if self._journal.exists() else ():
            with suppress(ValueError):  # a line that the interruption cut short
                name, result = json.loads(line)
                done[name] = result
        return done


def _prepare(material: Material) -> None:
    global _material
    _material = material
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(function: Callable[..., Any], task: Task) -> Any:
    with threadpool_limits(1):
        return function(_material, *task)
