"""The store in one schema of a PostgreSQL database. Writers take turns on an advisory lock; readers never wait."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from zlib import crc32

from eventsourcing.postgres import PostgresApplicationRecorder
from psycopg import errors, sql

from ledger.errors import StoreError, StoreUnavailableError
from ledger.store import schema
from ledger.store.base import Store, Transaction
from ledger.store.pool import Loan
from ledger.store.postgres.connections import BEGIN_READING, SESSION, Datastore
from ledger.store.postgres.transaction import PostgresTransaction
from ledger.store.postgres.waiting import Connection

log = logging.getLogger("rledger")

# The server ends a writer that is silent for this long. It is below LOCK_TIMEOUT, so the next one still gets its turn.
SILENCE_TIMEOUT = 25

# Writers take an advisory lock. The library's table lock would wait for every vacuum, and needs the table to exist.
_LOCK_CLASS = int.from_bytes(b"rldg")
# Bulk work queues for this lock first. So at most one turn of it is ever ahead of a permit at the write lock.
_BULK_CLASS = int.from_bytes(b"rldb")
_SECONDS_AFTER_FREEING = 2

# The library's table, with no sequence: a rollback would leave a gap in it.
_EVENTS = """CREATE TABLE stored_events (
    originator_id TEXT NOT NULL, originator_version BIGINT NOT NULL, topic TEXT NOT NULL, state BLOB NOT NULL,
    notification_id BIGINT PRIMARY KEY, UNIQUE (originator_id, originator_version))"""
_SURROUNDINGS = """SELECT
    COALESCE((SELECT nspname FROM pg_class JOIN pg_namespace AS space ON space.oid = relnamespace
        WHERE pg_class.oid = to_regclass('marks') AND to_regclass('stored_events') IS NOT NULL), current_schema()),
    current_setting('server_encoding'), current_setting('lock_timeout'),
    current_setting('idle_in_transaction_session_timeout')"""
_RELATIONS = """SELECT relname FROM pg_class JOIN pg_namespace AS space ON space.oid = relnamespace
    WHERE nspname = ? AND relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT EXISTS (
        SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')"""
_SECONDS = "SELECT EXTRACT(epoch FROM CAST(? AS interval))"
# Overrides the two unsafe settings: with `off` a commit does not wait for the disk, and with `local` for the standby.
_DURABLY = """CASE WHEN current_setting('synchronous_commit') IN ('off', 'local')
    THEN set_config('synchronous_commit', 'on', true) END"""
_NOT_DURABLY = "set_config('synchronous_commit', 'off', true)"
_HAS_STANDBY = "SELECT current_setting('synchronous_standby_names') <> ''"
_OWN_TABLES = """SELECT relname, (
    SELECT index.relname FROM pg_index JOIN pg_class AS index ON index.oid = indexrelid
    WHERE indrelid = own.oid AND indisprimary)
    FROM pg_class AS own WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND relkind = 'r' AND pg_has_role(relowner, 'USAGE')"""
_NOW = "SELECT pg_snapshot_xmax(pg_current_snapshot())::xid::text"
# The transactions that could keep a deleted row alive: older writers in any database, and older readers in this
# database or on a standby.
_OLDER = """SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()
    AND pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum) AND (
    age(backend_xid) > age(CAST(? AS xid))
    OR age(backend_xmin) > age(CAST(? AS xid)) AND COALESCE(datname = current_database(), true))"""
_LOCK_OWNER = """FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND granted AND classid = ? AND objid = ? AND objsubid = 2
    AND datname = current_database() AND usename = current_user"""
_END_SILENT_WRITER = f"""SELECT pid, pg_terminate_backend(pid) {_LOCK_OWNER}
    AND wait_event_type = 'Client' AND state_change < clock_timestamp() - CAST(? AS interval)"""
_WAITS_FOR_STANDBY = f"SELECT pid {_LOCK_OWNER} AND wait_event = 'SyncRep'"


class PostgresStore(Store, PostgresApplicationRecorder):
    datastore: Datastore

    def __init__(self, url: str, *, create: bool, lock_timeout: int, server_timeout: float) -> None:
        self.datastore, self.server_timeout = Datastore(url, server_timeout), server_timeout
        self.name, self.location = self.datastore.name, url
        try:
            self._read_server_settings(lock_timeout)
            PostgresApplicationRecorder.__init__(self, self.datastore)
            self.created = schema.prepare(self, _EVENTS, create=create)
        except BaseException:
            self.close()
            raise

    def _read_server_settings(self, lock_timeout: int) -> None:
        """Chooses the schema and each transaction's settings. A timeout set by the URL or the server wins over ours."""
        with self.reading() as tx:
            [(space, encoding, lock_wait, silence)] = tx.rows(_SURROUNDINGS)
            lock_wait = f"{lock_timeout}s" if lock_wait == "0" else lock_wait
            self.lock_timeout = self.datastore.lock_seconds = float(tx.rows(_SECONDS, [lock_wait])[0][0])
        if space is None:
            raise StoreError(f"{self.name} has no schema that this role may use; create the one in its search_path")
        if encoding not in ("UTF8", "SQL_ASCII"):
            raise StoreError(f"{self.name} is encoded in {encoding}; create the database with ENCODING 'UTF8'")
        self.datastore.schema = space
        self._lock_key = (_LOCK_CLASS, crc32(space.encode()) >> 1)
        self._silence = f"{SILENCE_TIMEOUT}s" if silence == "0" else silence
        # One schema alone, so that a table of the same name in another is never read or dropped.
        common = f"SET LOCAL search_path = {sql.Identifier(space).as_string()}; SET LOCAL jit = off"
        self.datastore.begin_reading = f"{BEGIN_READING}; {common}; {SESSION}"
        # READ COMMITTED, whatever the default: a snapshot would date from before the wait for the lock.
        self._begin = f"""BEGIN ISOLATION LEVEL READ COMMITTED; {common}; SET LOCAL client_min_messages = warning;
            SET LOCAL idle_in_transaction_session_timeout = '{self._silence}'"""

    def _beginning(self, seconds: float, *, lock: bool, bulk: bool, derived: bool) -> str:
        """The statements that begin a transaction that writes."""
        millis = max(int(seconds * 1000), 1)  # With 0 it would wait for ever.
        statements = [self._begin, f"SET LOCAL lock_timeout = {millis}"]
        if bulk:
            left = f"GREATEST({millis} - EXTRACT(epoch FROM clock_timestamp() - now()) * 1000, 1)::bigint::text"
            statements.append(f"SELECT pg_advisory_xact_lock({_BULK_CLASS}, {self._lock_key[1]})")
            statements.append(f"SELECT set_config('lock_timeout', {left}, true)")
        last = f"{SESSION}, {_NOT_DURABLY if derived else _DURABLY}"
        return "; ".join([*statements, f"{last}, pg_advisory_xact_lock{self._lock_key}" if lock else last])

    def relations(self, tx: Transaction) -> set[str]:
        return {name for (name,) in tx.rows(_RELATIONS, [self.datastore.schema])}

    def reading(self) -> AbstractContextManager[Transaction]:
        return self.datastore.lend(self._reading)

    def writing(
        self, *, seconds: float | None = None, bulk: bool = False, derived: bool = False
    ) -> AbstractContextManager[Transaction]:
        begin = partial(self._beginning, lock=True, bulk=bulk, derived=derived)
        return self.datastore.lend(partial(self._writing, begin, self.lock_timeout if seconds is None else seconds))

    def require_durable(self) -> None:
        with self.reading() as tx:
            [(has_standby,)] = tx.rows(_HAS_STANDBY)
        if has_standby:
            with self.writing():
                pass

    def scrub(self) -> None:
        self._outwait_older_transactions()
        with self.reading() as tx:
            tables = tx.rows(_OWN_TABLES)
        for table, key in tables:
            self._outwait_readers(partial(self._rewrite, table, key))

    def _rewrite(self, table: str, key: str | None, seconds: float) -> bool:
        begin = partial(self._beginning, lock=False, bulk=False, derived=False)
        try:
            with self.datastore.lend(partial(self._writing, begin, seconds)) as tx:
                tx.run(_rewriting(table, key))
        except StoreUnavailableError as error:
            if not isinstance(error.__cause__, errors.LockNotAvailable):
                raise
            return False
        return True

    def close(self) -> None:
        self.datastore.close()

    @contextmanager
    def _reading(self, loan: Loan[Connection]) -> Iterator[Transaction]:
        with self.datastore.faults(connection := self.datastore.begin(loan, self.datastore.begin_reading)):
            yield PostgresTransaction(connection)

    @contextmanager
    def _writing(self, begin: Callable[[float], str], seconds: float, loan: Loan[Connection]) -> Iterator[Transaction]:
        try:
            connection = self.datastore.begin(loan, begin(seconds), lock_seconds=seconds)
        except StoreUnavailableError as error:
            loan.end(interrupted=False)
            if not (isinstance(error.__cause__, errors.LockNotAvailable) and self._free_the_lock()):
                raise
            connection = self.datastore.begin(loan, begin(_SECONDS_AFTER_FREEING), lock_seconds=_SECONDS_AFTER_FREEING)
        with self.datastore.faults(connection):
            began, tx = time.monotonic(), PostgresTransaction(connection)
            yield tx
            with self.datastore.committing(connection, time.monotonic() - began):
                tx.commit()

    def _outwait_older_transactions(self) -> None:
        """Rewriting a table silently keeps any deleted row that an open transaction could still see."""
        with self.reading() as tx:
            [(now,)] = tx.rows(_NOW)
        deadline = time.monotonic() + self.datastore.lock_seconds
        while True:
            with self.reading() as tx:
                if not tx.rows(_OLDER, [now, now]):
                    return
            if time.monotonic() > deadline:
                raise StoreUnavailableError(f"{self.name} is held by an older transaction; try again when it has ended")
            time.sleep(0.1)

    def _free_the_lock(self) -> bool:
        """Ends a writer that went silent with the lock. The server's own timeout misses one that is inside a COPY."""
        with self.reading() as tx:
            if tx.rows(_WAITS_FOR_STANDBY, self._lock_key):
                raise StoreUnavailableError(f"{self.name} is waiting for its synchronous standby; bring that back")
            ended = tx.rows(_END_SILENT_WRITER, [*self._lock_key, self._silence])
        for pid, _ in ended:
            log.warning("Ended session %s of %s, which had gone silent with the write lock", pid, self.name)
        return bool(ended)


def _rewriting(table: str, primary_key: str | None) -> str:
    """Does what VACUUM FULL does. That cannot run in a transaction, and so could not have our SET LOCAL timeouts."""
    if primary_key:
        statements = "CLUSTER {table} USING {index}; ALTER TABLE {table} SET WITHOUT CLUSTER"
    else:  # CLUSTER needs some index, and any order will do.
        statements = "CREATE INDEX {index} ON {table} ((1)); CLUSTER {table} USING {index}; DROP INDEX {index}"
    names = {"table": sql.Identifier(table), "index": sql.Identifier(primary_key or "rledger_scrub")}
    # ANALYZE too, because the planner's statistics contain sample values.
    return sql.SQL(statements + "; ANALYZE {table}").format(**names).as_string()
