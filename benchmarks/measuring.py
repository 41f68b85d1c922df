"""What the benchmarks share: made-up archives, and the time and memory of a process with its children."""

import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

import psutil

from tests.support.product import Product
from tests.support.stories import made_up

SHARES = {"football": 30, "not_sport": 20, "cricket": 7, "rugby": 6, "tennis": 6, "basketball": 5, "golf": 3}
SHARES |= {"american_football": 5, "other_sport": 5, "baseball": 3, "motorsport": 3, "boxing": 2, "cycling": 2}
SHARES |= {"athletics": 1, "ice_hockey": 1, "swimming": 1}


@dataclass
class Cost:
    seconds: float = 0
    megabytes: float = 0


@cache
def _names() -> tuple[list[str], list[float]]:
    """Invented names with Zipf's frequencies, so that the number of distinct words grows as in real text."""
    chance = random.Random(0)
    names = ["".join(chance.choice("bdgklmnprstvz") + chance.choice("aeiou") for _ in range(4)) for _ in range(300_000)]
    return [name.capitalize() for name in names], list(accumulate(1 / rank for rank in range(1, len(names) + 1)))


def article(number: int, total: int) -> dict:
    """About 4,500 characters, the mean of the development articles; a year holds `total` of them."""
    chance, (names, weights) = random.Random(number), _names()
    sport = chance.choices(list(SHARES), list(SHARES.values()))[0]
    story = made_up(sport, number, 680)
    story["text"] += "\n\n" + " ".join(chance.choices(names, cum_weights=weights, k=70)) + "."
    published = time.time() - (total - number) / total * 365 * 86400
    facts = {"url": f"http://127.0.0.9/{number}", "publisher": f"Paper {number % 40}", "published": int(published)}
    return story | facts | ({"label": sport} if number % 2 else {})


def write_articles(path: Path, count: int) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(article(number, count)) + "\n" for number in range(count))
    return path


def megabytes(process: psutil.Process) -> float:
    """Of a process and its children together. Where the system can tell, shared pages are counted once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = each.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 2**20


@contextmanager
def watching(pid: int) -> Iterator[Cost]:
    cost, process, done, began = Cost(), psutil.Process(pid), threading.Event(), time.perf_counter()

    def watch() -> None:
        while not done.wait(0.08 if time.perf_counter() - began < 1 else 0.3):
            cost.megabytes = max(cost.megabytes, megabytes(process))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield cost
    finally:
        done.set()
        cost.seconds = time.perf_counter() - began


def cost_of(desk: Product, *words: object, succeeds: bool = True) -> Cost:
    with (
        (desk.folder / "output").open("w") as out,
        desk.start(*words, stdout=out) as process,
        watching(process.pid) as cost,
    ):
        process.wait()
    if succeeds and process.returncode:
        raise SystemExit(f"{words} failed: {desk.log()[-500:]}")
    return cost
