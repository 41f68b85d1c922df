"""The `sportsdesk` command and its daemon, run as a user runs them."""

import json
import re
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import requests

from sportsdesk import subscribing
from sportsdesk.desk import Desk
from sportsdesk.settings import Settings

COMMAND = str(Path(sys.executable).with_name("sportsdesk"))


def until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time"
        time.sleep(0.1)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class Product:
    def __init__(self, folder, command=COMMAND):
        self.folder, self.data = folder, folder / "data"
        self.command = [command, "--settings", folder / "settings.toml", "--data", self.data]
        self._settings = {}
        folder.mkdir(exist_ok=True)
        self.set(crawl={"allow_networks": ["127.0.0.0/8"], "delay_seconds": 0}, dashboard={"port": 0})

    def set(self, **sections):
        for name, values in sections.items():
            self._settings.setdefault(name, {}).update(values)
        lines = [
            f"{name}.{key} = {json.dumps(value)}"
            for name, part in self._settings.items()
            for key, value in part.items()
        ]
        (self.folder / "settings.toml").write_text("\n".join(lines))

    def attempt(self, *words, **options):
        command = [*self.command, *map(str, words)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=600, **options)

    def run(self, *words, **options):
        done = self.attempt(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *words, **options):
        done = self.attempt(*words, **options)
        assert done.returncode != 0
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def start(self, *words, **options):
        with (self.folder / "log").open("a") as log:
            command = [*self.command, *map(str, words)]
            return subprocess.Popen(command, cwd=self.folder, **{"stdout": log, "stderr": log, "text": True} | options)

    def log(self):
        return (self.folder / "log").read_text()

    def rows(self, *words, **options):
        return [json.loads(line) for line in self.run(*words, **options).split("\n") if line]

    def export(self, *words):
        return self.rows("export", *words)

    def sources(self):
        return self.rows("sources", "list", "--json")

    def save(self, name, rows):
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.folder / name

    def load(self, rows):
        return self.run("import", self.save("rows.jsonl", rows))

    def classify(self, *texts):
        lines = "".join(json.dumps(text if isinstance(text, dict) else {"text": text}) + "\n" for text in texts)
        return self.rows("classify", "--json", "--explain", "-", input=lines)

    def follow(self, url, **choices):
        """Add a source without the visit that `sources add` pays it."""
        with closing(Desk(self.data, Settings()).open()) as db:
            return subscribing.add(db, url, **choices).id

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.data / "sportsdesk.db", timeout=30)) as db, db:
            return db.execute(statement, parameters).fetchall()

    def jobs(self, kind):
        return [state for (state,) in self.sql("select state from jobs where kind = ? order by id", kind)]

    def forgo_starter_sources(self):
        """A database that has had a source never loads them, so the daemon stays on loopback."""
        with closing(Desk(self.data, Settings()).open()) as db:
            if not db.value("select 1 from sources"):
                db.add("sources", {"url": "http://127.0.0.1:9/", "removed": True})

    @contextmanager
    def running(self, command="run"):
        if command == "run":
            self.forgo_starter_sources()
        # In a process group of its own, which a test can stop or interrupt as a terminal would.
        with self.start(command, stdout=subprocess.PIPE, start_new_session=True) as process:
            try:
                address = re.search(r"http://\S+", process.stdout.readline())
                assert address, self.log()
                with Daemon(process, address[0].rstrip("/")) as daemon:
                    yield daemon
            finally:
                process.send_signal(signal.SIGTERM)
                try:
                    process.wait(20)
                finally:
                    process.kill()


class Daemon(requests.Session):
    def __init__(self, process, url):
        super().__init__()
        self.process, self.url, self.trust_env = process, url, False

    def request(self, method, url, **options):
        return super().request(method, self.url + url, timeout=30, **options)

    def articles(self, **query):
        reply = self.get("/api/articles", params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()["articles"]

    def submit(self, path, page="/classify", **fields):
        """Post a form with the token that a page gives."""
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(page).text)[1]
        return self.post(path, data=fields | {"csrf_token": token})
