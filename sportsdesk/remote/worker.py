"""`worker`: run the coordinator's batches with the same spider and the same extraction as a local crawl."""

import logging
import math
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import redis
import rq
from rq.job import Job
from rq.serializers import JSONSerializer

from crawler import spider, warc
from crawler.pages import SECONDS_PER_PAGE
from crawler.pool import Pool
from sportsdesk.remote import protocol
from sportsdesk.remote.protocol import BEAT_SECONDS, LEASE_SECONDS, Message, key
from store.records import Fetch, HostPause, Link, Outcome, Poll, Robots

log = logging.getLogger(__name__)


class OurJob(Job):
    """RQ calls whatever function a job names. This calls one."""

    @property
    def func(self) -> Any:
        return work

    def execute_success_callback(self, *_: Any, **__: Any) -> None: ...
    def execute_failure_callback(self, *_: Any, **__: Any) -> None: ...
    def execute_stopped_callback(self, *_: Any, **__: Any) -> None: ...


class OurWorker(rq.Worker):
    asked_to_stop = False
    max_connection_wait_time = 2.0

    def subscribe(self) -> None:
        """It takes no commands through Redis, and RQ can hang in stopping the thread that listens for them."""

    def unsubscribe(self) -> None: ...

    def request_stop(self, signum: Any, frame: Any) -> None:  # noqa: ARG002
        """Its batch will be handed out again, so there is nothing to wait for."""
        self.asked_to_stop = True
        if self.horse_pid:
            self.kill_horse(signal.SIGKILL)
        raise SystemExit


def serve(url: str) -> None:
    """Work until stopped, however often Redis goes away."""
    logging.getLogger("rq").setLevel(logging.CRITICAL)
    connection, name = redis.Redis.from_url(url), f"{socket.gethostname()}-{os.getpid()}"
    current: list[OurWorker] = []
    threading.Thread(target=_show_presence, args=(protocol.connect(url), name, current), daemon=True).start()
    while not (current and current[0].asked_to_stop):
        with suppress(redis.RedisError):
            current[:] = [
                OurWorker([protocol.QUEUE], connection=connection, serializer=JSONSerializer, job_class=OurJob)
            ]
            current[0].work(logging_level="CRITICAL")
        time.sleep(0 if current and current[0].asked_to_stop else BEAT_SECONDS)


def _show_presence(connection: redis.Redis, name: str, current: list[OurWorker]) -> None:
    said = None
    while True:
        try:
            doing = "busy" if current and current[0].horse_pid else "idle"
            connection.set(key("worker", name), doing, ex=LEASE_SECONDS)
            news = "is ready for batches."
        except redis.AuthenticationError:
            news = f"is waiting. {protocol.WRONG_PASSWORD}"
        except redis.RedisError:
            news = "cannot reach Redis, and is waiting for it."
        if news != said:
            log.info("Worker %s %s", name, said := news)
        time.sleep(BEAT_SECONDS)


class Lease:
    """The right to run one batch. The process ends as soon as it cannot show that it still has that right."""

    def __init__(self, connection: redis.Redis, batch: str) -> None:
        self._redis, self._batch, self._parent = connection, batch, os.getppid()
        self._paused_until: dict[str, float] = {}  # for each host that it holds
        self._lock = threading.Lock()
        self._renew()
        threading.Thread(target=self._keep, daemon=True).start()

    def claim(self, host: str) -> bool:
        """A host belongs to one batch at a time, even one that only a redirect leads to."""
        if taken := bool(self._redis.set(key("host", host), self._batch, nx=True, ex=LEASE_SECONDS)):
            with self._lock:
                self._paused_until[host] = 0
        return taken

    def sink(self, outcomes: list[Outcome]) -> list[Link]:
        pauses = [outcome for outcome in outcomes if isinstance(outcome, HostPause)]
        with self._lock:
            self._paused_until |= {pause.host: pause.until for pause in pauses if pause.host in self._paused_until}
        polls, fetches = [o for o in outcomes if isinstance(o, Poll)], [o for o in outcomes if isinstance(o, Fetch)]
        robots = [outcome for outcome in outcomes if isinstance(outcome, Robots)]
        self.send(Message(polls=polls, fetches=fetches, pauses=pauses, robots=robots))
        return []

    def send(self, message: Message) -> None:
        messages = key("messages", self._batch)
        while self._redis.llen(messages) >= protocol.MESSAGES_AHEAD:
            time.sleep(0.02)
        self._redis.rpush(messages, protocol.MESSAGES.dump_json(message))
        self._redis.expire(messages, 3600)

    def finish(self, error: str | None = None) -> None:
        """Each host stays claimed for what is left of its pause."""
        with self._lock:
            self._extend_claims(0).execute()
            self._paused_until = {}
        self.send(Message(done=True, error=error))

    def _keep(self) -> None:
        while True:
            time.sleep(BEAT_SECONDS)
            self._renew()

    def _renew(self) -> None:
        with suppress(redis.RedisError), self._lock:
            steps = self._extend_claims(LEASE_SECONDS)
            steps.expire(key("lease", self._batch), LEASE_SECONDS)
            if (
                all(steps.exists(key("coordinator", self._batch.partition("-")[0])).execute())
                and os.getppid() == self._parent
            ):
                return
        os._exit(1)

    def _extend_claims(self, seconds: float) -> Any:
        steps = self._redis.pipeline()
        for host, until in self._paused_until.items():
            steps.pexpire(key("host", host), math.ceil(1000 * (seconds + max(until - time.time(), 0))))
        return steps


def work(batch: str, order_json: str) -> None:
    """RQ runs this in a fresh process."""
    job, order = rq.get_current_job(), protocol.ORDERS.validate_json(order_json)
    assert job
    pool = job.connection.connection_pool
    options: dict[str, Any] = pool.connection_kwargs | {"socket_timeout": LEASE_SECONDS / 2, "retry": protocol.NO_RETRY}
    lease = Lease(redis.Redis(connection_pool=redis.ConnectionPool(pool.connection_class, **options)), batch)
    if order.plan:
        spider.crawl(order.plan, order.settings, lease.sink, lease.claim)
    elif order.archive:
        try:
            with Pool(SECONDS_PER_PAGE) as extractors:
                for chunk in warc.read(Path(order.archive), order.offset, order.settings.max_page_bytes, extractors):
                    lease.send(Message(chunk=chunk))
        except OSError as error:
            lease.finish(f"A worker cannot read {order.archive} ({error.strerror}); put it where every worker can.")
            return
    lease.finish()
