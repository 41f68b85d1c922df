"""Kill crawls, retrains, imports and the daemon at random moments, against sites that stall and fail."""

import argparse
import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import requests

from tests.support.product import Product
from tests.support.site import Reply, Site, rss
from tests.support.stories import made_up

SPORTS = ("golf", "cricket", "tennis", "boxing")


@dataclass
class Outcome:
    kills: Counter[str]
    articles: int
    corrections: int
    losses: list[str]


class FaultRun:
    def __init__(self, folder: Path, seed: int) -> None:
        self.chance, self.desk = random.Random(seed), Product(folder)
        self.desk.set(crawl={"timeout_seconds": 1, "interval_minutes": 0.01, "max_pages_per_source": 5000})
        self.desk.set(classify={"components": 30, "retrain_hours": 0.0003, "tune_days": 0})
        self.sites = {sport: Site(f"127.0.0.{number}") for number, sport in enumerate(SPORTS, 1)}
        self.items: dict[str, list[dict]] = {sport: [] for sport in SPORTS}
        self.texts: dict[str, str] = {}  # by address, for all that has been published or put in a file
        self.files: list[Path] = []
        self.corrections: dict[int, str] = {}
        self.attempted: set[int] = set()
        self.orphans: list[psutil.Process] = []
        self.flaky = True
        for sport, site in self.sites.items():
            site["/feed"] = self._flaky(lambda sport=sport: rss(self.items[sport]), seed)
            self.desk.follow(f"{site.url}/feed", sport=sport)

    def publish(self) -> None:
        for sport, site in self.sites.items():
            for _ in range(2):
                path, story = f"/{len(self.texts)}", made_up(sport, len(self.texts))
                item, whole = site.publish(path, story), site[path]
                site[path] = self._flaky(lambda whole=whole: whole, len(self.texts))
                self.texts[item["link"]] = story["text"]
                self.items[sport].append(item)

    def kill_one(self) -> str | None:
        """Start a random job and kill it at a random moment. Return which, unless it finished first."""
        job, delay = self.chance.choice(("crawl", "retrain", "import", "daemon")), self.chance.random()
        if job == "daemon":
            with self.desk.running() as daemon:
                correcting = threading.Thread(target=self._correct, args=(daemon, self.chance.random()))
                correcting.start()
                self._kill(daemon.process, 3 * delay)
                correcting.join()
            return job
        with self.desk.start(job, *([self._write_file()] if job == "import" else [])) as process:
            return job if self._kill(process, 0.2 + delay * {"crawl": 2.5, "retrain": 5, "import": 1.2}[job]) else None

    def losses(self) -> list[str]:
        self.flaky = False
        self.desk.set(crawl={"timeout_seconds": 30})
        for file in self.files:
            self.desk.run("import", file)
        self.desk.run("crawl")
        self.desk.run("retrain")
        self.desk.sql("insert into search (search) values ('integrity-check')")
        stored = self.desk.export()
        by_id, copies = {article["id"]: article for article in stored}, Counter(a["url"] for a in stored)
        checks = {
            "the database is damaged": self.desk.sql("pragma integrity_check") != [("ok",)],
            "rows refer to rows that are gone": self.desk.sql("pragma foreign_key_check"),
            "articles not stored exactly once": [url for url in {*self.texts, *copies} if copies[url] != 1],
            "articles with another text": [a["url"] for a in stored if a["text"] != self.texts.get(a["url"])],
            "articles that lost their label": [a["url"] for a in stored if a["sport_from"] in ("model", None)],
            "corrections lost": [each for each, sport in self.corrections.items() if by_id[each]["sport"] != sport],
            "jobs that still show as running": self.desk.sql("select kind from jobs where state = 'running'"),
            "children alive": [p for p in self.orphans if p.is_running() and p.status() != psutil.STATUS_ZOMBIE],
            "tracebacks in the log": "".join(self.desk.log().partition("Traceback")[1:])[:3000],
        }
        return [f"{name}: {found}" for name, found in checks.items() if found]

    def _flaky(self, content, seed):
        chance = random.Random(seed)

        def reply(_visit):
            luck = chance.random() if self.flaky else 1
            time.sleep(1.5 if luck < 0.05 else 0)
            return Reply(status=503) if luck < 0.2 else content()

        return reply

    def _write_file(self) -> Path:
        rows = []
        for sport in self.chance.choices(SPORTS, k=150):
            url, story = f"http://127.0.0.9/{len(self.texts)}", made_up(sport, len(self.texts))
            self.texts[url] = story["text"]
            rows.append(story | {"url": url, "label": sport})
        self.files.append(self.desk.save(f"{len(self.files)}.jsonl", rows))
        return self.files[-1]

    def _correct(self, daemon, seed: float) -> None:
        """Each article once at most, so that a correction whose answer was lost cannot mask an earlier one."""
        chance = random.Random(seed)
        with suppress(requests.RequestException):
            for article in daemon.articles(limit=100):
                if article["id"] not in self.attempted:
                    self.attempted.add(article["id"])
                    sport = chance.choice(("rugby", "baseball"))
                    if daemon.put(f"/api/articles/{article['id']}/correction", json={"sport": sport}).ok:
                        self.corrections[article["id"]] = sport
                    time.sleep(0.1)

    def _kill(self, process: subprocess.Popen, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
            return False
        self.orphans += psutil.Process(process.pid).children(recursive=True)
        process.kill()
        return True


def run(folder: Path, kills: int, seed: int) -> Outcome:
    trial, done = FaultRun(folder, seed), Counter[str]()
    try:
        while done.total() < kills:
            trial.publish()
            done.update(filter(None, [trial.kill_one()]))
        losses = trial.losses()
        return Outcome(done, len(trial.texts), len(trial.corrections), losses)
    finally:
        for site in trial.sites.values():
            site.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as scratch:
        print(outcome := run(Path(scratch), **vars(parser.parse_args())))
    raise SystemExit(bool(outcome.losses))
