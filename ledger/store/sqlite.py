"""The store on one SQLite file, in WAL mode, with every commit synced."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from eventsourcing.persistence import PersistenceError, StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteConnection, SQLiteConnectionPool, SQLiteDatastore

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import forks, schema
from ledger.store.base import LOCK_TIMEOUT, Row, Store, Transaction

# The library's table, with its position made a column: VACUUM may renumber an implicit rowid.
_EVENTS = """CREATE TABLE stored_events (
    originator_id TEXT NOT NULL, originator_version INTEGER NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL,
    notification_id INTEGER PRIMARY KEY, UNIQUE (originator_id, originator_version))"""
_UNSEEN = """SELECT originator_id, originator_version, topic, state FROM json_each(?) AS seen CROSS JOIN stored_events
    ON originator_id = seen.key AND originator_version > seen.value ORDER BY notification_id"""
_FAULTS = {
    "SQLITE_BUSY": "is locked by another writer; try again when it has finished",
    "SQLITE_FULL": "cannot grow because the disk is full; make room and run this again",
    "SQLITE_READONLY": "is read-only; it and its folder must be writable",
    "SQLITE_NOTADB": "is not a Recovery Ledger store",
    "SQLITE_CANTOPEN": "cannot be opened; its folder must exist, and neither may be read-only, even for reading",
    "SQLITE_CORRUPT": "is damaged; restore it from a backup, an export or Kafka",
    "SQLITE_IOERR": "could not be read or written; check the disk and its free space, then run this again",
}


class _Transaction(Transaction):
    dialect = "sqlite"

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        cursor.row_factory = None
        self._cursor = cursor
        self.streams_begun = ExitStack()  # One left unfinished would pin its snapshot on a pooled connection.

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._cursor.execute(statement, parameters).fetchall()

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        cursor = self._cursor.connection.cursor()
        cursor.row_factory = None
        self.streams_begun.callback(cursor.close)
        return cursor.execute(statement, parameters)

    def run(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        self._cursor.execute(statement, parameters)

    def define(self, statement: str) -> None:
        self.run(statement)

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            self._cursor.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)

    def delete(self, table: str, column: str, values: Sequence[str]) -> None:
        if values:
            self._cursor.executemany(f"DELETE FROM {table} WHERE {column} = ?", zip(values))

    def unseen(self, versions: Mapping[str, int]) -> Iterable[StoredEvent]:
        return [StoredEvent(*row) for row in self.rows(_UNSEEN, [msgspec.json.encode(versions).decode()])]


@contextmanager
def scratch() -> Iterator[Transaction]:
    """A database with no name. It lies in a temporary file that is gone when the process ends, however it ends."""
    with closing(sqlite3.connect("")) as connection:
        tx = _Transaction(connection.cursor())
        try:
            with tx.streams_begun:
                yield tx
        except sqlite3.OperationalError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_CANTOPEN")):
                raise
            raise StoreError(f"a temporary file failed ({error}); set TMPDIR to a folder with room") from error


class _Pool(SQLiteConnectionPool):
    """A child inherits SQLite's belief that it has locked an open file, but not the locks.

    The last other process to close the file would then delete the log that the child goes on committing to.
    """

    unlocked_files: ClassVar[set[str]] = set()

    def __init__(self, path: Path, uri: str, lock_timeout: int) -> None:
        super().__init__(db_name=uri, lock_timeout=lock_timeout, max_overflow=100)
        self.file = os.path.realpath(path)
        forks.watch(self)

    def before_fork(self) -> None:
        with self._put_condition:
            while self._pool:
                self._pool.pop().close()

    def in_child(self) -> None:
        quiet = self._put_condition.acquire(blocking=False)
        if quiet:
            self._put_condition.release()
        if not quiet or self._pool or not all(each.closed for each in self._in_use.values()):
            self.unlocked_files.add(self.file)

    def get_connection(self, *args: Any, **kwargs: Any) -> SQLiteConnection:
        if self.file in self.unlocked_files:
            raise StoreError(
                f"{self.file} was in use when this process was forked, so it cannot be locked here; "
                "fork before other threads use it, or start processes with `spawn`"
            )
        return super().get_connection(*args, **kwargs)

    def _create_connection(self) -> SQLiteConnection:
        # The library's caches one statement, and turns any file that it is pointed at to WAL.
        connection = sqlite3.connect(
            self.db_name, uri=True, check_same_thread=False, isolation_level=None, timeout=self.lock_timeout or 0
        )
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA cache_size=-32000")
        return SQLiteConnection(sqlite_conn=connection, max_age=None)


class SQLiteStore(Store, SQLiteApplicationRecorder):
    def __init__(self, path: str, *, create: bool = False, lock_timeout: int = LOCK_TIMEOUT) -> None:
        self.name, self._path = path, Path(path).absolute()
        self._file: os.stat_result | None = None
        if not create and not Path(path).exists():
            raise schema.missing(path)
        uri = f"{self._path.as_uri()}?mode={'rwc' if create else 'rw'}"
        datastore = SQLiteDatastore(uri, originator_id_type="text")
        datastore.pool = _Pool(self._path, uri, lock_timeout)
        SQLiteApplicationRecorder.__init__(self, datastore)
        try:
            self.created = schema.prepare(self, _EVENTS, create=create, before_writing=self._use_wal)
            self._file = os.stat(self._path)
        except BaseException:
            self.close()
            raise

    def relations(self, tx: Transaction) -> set[str]:
        return {name for (name,) in tx.rows("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")}

    def _use_wal(self) -> None:
        # SQLite does not wait for the lock that this switch needs, so simultaneous first starts take turns here.
        for tries_left in reversed(range(100)):
            try:
                with self._cursor() as cursor:
                    cursor.execute("PRAGMA journal_mode=WAL")
                return
            except StoreUnavailableError:
                if not tries_left:
                    raise
                time.sleep(0.05)

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Transaction]:
        return self._transaction("BEGIN IMMEDIATE")

    def select_events(self, *args: Any, **kwargs: Any) -> Sequence[StoredEvent]:
        self._require_same_file()
        with self._faults():
            return super().select_events(*args, **kwargs)

    def scrub(self) -> None:
        with self._cursor() as cursor:
            cursor.execute("VACUUM")
            if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise StoreUnavailableError(f"{self.name} is held by a reader; try again when it has finished")

    def close(self) -> None:
        self.datastore.close()

    def _require_same_file(self) -> None:
        """SQLite would go on in a file that has lost its name, and grant what no other process will ever see."""
        with suppress(FileNotFoundError):
            if self._file is None or os.path.samestat(self._file, os.stat(self._path)):
                return
        raise StoreError(f"{self.name} was moved, deleted or replaced while it was open; restart this process")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Transaction]:
        with self._cursor() as cursor:
            cursor.execute(begin)
            try:
                self._require_same_file()
                tx = _Transaction(cursor)
                with tx.streams_begun:
                    yield tx
                cursor.connection.commit()
            finally:
                cursor.connection.rollback()

    @contextmanager
    def _cursor(self) -> Iterator[sqlite3.Cursor]:
        with self._faults(), self.datastore.get_connection(commit=False) as connection, connection.cursor() as cursor:
            yield cursor

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, PersistenceError) as error:
            code = "_".join(getattr(error.__cause__ or error, "sqlite_errorname", "").split("_")[:2])
            fault = StoreUnavailableError if code in ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR") else StoreError
            raise fault(f"{self.name} {_FAULTS.get(code, f'failed: {error}')}") from error
