"""Connections to PostgreSQL, and their faults in plain words. No password leaves this module."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from eventsourcing.postgres import PostgresDatastore
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.rows import dict_row, tuple_row

from ledger.errors import ConnectionLostError, StoreError, StoreUnavailableError, UnconfirmedCommitError
from ledger.store import forks
from ledger.store.base import SERVER_TIMEOUT
from ledger.store.pool import Loan, Pool
from ledger.store.postgres.urls import name_of, read_url
from ledger.store.postgres.waiting import Connection, NoReplyError

T = TypeVar("T")

# The URL overrides these. Without them, a server that has vanished keeps its client waiting for hours.
_DEFAULTS = {
    "fallback_application_name": "rledger",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
_CONNECT_SECONDS = "5"
# libpq gives no code for a failure to connect, only these words.
_REFUSED = re.compile(
    "authentication failed|no password|pg_hba|does not exist|permission denied|invalid|bad value|SSL was|certificate"
    "|unsupported startup parameter"
)
_FULL = re.compile("too many (clients|connections)|remaining connection slots|no more connections")
_TIMED_OUT = "timeout expired"
_PREAMBLE = re.compile(r"^(connection[^:]*: )?(connection to server .*? failed: )?(FATAL: )?")
_READ_ONLY = "is read-only; connect to the primary server"
_FAULTS: dict[type[psycopg.Error], tuple[type[StoreError], str]] = {
    errors.LockNotAvailable: (StoreUnavailableError, "is locked by another writer; try again when it has finished"),
    errors.DiskFull: (StoreUnavailableError, "cannot grow because the disk is full; make room and run this again"),
    errors.ReadOnlySqlTransaction: (StoreUnavailableError, _READ_ONLY),
    errors.InsufficientPrivilege: (StoreError, "refused: {}; use the role that owns the store"),
    errors.DependentObjectsStillExist: (
        StoreError,
        "cannot be upgraded: {}; drop what reads that table, and build it on the documented views",
    ),
}
BEGIN_READING = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Asked in each transaction, because behind PgBouncer each may have another server process.
SESSION = "SELECT pg_backend_pid(), current_setting('transaction_read_only') = 'on'"
_AT_WORK = """SELECT FROM pg_stat_activity WHERE pid = %s AND pid <> pg_backend_pid()
    AND state IN ('active', 'disabled') AND wait_event_type IS DISTINCT FROM 'Client'"""


class _NumberLoader(Loader):
    """SUM and AVG give `numeric`, where SQLite gives an integer or a float."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return int(text) if text.lstrip(b"-").isdigit() else float(text)


class Datastore(PostgresDatastore):
    """The library's datastore, opened from a URL and with our own pool.

    The library's pool connects in a background thread, so a wrong password shows only as a timeout. Ours connects in
    the caller's thread.
    """

    def __init__(self, url: str, server_timeout: float = SERVER_TIMEOUT) -> None:
        self._pool = Pool[Connection]()
        self._server_timeout = server_timeout
        self._hung_until = 0.0
        stated = read_url(url)
        patience = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)}
        self._options: dict[str, Any] = _DEFAULTS | patience | stated | {"client_encoding": "UTF8"}
        self.name = name_of(stated)
        self.begin_reading = f"{BEGIN_READING}; {SESSION}"
        self.lock_seconds = 0.0
        super().__init__("", "", "", "", "", originator_id_type="text")
        forks.watch(self)

    def register_type_adapters(self) -> None:
        """Does nothing. The library would register a type for its own insert, and we use COPY, which is faster."""

    def get_connection(self) -> AbstractContextManager[Connection]:  # type: ignore[override]
        """For the library's own queries."""
        return self.lend(self._reading)

    def lend(self, use: Callable[[Loan[Connection]], AbstractContextManager[T]]) -> AbstractContextManager[T]:
        return self._pool.lend(use)

    def begin(self, loan: Loan[Connection], statements: str, *, lock_seconds: float | None = None) -> Connection:
        """Puts a connection in the loan and runs `statements` on it. What is not committed is rolled back.

        The last statement must start with `SESSION`, whose result says whether this server takes writes. A writer
        gives `lock_seconds`, the time for which the statements may wait for a lock.
        """
        writes, seconds = lock_seconds is not None, self._server_timeout + (lock_seconds or 0)

        def suits(connection: Connection) -> bool:
            read_only = self._run_first(connection, statements, seconds)
            return not (writes and read_only)

        unavailable: type[StoreError] = StoreUnavailableError
        if kept := self._pool.take():
            loan.connection = kept
            try:
                if time.monotonic() < kept.expires and suits(kept):
                    return kept
            except ConnectionLostError:
                unavailable = ConnectionLostError
            # The server has restarted or is not the primary, or a firewall has forgotten the connections.
            kept.close()
            self._pool.close_idle()
        if time.monotonic() < self._hung_until:
            raise unavailable(f"{self.name} does not reply; check the server and the way to it")
        try:
            fresh = loan.connection = self._connect_to_primary(unavailable)
            if suits(fresh):
                return fresh
        except StoreUnavailableError as error:
            if isinstance(error.__cause__, NoReplyError) or _TIMED_OUT in str(error):
                # Make the next callers fail at once. Otherwise each waiting thread would sit out the timeout in turn.
                self._hung_until = time.monotonic() + self._server_timeout / 10
            raise
        fresh.close()
        raise unavailable(f"{self.name} {_READ_ONLY}")

    @contextmanager
    def faults(self, connection: Connection) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            raise self._fault(error, connection) from error

    @contextmanager
    def committing(self, connection: Connection, work_seconds: float) -> Iterator[None]:
        """Raises if the commit in this block may not have reached a synchronous standby.

        If the wait for the standby is cancelled, the commit succeeds with only a warning. Its text depends on the
        server's language, so any warning counts.
        """
        connection.warnings.clear()
        try:
            # A standby may need as long to take in a large transaction as the work took.
            with connection.limited(self._server_timeout + self.lock_seconds + work_seconds):
                yield
        except NoReplyError as error:
            raise self._unconfirmed(str(error)) from error
        if connection.warnings:
            raise self._unconfirmed(connection.warnings[0])

    def close(self) -> None:
        self._pool.close()

    def before_fork(self) -> None:
        self._pool.close_idle()

    def in_child(self) -> None:
        # Another thread may have returned one since `before_fork`. Closing it here would end the parent's session.
        self._pool.idle.clear()

    @contextmanager
    def _reading(self, loan: Loan[Connection]) -> Iterator[Connection]:
        with self.faults(connection := self.begin(loan, self.begin_reading)):
            yield connection

    def _run_first(self, connection: Connection, statements: str, seconds: float) -> bool:
        """Returns whether the session is read-only."""
        try:
            with connection.limited(seconds):
                cursor = connection.cursor(row_factory=tuple_row).execute(statements)
            while cursor.nextset():
                pass
            [(connection.backend, read_only, *_)] = cursor.fetchall()
        except psycopg.Error as error:
            raise self._fault(error, connection) from error
        return bool(read_only)

    def _connect_to_primary(self, unavailable: type[StoreError]) -> Connection:
        """libpq takes the first host that answers, which may be a standby. That will do if there is no other."""
        first = self._connect(unavailable)
        if not self._run_first(first, SESSION, self._server_timeout):
            return first
        if "target_session_attrs" not in self._options:
            with suppress(StoreError):
                primary = self._connect(unavailable, target_session_attrs="read-write")
                first.close()
                return primary
        first.expires = time.monotonic() + self._server_timeout  # Readers then look for a primary again.
        return first

    def _connect(self, unavailable: type[StoreError], **options: Any) -> Connection:
        try:
            # Nothing is prepared or set for a whole connection. Behind PgBouncer, other clients would inherit it.
            connection = Connection.connect(
                autocommit=True, prepare_threshold=None, row_factory=dict_row, **self._options | options
            )
        except (psycopg.Error, UnicodeError) as error:
            said = _one_line(error)
        else:
            connection.adapters.register_loader("numeric", _NumberLoader)
            connection.watch(self._server_timeout, self._is_at_work)
            return connection
        # Raise outside `except`, so that psycopg's error is not attached to ours. It contains the password.
        cause = _PREAMBLE.sub("", said)
        if _REFUSED.search(cause):
            raise StoreError(f"{self.name} refused the connection: {cause}; check --store")
        raise unavailable(f"{self.name} cannot be reached: {cause}")

    def _is_at_work(self, silent: Connection) -> bool:
        """Asks the same server, on a new connection, whether it is still running the silent one's statement."""
        place = {"host": silent.info.host, "hostaddr": silent.info.hostaddr, "port": silent.info.port}
        try:
            with closing(self._connect(StoreUnavailableError, **place)) as other, other.limited(self._server_timeout):
                if not other.execute(_AT_WORK, [silent.backend]).rowcount:
                    return False
        except NoReplyError:
            # PgBouncer may have no server connection to spare until a waiting writer has given up on the lock.
            return time.monotonic() < silent.last_sign_of_life + self._server_timeout + self.lock_seconds
        except (StoreError, psycopg.Error) as error:
            return bool(_FULL.search(str(error)))  # A server that is full is not hung.
        silent.last_sign_of_life = time.monotonic()
        return True

    def _unconfirmed(self, cause: str) -> StoreError:
        return UnconfirmedCommitError(
            f"{self.name} did not confirm a commit: {cause}; check the server and its synchronous standby, "
            "then send the same events again"
        )

    def _fault(self, error: psycopg.Error, connection: Connection) -> StoreError:
        said = error.diag.message_primary or _one_line(error)
        if isinstance(error, errors.DependentObjectsStillExist):
            said = ", ".join((error.diag.message_detail or said).splitlines())
        if connection.closed:
            return ConnectionLostError(f"the connection to {self.name} was lost: {said}")
        usual = StoreUnavailableError if isinstance(error, psycopg.OperationalError) else StoreError
        fault, words = _FAULTS.get(type(error), (usual, "failed: {}"))
        return fault(f"{self.name} {words.format(said)}")


def _one_line(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split())
