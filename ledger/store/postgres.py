"""The store in one schema of a PostgreSQL database. Writers take turns on an advisory lock; readers never wait."""

from __future__ import annotations

import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import count
from typing import Any
from zlib import crc32

import msgspec
from eventsourcing.persistence import StoredEvent
from eventsourcing.postgres import PostgresApplicationRecorder
from psycopg import ClientCursor, errors, sql
from psycopg.rows import tuple_row

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import schema
from ledger.store.base import LOCK_TIMEOUT, Row, Store, Transaction
from ledger.store.postgres_connections import Connection, Datastore

# Below LOCK_TIMEOUT, so that whoever waits behind a stopped writer gets the lock, and no error.
SILENCE_TIMEOUT = 25

_PULSE_SECONDS = 0.25
_COPY_FROM_ROWS = 20
_ROWS_AT_ONCE = 500
# Not the library's table lock, which waits for every vacuum and cannot guard a table that is yet to be made.
_LOCK_CLASS = int.from_bytes(b"rldg")
_TYPES = {"TEXT": 'TEXT COLLATE "C"', "BLOB": "BYTEA"}

# The library's table, with no sequence: a rollback would leave a gap in it.
_EVENTS = """CREATE TABLE stored_events (
    originator_id TEXT NOT NULL, originator_version BIGINT NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL,
    notification_id BIGINT PRIMARY KEY, UNIQUE (originator_id, originator_version))"""
# OFFSET 0 keeps this one index search for each aggregate, however stale the planner's statistics are.
_UNSEEN = """SELECT originator_id, originator_version, topic, state FROM json_each_text(%s::json) AS seen, LATERAL (
    SELECT * FROM stored_events WHERE originator_id = seen.key AND originator_version > seen.value::bigint OFFSET 0
    ) AS unseen ORDER BY notification_id"""
_SURROUNDINGS = """SELECT
    COALESCE((SELECT nspname FROM pg_class JOIN pg_namespace AS space ON space.oid = relnamespace
        WHERE pg_class.oid = to_regclass('marks') AND to_regclass('stored_events') IS NOT NULL), current_schema()),
    current_setting('server_encoding'), current_setting('synchronous_commit'), current_setting('lock_timeout'),
    current_setting('idle_in_transaction_session_timeout')"""
_RELATIONS = """SELECT relname FROM pg_class JOIN pg_namespace AS space ON space.oid = relnamespace
    WHERE nspname = ? AND relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')"""
_OWN_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND pg_has_role(tableowner, 'USAGE')"
_NOW_AND_PATIENCE = "SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text, EXTRACT(epoch FROM CAST(? AS interval))"
# A writer in any database holds back the vacuum's own snapshot. A reader matters in this one, or on a standby.
_OLDER = """SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()
    AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum) AND (
    age(backend_xid) > age(CAST(? AS xid))
    OR age(backend_xmin) > age(CAST(? AS xid)) AND COALESCE(datname = current_database(), true))"""
_END_SILENT_WRITER = """SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = ? AND objid = ? AND objsubid = 2
    AND datname = current_database() AND usename = current_user
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - CAST(? AS interval)"""


@lru_cache(256)
def _with_placeholders(statement: str) -> str:
    return re.sub(r"'[^']*'|\?", lambda match: "%s" if match[0] == "?" else match[0], statement.replace("%", "%%"))


class _Transaction(Transaction):
    """Small inserts and deletes wait, and travel with the next statement: an event's writes are one round trip."""

    dialect = "postgresql"

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._cursor = ClientCursor(connection, row_factory=tuple_row)
        self._waiting: list[str] = []
        self._numbers = count()
        self._pulsed = time.monotonic()

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        self.run(statement, parameters)
        return self._cursor.fetchall()

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        name = f"stream_{next(self._numbers)}"
        self.run(f"DECLARE {name} NO SCROLL CURSOR FOR {statement}", parameters)
        while page := self.rows(f"FETCH {_ROWS_AT_ONCE} FROM {name}"):
            yield from page
        self.run(f"CLOSE {name}")

    def run(self, statement: str, parameters: Sequence[Any] = ()) -> None:
        self._waiting.append(self._bound(statement, parameters))
        self._send()

    def define(self, statement: str) -> None:
        self.run(re.sub(r"\b(TEXT|BLOB)\b", lambda match: _TYPES[match[0]], statement))

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        if len(rows) >= _COPY_FROM_ROWS:
            self._send()
            with self._cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        elif rows:
            places = ",".join([f"({','.join(['%s'] * len(rows[0]))})"] * len(rows))
            values = [value for row in rows for value in row]
            self._waiting.append(self._cursor.mogrify(f"INSERT INTO {table} VALUES {places}", values))

    def delete(self, table: str, column: str, values: Sequence[str]) -> None:
        if values:
            self._waiting.append(self._cursor.mogrify(f"DELETE FROM {table} WHERE {column} = ANY(%s)", [list(values)]))

    def unseen(self, versions: Mapping[str, int]) -> Iterable[StoredEvent]:
        self._send()
        with self._connection.cursor(binary=True, row_factory=tuple_row) as cursor:
            rows = cursor.execute(_UNSEEN, [msgspec.json.encode(versions).decode()]).fetchall()
        for row in rows:
            self.pulse()  # The caller folds each one.
            yield StoredEvent(*row)

    def pulse(self) -> None:
        if time.monotonic() - self._pulsed > _PULSE_SECONDS:
            self.run("SELECT")
            self._pulsed = time.monotonic()

    def commit(self) -> None:
        self.run("COMMIT")
        if self._cursor.statusmessage != "COMMIT":  # After an error that someone caught, COMMIT only rolls back.
            raise errors.InFailedSqlTransaction("the transaction was rolled back")

    def _bound(self, statement: str, parameters: Sequence[Any]) -> str:
        # PostgreSQL's text holds no NUL, so a search for one finds nothing.
        values = [each.replace("\0", "\ufffd") if isinstance(each, str) else each for each in parameters]
        return self._cursor.mogrify(_with_placeholders(statement), values) if values else statement

    def _send(self) -> None:
        if self._waiting:
            statements, self._waiting = ";".join(self._waiting), []
            self._cursor.execute(statements)
            while self._cursor.nextset():
                pass


class PostgresStore(Store, PostgresApplicationRecorder):
    datastore: Datastore

    def __init__(self, url: str, *, create: bool = False, lock_timeout: int = LOCK_TIMEOUT) -> None:
        self.datastore = Datastore(url)
        self.name = self.datastore.name
        try:
            self._look_around(lock_timeout)
            PostgresApplicationRecorder.__init__(self, self.datastore)
            self.created = schema.prepare(self, _EVENTS, create=create)
        except BaseException:
            self.close()
            raise

    def _look_around(self, lock_timeout: int) -> None:
        """Chooses the schema and each transaction's settings. A timeout that the URL or the server sets stands."""
        with self.reading() as tx:
            [(space, encoding, durability, lock_wait, silence)] = tx.rows(_SURROUNDINGS)
        if space is None:
            raise StoreError(f"{self.name} has no schema that this role may use; create the one in its search_path")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StoreError(f"{self.name} is encoded in {encoding}; create the database with ENCODING 'UTF8'")
        self.datastore.schema = space
        self._lock_key = (_LOCK_CLASS, crc32(space.encode()) >> 1)
        self._lock_wait = f"{lock_timeout}s" if lock_wait == "0" else lock_wait
        self._silence = f"{SILENCE_TIMEOUT}s" if silence == "0" else silence
        # One schema alone, so that a table of the same name in another is never read or dropped.
        common = f"SET LOCAL search_path = {sql.Identifier(space).as_string()}; SET LOCAL jit = off"
        self.datastore.begin_reading += f"; {common}"
        # READ COMMITTED, whatever the default: a snapshot would date from before the wait for the lock.
        self._begin_writing = f"""BEGIN ISOLATION LEVEL READ COMMITTED; {common};
            SET LOCAL synchronous_commit = '{"on" if durability == "off" else durability}';
            SET LOCAL lock_timeout = '{self._lock_wait}';
            SET LOCAL idle_in_transaction_session_timeout = '{self._silence}';
            SELECT pg_advisory_xact_lock{self._lock_key}"""

    def relations(self, tx: Transaction) -> set[str]:
        return {name for (name,) in tx.rows(_RELATIONS, [self.datastore.schema])}

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        with self.datastore.get_connection() as connection:
            yield _Transaction(connection)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(self.datastore.begin(self._begin_writing))
            except StoreUnavailableError as error:
                if not (isinstance(error.__cause__, errors.LockNotAvailable) and self._end_silent_writer()):
                    raise
                connection = stack.enter_context(self.datastore.begin(self._begin_writing))
            tx = _Transaction(connection)
            yield tx
            tx.commit()

    def scrub(self) -> None:
        self._outwait_older_transactions()
        with self.reading() as tx:
            tables = [sql.Identifier(self.datastore.schema, *row) for row in tx.rows(_OWN_TABLES)]
        # VACUUM takes no transaction, so the limit is set for the whole connection.
        with self.datastore.begin(f"SET lock_timeout = '{self._lock_wait}'") as connection:
            for table in tables:  # ANALYZE too, because the planner's statistics hold sample values.
                connection.execute(sql.SQL("VACUUM (FULL, ANALYZE) {}").format(table))

    def close(self) -> None:
        self.datastore.close()

    def _outwait_older_transactions(self) -> None:
        """VACUUM FULL copies a deleted row for as long as any transaction could still see it, and does not say so."""
        with self.reading() as tx:
            [(now, patience)] = tx.rows(_NOW_AND_PATIENCE, [self._lock_wait])
        deadline = time.monotonic() + float(patience)
        while True:
            with self.reading() as tx:
                if not tx.rows(_OLDER, [now, now]):
                    return
            if time.monotonic() > deadline:
                raise StoreUnavailableError(f"{self.name} is held by an older transaction; try again when it has ended")
            time.sleep(0.1)

    def _end_silent_writer(self) -> bool:
        """The server ends a writer that falls silent between statements, but not one that does so inside a COPY."""
        with self.reading() as tx:
            return bool(tx.rows(_END_SILENT_WRITER, [*self._lock_key, self._silence]))
