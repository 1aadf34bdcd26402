"""The store on one SQLite file, in WAL mode, with every commit synced."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path
from threading import Event, Thread
from typing import Any, TypeVar

import msgspec
from eventsourcing.sqlite import SQLiteApplicationRecorder

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import schema
from ledger.store.base import Row, Store, Transaction, Upsert, on_conflict
from ledger.store.sqlite.connections import READ, WRITE, Connection, Datastore

T = TypeVar("T")

# The library's table, but with an explicit column for `seq`. VACUUM may renumber the implicit rowid.
EVENTS_TABLE = """CREATE TABLE stored_events (
    originator_id TEXT NOT NULL, originator_version INTEGER NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL,
    notification_id INTEGER PRIMARY KEY, UNIQUE (originator_id, originator_version))"""
# CROSS JOIN makes it one search of the index for each stream, which gives that stream's records in order.
_NEWS = """SELECT name, NULL, CAST(value AS BLOB) FROM marks
    UNION ALL SELECT NULL, notification_id, state FROM stored_events
        WHERE notification_id = (SELECT MAX(notification_id) FROM stored_events)
    UNION ALL SELECT originator_id, originator_version, state FROM json_each(?) AS seen
        CROSS JOIN stored_events ON originator_id = seen.key AND originator_version > seen.value"""
_WATCH_SECONDS = 0.25
_ROWS_AT_ONCE = 32  # The widest table then stays below 999 parameters, which is the lowest limit that SQLite has had.


@cache
def _inserting(table: str, columns: int, rows: int, ending: str) -> str:
    """OR FAIL spares SQLite a journal for undoing half a statement. A failure undoes the whole transaction."""
    return f"INSERT OR FAIL INTO {table} VALUES " + ",".join([f"({','.join('?' * columns)})"] * rows) + ending


class SQLiteTransaction(Transaction):
    dialect = "sqlite"

    def __init__(self, connection: Connection) -> None:
        self._connection, self._cursor = connection, connection.new_cursor()

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._cursor.execute(statement, parameters).fetchall()

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        return self._connection.new_cursor().execute(statement, parameters)

    def run(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        self._cursor.execute(statement, parameters)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        self._insert(table, rows, "")

    def upsert(self, how: Upsert, rows: Sequence[Row]) -> None:
        self._insert(how.table, rows, on_conflict(how))

    def _insert(self, table: str, rows: Sequence[Row], ending: str) -> None:
        # `executemany` would let go of Python's lock for each row, which is slow when other threads want it.
        done = 0
        while left := len(rows) - done:
            count = min(1 << (left.bit_length() - 1), _ROWS_AT_ONCE)  # A power of two, so that statements recur.
            values = list(chain.from_iterable(rows[done : done + count]))
            self._cursor.execute(_inserting(table, len(rows[0]), count, ending), values)
            done += count

    def delete(self, table: str, column: str, values: Sequence[str]) -> None:
        if len(values) == 1:
            self._cursor.execute(f"DELETE FROM {table} WHERE {column} = ?", values)
        elif values:
            statement = f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))"
            self._cursor.execute(statement, [msgspec.json.encode(values).decode()])

    def news_rows(self, versions: Mapping[str, int]) -> list[Row]:
        return self.rows(_NEWS, [msgspec.json.encode(versions).decode()])


def scratch() -> AbstractContextManager[Transaction]:
    """A database with no name. It lies in a temporary file that is gone when the process ends, however it ends."""
    return scratch_as(SQLiteTransaction)


@contextmanager
def scratch_as(kind: Callable[[Connection], T]) -> Iterator[T]:
    with closing(sqlite3.connect("", factory=Connection)) as connection:
        try:
            yield kind(connection)
        except sqlite3.OperationalError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_CANTOPEN")):
                raise
            raise StoreError(f"a temporary file failed ({error}); set TMPDIR to a folder with room") from error
        finally:
            connection.reset(interrupted=False)


class SQLiteStore(Store, SQLiteApplicationRecorder):
    datastore: Datastore

    def __init__(self, path: str, *, create: bool, lock_timeout: int) -> None:
        self.name, self.lock_timeout, self._closing = path, lock_timeout, Event()
        self.location = path
        if not create and not Path(path).exists():
            raise schema.missing(path)
        SQLiteApplicationRecorder.__init__(self, Datastore(path, create=create, lock_timeout=lock_timeout))
        try:
            self.created = schema.prepare(self, EVENTS_TABLE, create=create, before_writing=self._use_wal)
            self.datastore.finish_recovery()
        except BaseException:
            self.close()
            raise

    def relations(self, tx: Transaction) -> set[str]:
        return {name for (name,) in tx.rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")}

    def _use_wal(self) -> None:
        # SQLite does not wait for the lock that this switch needs, so simultaneous first starts take turns here.
        for tries_left in reversed(range(100)):
            try:
                with self.datastore.begin(None, Connection.new_cursor) as cursor:
                    cursor.execute("PRAGMA journal_mode=WAL").fetchall()
                return
            except StoreUnavailableError:
                if not tries_left:
                    raise
                time.sleep(0.05)

    def reading(self) -> AbstractContextManager[Transaction]:
        return self.datastore.begin(READ, SQLiteTransaction)

    def writing(
        self, *, seconds: float | None = None, bulk: bool = False, derived: bool = False
    ) -> AbstractContextManager[Transaction]:
        return self.datastore.begin(WRITE, SQLiteTransaction, seconds=seconds, bulk=bulk)

    def keep_watch(self) -> None:
        # Put something in the log. With an empty one, a process that starts later cannot notice an overwritten file.
        with suppress(StoreError):  # The work that follows meets the same fault, and reports it.
            self.datastore.fill_empty_log(
                lambda connection: SQLiteTransaction(connection).mark("watched", str(time.time()))
            )
        Thread(target=self._watch, name="rledger-files", daemon=True).start()

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            with suppress(StoreError), self.reading():
                pass  # Each transaction checks the files, and notes any damage for the other processes.

    def scrub(self) -> None:
        with self.datastore.begin(None, Connection.new_cursor) as cursor:
            cursor.execute("VACUUM")
        self._outwait_readers(self._empty_log)

    def _empty_log(self, seconds: float) -> bool:
        with self.datastore.begin(None, lambda connection: connection) as connection:
            connection.wait_when_busy(seconds)
            return not connection.new_cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]

    def close(self) -> None:
        self._closing.set()
        self.datastore.close()
