"""The coordinator's side of Redis: hand out batches, take their messages, and notice the lost ones."""

import json
import logging
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import redis
from pydantic import ValidationError

from sportsdesk.remote import protocol
from sportsdesk.remote.protocol import LEASE_SECONDS, Message, Order, key
from store import state
from store.database import Database

AWAY = "Redis cannot be reached, so nothing is handed to workers until it is back."
NO_WORKERS = "No worker is running; start one with `sportsdesk worker`."

log = logging.getLogger(__name__)


def observe(connection: redis.Redis, db: Database) -> tuple[str | None, int]:
    """Save what `status` and the dashboard show. Return what is wrong, and the number of workers."""
    try:
        names = sorted(connection.scan_iter(key("worker", "*"), count=1000))
        found = zip(names, connection.mget(names) if names else [], strict=True)
        workers = [{"name": _text(name).rpartition(":")[2], "state": _text(doing)} for name, doing in found if doing]
        problem = None if workers else NO_WORKERS
    except redis.RedisError as error:
        workers, problem = [], protocol.WRONG_PASSWORD if isinstance(error, redis.AuthenticationError) else AWAY
    seen, before = {"problem": problem, "workers": workers}, json.loads(state.get(db, "workers") or "{}")
    if seen != before:
        state.put(db, "workers", json.dumps(seen))
        if problem != before.get("problem"):
            log.warning(problem or "The workers can be reached again.")
    return problem, len(workers)


class Exchange:
    def __init__(self, url: str, db: Database, kind: str, tell: Callable[[str], None]) -> None:
        self._redis, self._db, self._kind, self._tell = protocol.connect(url), db, kind, tell
        self._queue = protocol.queue(self._redis)
        self._observed = -float("inf")
        self._workers = 0
        self.out: set[str] = set()
        self.problem: str | None = None
        self.last_progress = time.monotonic()

    def __enter__(self) -> Self:
        self._withdraw_all()  # a coordinator that was killed may have left some
        return self

    def __exit__(self, *_: object) -> None:
        self._withdraw_all()

    @property
    def room(self) -> int:
        """How many more batches the workers could run now."""
        return max(self._workers - len(self.out), 0)

    def hand_out(self, order: Order) -> str:
        """If Redis fails now, the batch will be reported lost like any other."""
        batch = f"{self._kind}-{uuid.uuid4().hex}"
        self.out.add(batch)
        with suppress(redis.RedisError):
            self._redis.set(key("coordinator", self._kind), 1, ex=protocol.COORDINATOR_SECONDS)
            self._redis.set(key("lease", batch), 1)
            arguments = (batch, protocol.ORDERS.dump_json(order).decode())
            self._queue.enqueue_call(
                protocol.TASK, arguments, timeout=-1, job_id=batch, result_ttl=0, failure_ttl=60, description=batch
            )
        return batch

    def receive(self) -> list[tuple[str, Message | None]]:
        """A message from each batch that has one; None for a batch that is lost."""
        if time.monotonic() - self._observed > protocol.BEAT_SECONDS:
            self._observed = time.monotonic()
            self.problem, self._workers = observe(self._redis, self._db)
            if self.problem:
                self._tell(self.problem)
        received: list[tuple[str, Message | None]] = []
        with suppress(redis.RedisError):
            self._redis.set(key("coordinator", self._kind), 1, ex=protocol.COORDINATOR_SECONDS)
            queued = set(self._queue.job_ids)
            for batch in sorted(self.out):
                steps = self._redis.pipeline()
                steps.ttl(key("lease", batch))
                steps.lpop(key("messages", batch))
                lease, raw = steps.execute()
                if lease == -1 and batch not in queued:  # taken from the queue, so it must start renewing
                    self._redis.expire(key("lease", batch), LEASE_SECONDS)
                if raw or lease == -2:
                    received.append((batch, message := _validated(raw)))
                    if not message or message.done:
                        self.withdraw(batch)
        if any(message for _, message in received) or not self.problem:
            self.last_progress = time.monotonic()
        if not received:
            time.sleep(0.02)
        return received

    def withdraw(self, batch: str) -> None:
        self.out.discard(batch)
        with suppress(redis.RedisError):
            self._redis.delete(key("lease", batch), key("messages", batch))
            if job := self._queue.fetch_job(batch):
                self._queue.remove(job)
                self._redis.expire(job.key, 600)

    def _withdraw_all(self) -> None:
        with suppress(redis.RedisError):
            for lease in self._redis.scan_iter(key("lease", f"{self._kind}-*"), count=1000):
                self.withdraw(_text(lease).rpartition(":")[2])


def _validated(raw: bytes | None) -> Message | None:
    if not raw:
        return None
    try:
        if len(raw) <= protocol.MAX_MESSAGE_BYTES:
            return protocol.MESSAGES.validate_json(raw)
    except ValidationError:
        pass
    log.warning("A worker sent a malformed message, so its batch is handed out again.")
    return None


def _text(value: Any) -> str:
    return bytes(value).decode(errors="replace")[:200]
