"""What the coordinator and its workers keep in Redis, and the messages between them."""

from dataclasses import dataclass, field

import redis
import rq
from pydantic import TypeAdapter
from redis.backoff import NoBackoff
from redis.retry import Retry
from rq.serializers import JSONSerializer

from crawler.settings import CrawlSettings
from crawler.warc import Chunk
from store.records import Fetch, HostPause, Plan, Poll, Robots

QUEUE = "sportsdesk"
TASK = "sportsdesk.remote.worker.work"

WRONG_PASSWORD = "Redis refuses the login; check the password in redis_url."

BEAT_SECONDS = 1
LEASE_SECONDS = 6  # a batch whose worker has been silent for so long is handed out again
COORDINATOR_SECONDS = 90
MESSAGES_AHEAD = 4  # a worker waits while so many of its messages are unread
MAX_MESSAGE_BYTES = 64 * 2**20
NO_RETRY = Retry(NoBackoff(), 0)


@dataclass(slots=True, kw_only=True)
class Order:
    """A crawl batch, or an archive to read."""

    settings: CrawlSettings
    plan: Plan | None = None
    archive: str | None = None
    offset: int = 0


@dataclass(slots=True, kw_only=True)
class Message:
    polls: list[Poll] = field(default_factory=list)
    fetches: list[Fetch] = field(default_factory=list)
    pauses: list[HostPause] = field(default_factory=list)
    robots: list[Robots] = field(default_factory=list)
    chunk: Chunk | None = None
    done: bool = False
    error: str | None = None


ORDERS, MESSAGES = TypeAdapter(Order), TypeAdapter(Message)


def connect(url: str) -> redis.Redis:
    """With no silent retries, since both sides must know when Redis has been away."""
    return redis.Redis.from_url(url, socket_connect_timeout=2, socket_timeout=3, retry=NO_RETRY)


def queue(connection: redis.Redis) -> rq.Queue:
    return rq.Queue(QUEUE, connection=connection, serializer=JSONSerializer)


def key(kind: str, name: str) -> str:
    """`lease` and `messages` of a batch, the `coordinator` of a kind of job, a `host`'s owner, a `worker`'s state."""
    return f"sportsdesk:{kind}:{name}"
