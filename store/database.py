"""Connections and transactions."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import sqlite_utils

Record = TypeVar("Record")
Parameters = Sequence[Any] | dict[str, Any]

WAIT_FOR_WRITER_SECONDS = 60
CACHE_KIB = 8000
READING_CACHE_KIB = 1000  # such a connection lasts one request, and each thread holds on to what it has once used

# A list passed as a parameter is read in SQL with `in (select value from json_each(?))`.
sqlite3.register_adapter(list, json.dumps)
sqlite3.register_adapter(dict, json.dumps)
sqlite3.register_converter("json", json.loads)
sqlite3.register_converter("boolean", lambda stored: stored != b"0")


class Database(sqlite_utils.Database):
    """One connection, for one thread."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode={'rw' if read_only else 'rwc'}",
            uri=True,
            timeout=WAIT_FOR_WRITER_SECONDS,
            detect_types=sqlite3.PARSE_DECLTYPES,
            isolation_level=None,
        )
        super().__init__(connection, execute_plugins=False)
        self.path = path
        self._last: list[tuple[str, Parameters]] = []
        connection.execute("pragma foreign_keys = on")
        connection.execute(f"pragma query_only = {int(read_only)}")
        connection.execute(f"pragma cache_size = -{READING_CACHE_KIB if read_only else CACHE_KIB}")
        connection.execute("pragma journal_size_limit = 67108864")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction that takes the write lock first, so that what it reads stays true. An inner one joins it."""
        if self.conn.in_transaction:
            yield
            return
        self.conn.execute("begin immediate")
        self._last.clear()
        with self.conn:
            yield
            for sql, parameters in self._last:
                self.run(sql, parameters)

    def run_last(self, sql: str, parameters: Parameters) -> None:
        """Inside `writing`: run a statement just before the commit."""
        self._last.append((sql, parameters))

    def expect_bulk(self) -> None:
        """A cache that holds a whole batch's pages saves writing them twice."""
        self.run(f"pragma cache_size = -{6 * CACHE_KIB}")

    def limit_time(self, seconds: float) -> None:
        """Interrupt any query that is still running `seconds` from now."""
        deadline = time.monotonic() + seconds
        self.conn.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)

    def run(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        return self.conn.execute(sql, parameters)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.run(sql, parameters).fetchone()
        return row and row[0]

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.run(sql, parameters)]

    def records(self, record: Callable[..., Record], sql: str, parameters: Parameters = ()) -> list[Record]:
        cursor = self.run(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [record(**dict(zip(names, row, strict=True))) for row in cursor]

    def record(self, record: Callable[..., Record], sql: str, parameters: Parameters = ()) -> Record | None:
        return next(iter(self.records(record, sql, parameters)), None)

    # Table.insert and Table.update inspect the schema on every call, which costs more than the write itself.

    def add(self, table: str, values: Mapping[str, Any]) -> int:
        sql = f"insert into {table} ({', '.join(values)}) values ({', '.join('?' * len(values))})"
        return self.run(sql, tuple(values.values())).lastrowid or 0

    def change(self, table: str, row_id: int | str, values: Mapping[str, Any]) -> None:
        self.run(f"update {table} set {' = ?, '.join(values)} = ? where id = ?", (*values.values(), row_id))


def columns(record: Any, table: str = "") -> str:
    """The select list that fills a dataclass."""
    return ", ".join(f"{table}.{name}" if table else name for name in record.__dataclass_fields__)
