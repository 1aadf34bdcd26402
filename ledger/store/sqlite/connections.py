"""Connections to a SQLite file, their transactions and checkpoints, and their faults in plain words."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Any, ClassVar, TypeVar
from weakref import WeakSet

from eventsourcing.sqlite import SQLiteDatastore

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import forks
from ledger.store.pool import Loan, Pool
from ledger.store.sqlite.files import Files, Log

T = TypeVar("T")

READ, WRITE = "BEGIN", "BEGIN IMMEDIATE"
# SQLite has no queue for its lock, so a waiting writer tries again and again. Bulk work tries less often, and rests
# after each turn, so that the others nearly always get in first. After a while it stops giving way, or it could starve.
_PAUSE, _BULK_PAUSE, _BULK_GIVES_WAY_FOR = 0.001, 0.005, 1.0
_FAULTS = {
    "SQLITE_BUSY": "is locked by another writer; try again when it has finished",
    "SQLITE_FULL": "cannot grow because the disk is full; make room and run this again",
    "SQLITE_READONLY": "is read-only; it and its folder must be writable",
    "SQLITE_NOTADB": "is not a Recovery Ledger store",
    "SQLITE_CANTOPEN": "cannot be opened; its folder must exist, and neither may be read-only, even for reading",
    "SQLITE_CORRUPT": "is damaged; restore it from a backup, an export or Kafka",
    "SQLITE_IOERR": "could not be read or written; check the disk and its free space, then run this again",
}


class Connection(sqlite3.Connection):
    closed = False
    log: Log | None = None  # None until the file is in WAL mode.
    _busy_seconds: float | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cursors: list[sqlite3.Cursor] = []

    def new_cursor(self) -> sqlite3.Cursor:
        """It is closed with the transaction. An unfinished cursor would keep an idle connection on an old snapshot."""
        self._cursors.append(self.cursor())
        return self._cursors[-1]

    def wait_when_busy(self, seconds: float) -> None:
        if seconds != self._busy_seconds:
            self._busy_seconds = None  # An interrupt may come before or after the next line has had its effect.
            self.execute(f"PRAGMA busy_timeout={int(seconds * 1000)}")
            self._busy_seconds = seconds

    def reset(self, *, interrupted: bool) -> bool:
        for cursor in self._cursors:
            cursor.close()
        self._cursors.clear()
        self.rollback()
        return True

    def close(self) -> None:
        self.closed, self.log = True, None
        super().close()


class Datastore(SQLiteDatastore):
    """The library's datastore with another pool. An interrupt can leave the library's own pool locked."""

    # Files that were open when this process was forked, and that it must not use. SQLite here believes that it has
    # locked them, but locks are not inherited. Another process could then delete the log that we commit to.
    _unlocked_files: ClassVar[set[str]] = set()

    def __init__(self, name: str, *, create: bool, lock_timeout: int) -> None:
        self.name, self._files, self._lock_timeout = name, Files(name), lock_timeout
        self._uri = f"{Path(name).absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
        self._pool = Pool[Connection]()
        self._connections = WeakSet[Connection]()
        self._connecting = RLock()
        self._bulk_rests_until = 0.0
        super().__init__(self._uri, originator_id_type="text")
        forks.watch(self)

    def begin(
        self,
        statement: str | None,
        give: Callable[[Connection], T],
        *,
        seconds: float | None = None,
        bulk: bool = False,
    ) -> AbstractContextManager[T]:
        """A transaction that is committed unless the block raises. With no statement, there is only a connection."""
        patience = self._lock_timeout if seconds is None else seconds
        return self._pool.lend(lambda loan: self._transaction(loan, statement, give, patience, bulk))

    def transaction(self, *, commit: bool) -> AbstractContextManager[sqlite3.Cursor]:  # type: ignore[override]
        """For the library's own queries."""
        return self.begin(WRITE if commit else READ, _cursor_of_named_rows)

    def finish_recovery(self) -> None:
        """Makes a checkpoint if a crash left one unfinished. Until then, files.py cannot notice an overwritten file."""
        with self.begin(None, lambda connection: connection) as connection:
            if connection.log and connection.log.index().checkpoint_unfinished:
                self._start_writing_if_free(connection)  # Otherwise the writer that has the lock makes the checkpoint.

    def fill_empty_log(self, write: Callable[[Connection], None]) -> None:
        with self.begin(None, lambda connection: connection) as connection:
            if connection.log and not connection.log.index().frames and self._start_writing_if_free(connection):
                write(connection)

    def _start_writing_if_free(self, connection: Connection) -> bool:
        """Takes the write lock only if it is free, because opening a store must not wait for a writer."""
        with suppress(sqlite3.OperationalError):
            self._start_writing(connection, 0, bulk=False)
        return connection.in_transaction

    def close(self) -> None:
        self._check_before_closing()
        self._pool.close()

    def before_fork(self) -> None:
        self._check_before_closing()
        self._pool.close_idle()

    def in_child(self) -> None:
        quiet = self._connecting.acquire(blocking=False)
        if quiet:
            self._connecting.release()
        if not quiet or not all(each.closed for each in self._connections):
            self._unlocked_files.add(self._files.main)

    def _check_before_closing(self) -> None:
        """Closing deletes the log, and with it the evidence of any damage that nobody has noticed yet."""
        if connection := self._pool.take():
            with suppress(StoreError, OSError):
                self._files.check(connection.log)
            self._pool.give_back(connection)

    @contextmanager
    def _transaction(
        self, loan: Loan[Connection], statement: str | None, give: Callable[[Connection], T], seconds: float, bulk: bool
    ) -> Iterator[T]:
        try:
            connection = self._borrow(loan)
            if statement == WRITE:
                self._start_writing(connection, seconds, bulk)
            else:
                self._start(connection, statement)
            yield give(connection)
            connection.commit()
            if bulk:
                self._bulk_rests_until = time.monotonic() + _BULK_PAUSE
            self._files.check(connection.log)  # If the file was lost meanwhile, this commit must not count as done.
        except sqlite3.Error as error:
            if loan.connection:
                self._files.check(loan.connection.log)  # Damaged files may be the cause, and make a better message.
            raise self._fault(error) from error

    def _start(self, connection: Connection, statement: str | None) -> None:
        connection.wait_when_busy(self._lock_timeout)  # Even a reader can find the file busy, as during a recovery.
        if statement:
            connection.execute(statement)
        self._files.check(connection.log)

    def _start_writing(self, connection: Connection, seconds: float, bulk: bool) -> None:
        if bulk:
            time.sleep(max(self._bulk_rests_until - time.monotonic(), 0))
        began = time.monotonic()
        self._take_lock(connection, began, seconds, bulk)
        if connection.log and connection.log.index().checkpoint_due:
            self._checkpoint()
            # The log starts again from its beginning only for a transaction that began after the checkpoint.
            connection.rollback()
            if bulk:
                time.sleep(2 * _PAUSE)  # Whoever has waited for the checkpoint need not wait for this turn too.
            self._take_lock(connection, began, seconds, bulk)

    def _take_lock(self, connection: Connection, began: float, seconds: float, bulk: bool) -> None:
        """SQLite's own waiting would not do: it soon sleeps for 100 ms at a time, and notices no interrupt."""
        connection.wait_when_busy(0)
        while True:
            try:
                connection.execute(WRITE)
                break
            except sqlite3.OperationalError as error:
                waited = time.monotonic() - began
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or waited >= seconds:
                    raise
            time.sleep(_BULK_PAUSE if bulk and waited < _BULK_GIVES_WAY_FOR else _PAUSE)
        if connection.log is None:  # Outside WAL mode, a commit has to wait for readers.
            connection.wait_when_busy(self._lock_timeout)
        self._files.check(connection.log)

    def _checkpoint(self) -> None:
        """Call it while another connection of this process has the write lock.

        Before 3.51.3, SQLite can lose a commit that is made during a checkpoint: the "WAL-reset bug" at
        https://sqlite.org/wal.html#walresetbug. Its automatic checkpoints take no write lock, so they are turned off.
        """
        with self.begin(None, Connection.new_cursor) as cursor:
            cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _borrow(self, loan: Loan[Connection]) -> Connection:
        if self._files.main in self._unlocked_files:
            raise StoreError(
                f"{self._files.main} was in use when this process was forked, so it cannot be locked here; "
                "fork before other threads use it, or start processes with `spawn`"
            )
        if self._pool.closed:
            raise StoreError(f"{self.name} has been closed; open it again")
        connection = loan.connection = self._pool.take() or self._connect()
        if connection.log is None:
            connection.log = self._find_log(connection)
        return connection

    def _connect(self) -> Connection:
        self._files.require_no_known_damage()
        with self._connecting:
            connection = sqlite3.connect(
                self._uri,
                uri=True,
                factory=Connection,
                check_same_thread=False,
                isolation_level=None,
                timeout=self._lock_timeout,
            )
            self._connections.add(connection)
        try:
            connection.executescript("PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=0; PRAGMA cache_size=-32000")
        except BaseException:
            connection.close()
            raise
        return connection

    def _find_log(self, connection: Connection) -> Log | None:
        connection.execute("PRAGMA schema_version").fetchall()  # Once it has read, SQLite keeps the log's files.
        if connection.execute("PRAGMA journal_mode").fetchall() != [("wal",)]:
            return None
        with self._connecting:
            known = [log for each in self._connections if (log := each.log)]
            return known[0] if known else self._files.open_log()

    def _fault(self, error: sqlite3.Error) -> StoreError:
        code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        fault = StoreUnavailableError if code in ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR") else StoreError
        return fault(f"{self.name} {_FAULTS.get(code, f'failed: {error}')}")


def _cursor_of_named_rows(connection: Connection) -> sqlite3.Cursor:
    cursor = connection.new_cursor()
    cursor.row_factory = sqlite3.Row
    return cursor
