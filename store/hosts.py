"""What each host has asked of us: its pauses and its robots.txt."""

from dataclasses import astuple

from store.database import Database
from store.records import HostPause, Robots

ROBOTS_SECONDS = 86400  # RFC 9309's limit
MOST_ROBOTS_READ = 5000


def pause(db: Database, asked: HostPause) -> None:
    db.run("insert or replace into host_pauses values (?, ?, ?)", astuple(asked))


def pauses(db: Database, now: float) -> list[HostPause]:
    """The pauses in force. If the clock has gone back, a pause starts again and is no longer than it was."""
    with db.writing():
        db.run("delete from host_pauses where until <= ?", [now])
        db.run("update host_pauses set until = ?1 + until - since, since = ?1 where since > ?1", [now])
        return db.records(HostPause, "select * from host_pauses")


def keep_robots(db: Database, fetched: Robots) -> None:
    db.run("insert or replace into robots values (?, ?, ?, ?)", astuple(fetched))


def robots(db: Database, now: float, seconds: float) -> list[Robots]:
    """Those fetched within so many seconds, and those whose host is too slow to be asked in every crawl."""
    db.run("delete from robots where fetched not between ?1 - ?2 - 2 * long_delay and ?1", [now, ROBOTS_SECONDS])
    sql = "select * from robots where long_delay or fetched > ? order by long_delay desc, fetched desc limit ?"
    return db.records(Robots, sql, [now - seconds, MOST_ROBOTS_READ])
