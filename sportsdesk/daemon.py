"""`run`: the scheduler and the dashboard, until Ctrl-C or SIGTERM."""

import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.schedulers.background import BackgroundScheduler
from waitress.server import create_server

from dashboard.app import create_app
from sportsdesk import errors
from sportsdesk.deliveries import Courier
from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from sportsdesk.services import DeskServices
from sportsdesk.supervisor import Supervisor
from store import state

TICK_SECONDS = 1
MAX_REQUEST_BYTES = 8 * 2**20

log = logging.getLogger(__name__)


@contextmanager
def alone(desk: Desk) -> Iterator[None]:
    try:
        held = desk.lock("daemon").acquire(timeout=0.5)  # long enough for `status` to finish looking at the lock
    except TimeoutError:
        raise UserError(f"Sportsdesk is already running on {desk.folder}; stop it, or choose another --data.") from None
    with held:
        yield


def serve(desk: Desk, on_ready: Callable[[str], None], *, fictional: bool = False) -> None:
    """Call it inside `alone`. `on_ready` gets the dashboard's address before any job starts."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with closing(desk.open()) as db:  # while one connection stays open, the others need not rebuild the log's index
        server, address = _listen(desk, fictional=fictional)
        state.put(db, "heartbeat", time.time())  # or it would look stalled until the first tick
        on_ready(address)
        threading.Thread(target=server.run, daemon=True).start()
        supervisor = Supervisor(desk)
        scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": {"type": "threadpool", "max_workers": 2}},
            job_defaults={"coalesce": True, "misfire_grace_time": None},
        )
        for work in (supervisor.tick, Courier(desk).tick):
            scheduler.add_job(_Guarded(work), "interval", seconds=TICK_SECONDS, next_run_time=datetime.now(UTC))
        scheduler.start()
        while not stopping.wait(TICK_SECONDS):
            follow_the_clock_back(scheduler)
        scheduler.shutdown()
        supervisor.stop()


def _listen(desk: Desk, *, fictional: bool) -> tuple[Any, str]:
    settings = desk.settings.dashboard
    try:
        app = create_app(desk.database, settings, DeskServices(desk, fictional=fictional))
    except PermissionError as refusal:
        raise UserError(str(refusal)) from None
    try:
        server: Any = create_server(
            app,
            host=settings.host,
            port=settings.port,
            max_request_body_size=MAX_REQUEST_BYTES,
            clear_untrusted_proxy_headers=False,  # the dashboard looks at them, to refuse a proxy it was not told of
        )
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UserError(
            f"Cannot listen on {settings.host} port {settings.port} ({cause}); set another under [dashboard]."
        ) from None
    port = server.effective_listen[0][1] if hasattr(server, "effective_listen") else server.effective_port
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    return server, settings.public_url or f"http://{host}:{port}/"


def follow_the_clock_back(scheduler: BackgroundScheduler) -> None:
    """APScheduler waits for the wall clock, which after being set back could take hours to return."""
    for job in scheduler.get_jobs():
        if job.next_run_time > datetime.now(UTC) + timedelta(seconds=2 * TICK_SECONDS):
            job.modify(next_run_time=datetime.now(UTC))


class _Guarded:
    """Logs a failure once, not at every tick for as long as it lasts."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self._last_failure = ""

    def __call__(self) -> None:
        try:
            self._work()
        except Exception as error:
            sentence = errors.explain(error)
            if repr(error) != self._last_failure:
                log.error(sentence or "A tick failed", exc_info=not sentence)
            self._last_failure = repr(error)
        else:
            self._last_failure = ""
