"""Connections to PostgreSQL, and their faults in plain words. No password leaves this module."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from eventsourcing.postgres import PostgresDatastore
from psycopg import errors, pq
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row

from ledger.errors import ConnectionLostError, StoreError, StoreUnavailableError
from ledger.store import forks

Connection = psycopg.Connection[DictRow]

_MOST_IDLE = 8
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
)
_PREAMBLE = re.compile(r"^(connection[^:]*: )?(connection to server .*? failed: )?(FATAL: )?")
_FAULTS: dict[type[psycopg.Error], tuple[type[StoreError], str]] = {
    errors.LockNotAvailable: (StoreUnavailableError, "is locked by another writer; try again when it has finished"),
    errors.DiskFull: (StoreUnavailableError, "cannot grow because the disk is full; make room and run this again"),
    errors.ReadOnlySqlTransaction: (StoreUnavailableError, "is read-only; connect to the primary server"),
    errors.InsufficientPrivilege: (StoreError, "refused: {}; use the role that owns the store"),
    errors.DependentObjectsStillExist: (
        StoreError,
        "cannot be upgraded: {}; drop what reads that table, and build it on the documented views",
    ),
}


class _NumberLoader(Loader):
    """SUM and AVG give `numeric`, where SQLite gives an integer or a float."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return int(text) if text.lstrip(b"-").isdigit() else float(text)


class Datastore(PostgresDatastore):
    """The library's datastore, from a URL.

    It connects in the caller's thread. The library's pool does so in the background, where a wrong password is only
    a timeout.
    """

    def __init__(self, url: str) -> None:
        self._idle: deque[Connection] = deque()
        self._closed = False
        stated = _read_url(url)
        patience = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)}
        self._options: dict[str, Any] = _DEFAULTS | patience | stated | {"client_encoding": "UTF8"}
        self.name = _name(stated)
        self.begin_reading = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        super().__init__("", "", "", "", "", originator_id_type="text")
        forks.watch(self)

    def register_type_adapters(self) -> None:
        """The library's composite type serves only its own insert, which is slower than COPY."""

    def get_connection(self) -> AbstractContextManager[Connection]:  # type: ignore[override]
        return self.begin(self.begin_reading)

    @contextmanager
    def begin(self, statements: str) -> Iterator[Connection]:
        """A connection that has run `statements`. What the block does not commit is rolled back."""
        connection = self._begun(statements)
        try:
            yield connection
        except psycopg.Error as error:
            raise self._fault(error, connection) from error
        finally:
            self._release(connection)

    def close(self) -> None:
        self._closed = True
        self._close_idle()

    def before_fork(self) -> None:
        self._close_idle()

    def in_child(self) -> None:
        self._idle.clear()  # One that another thread has just given back. Closing it would end the parent's session.

    def _begun(self, statements: str) -> Connection:
        kept = None
        with suppress(IndexError):
            kept = self._idle.pop()
        if kept is None:
            return self._run(self._connect(StoreUnavailableError), statements)
        with suppress(ConnectionLostError):
            return self._run(kept, statements)
        self._close_idle()  # The server has restarted, or a firewall has forgotten them.
        return self._run(self._connect(ConnectionLostError), statements)

    def _run(self, connection: Connection, statements: str) -> Connection:
        try:
            connection.execute(statements)
        except psycopg.Error as error:
            fault = self._fault(error, connection)
            self._release(connection)
            raise fault from error
        except BaseException:
            connection.close()
            raise
        return connection

    def _connect(self, unavailable: type[StoreError]) -> Connection:
        try:
            # Nothing is prepared or set for a whole connection, so no plan made for an empty table outlives it.
            connection = psycopg.connect(autocommit=True, prepare_threshold=None, row_factory=dict_row, **self._options)
        except (psycopg.Error, UnicodeError) as error:
            said = _one_line(error)
        else:
            connection.adapters.register_loader("numeric", _NumberLoader)
            return connection
        # Raised out here so that it has no context: psycopg's error holds the connection's parameters.
        cause = _PREAMBLE.sub("", said)
        if _REFUSED.search(cause):
            raise StoreError(f"{self.name} refused the connection: {cause}; check --store")
        raise unavailable(f"{self.name} cannot be reached: {cause}")

    def _release(self, connection: Connection) -> None:
        try:
            connection.rollback()
        except psycopg.Error:
            connection.close()
        if connection.closed or self._closed or len(self._idle) >= _MOST_IDLE:
            connection.close()
        else:
            self._idle.append(connection)

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _fault(self, error: psycopg.Error, connection: Connection) -> StoreError:
        said = error.diag.message_primary or _one_line(error)
        if isinstance(error, errors.DependentObjectsStillExist):
            said = ", ".join((error.diag.message_detail or said).splitlines())
        if connection.closed:
            return ConnectionLostError(f"the connection to {self.name} was lost: {said}")
        usual = StoreUnavailableError if isinstance(error, psycopg.OperationalError) else StoreError
        fault, words = _FAULTS.get(type(error), (usual, "failed: {}"))
        return fault(f"{self.name} {words.format(said)}")


def _read_url(url: str) -> dict[str, Any]:
    stated: dict[str, Any] | None = None
    with suppress(psycopg.Error, UnicodeError):  # libpq's message would quote the password.
        stated = conninfo_to_dict(url)
    if stated is None or _has_spilt_password(url, stated):
        raise StoreError(
            "the store's URL cannot be read; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE,"
            " with libpq's options, and percent-encode any @ / % & or space in the password"
        )
    return stated


def _has_spilt_password(url: str, stated: dict[str, Any]) -> bool:
    """A bare @ or / ends a password early, and libpq takes the rest for a host, port or database, which are shown."""
    user, after_user = re.split(r"(?<=@)|(?=/)|$", url.partition("://")[2], maxsplit=1)
    if user.endswith("@") and re.search(r"[?&]\w*password=", user):  # An option, before which libpq wants a slash.
        return True
    return "@" in after_user.partition("?")[0] or not re.fullmatch(r"[\d,]*", stated.get("port", ""))


def _name(stated: dict[str, Any]) -> str:
    """A URL of the same store, reached in the same way, without its secrets."""
    hidden = {each.keyword.decode() for each in pq.Conninfo.get_defaults() if each.dispchar}
    shown = {key: value for key, value in stated.items() if key not in hidden}
    user = f"{quote(shown.pop('user'), safe='')}@" if "user" in shown else ""
    place = ""
    # A socket's folder, an IPv6 address and a list of hosts stay options.
    if re.fullmatch(r"[\w.-]+", shown.get("host", ""), re.ASCII) and "," not in shown.get("port", ""):
        place = shown.pop("host") + (f":{shown.pop('port')}" if "port" in shown else "")
    database = quote(shown.pop("dbname", ""), safe="")
    options = urlencode(shown, safe="/:,", quote_via=quote)
    return f"postgresql://{user}{place}/{database}{options and '?'}{options}"


def _one_line(error: Exception) -> str:
    return " ".join(str(error).partition("\n")[0].split())
