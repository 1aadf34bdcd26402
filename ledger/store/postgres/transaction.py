"""One transaction's statements, in PostgreSQL's dialect and in few round trips."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, Literal

import msgspec
from psycopg import ClientCursor, errors
from psycopg.pq import TransactionStatus
from psycopg.rows import tuple_row

from ledger.store.base import Row, Transaction, Upsert, on_conflict
from ledger.store.postgres.waiting import Connection

_KEEP_ALIVE_SECONDS = 0.25
_COPY_FROM_ROWS = 20
_ROWS_AT_ONCE = 500
_TYPES = {"TEXT": 'TEXT COLLATE "C"', "BLOB": "BYTEA"}

# OFFSET 0 keeps this one index search for each stream, however stale the planner's statistics are.
_NEWS = """SELECT name, NULL::bigint, convert_to(value, 'UTF8') FROM marks
    UNION ALL (SELECT NULL, notification_id, state FROM stored_events ORDER BY notification_id DESC LIMIT 1)
    UNION ALL SELECT originator_id, originator_version, state FROM json_each_text(%s::json) AS seen, LATERAL (
        SELECT * FROM stored_events WHERE originator_id = seen.key AND originator_version > seen.value::bigint
        ORDER BY originator_version OFFSET 0
    ) AS unseen"""
# A transaction that only read may have seen a commit that the standby lacks, and that a failover would undo. This
# update changes nothing, but it makes our commit wait until the standby has everything up to here.
_WAIT_FOR_STANDBY = """UPDATE marks SET value = value
    WHERE name = 'format' AND current_setting('synchronous_standby_names') <> ''"""

_MAKER = "SELECT relowner::regrole::text FROM pg_class WHERE oid = 'stored_events'::regclass"


@lru_cache(256)
def _with_placeholders(statement: str) -> str:
    return re.sub(r"'[^']*'|\?", lambda match: "%s" if match[0] == "?" else match[0], statement.replace("%", "%%"))


class PostgresTransaction(Transaction):
    """Small inserts and deletes are buffered and sent with the next statement, so one event takes one round trip."""

    dialect = "postgresql"

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._cursor = ClientCursor(connection, row_factory=tuple_row)
        self._waiting: list[str] = []
        self._inserted = False
        self._numbers = count()
        self._kept_alive = time.monotonic()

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
        # PostgreSQL's text cannot contain NUL. Replacing it makes a search for one find nothing instead of failing.
        values = [each.replace("\0", "\ufffd") if isinstance(each, str) else each for each in parameters]
        self._waiting.append(self._cursor.mogrify(_with_placeholders(statement), values) if values else statement)
        self._send()

    def define(self, statement: str) -> None:
        self.run(re.sub(r"\b(TEXT|BLOB)\b", lambda match: _TYPES[match[0]], statement))

    def give_to_maker(self, kind: Literal["TABLE", "VIEW"], name: str) -> None:
        self.run(f"ALTER {kind} {name} OWNER TO {self.rows(_MAKER)[0][0]}")

    def insert(self, table: str, rows: Sequence[Row]) -> None:
        self._inserted |= bool(rows)
        if len(rows) >= _COPY_FROM_ROWS:
            self.run(f"SELECT * FROM {table} LIMIT 0")  # Only for its columns' types.
            types = [column.type_code for column in self._cursor.description or ()]
            with self._cursor.copy(f"COPY {table} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(types)
                for row in rows:
                    copy.write_row(row)
        elif rows:
            places = ",".join([f"({','.join(['%s'] * len(rows[0]))})"] * len(rows))
            values = [value for row in rows for value in row]
            self._waiting.append(self._cursor.mogrify(f"INSERT INTO {table} VALUES {places}", values))

    def upsert(self, how: Upsert, rows: Sequence[Row]) -> None:
        if rows:  # COPY cannot do this, and one JSON value is far quicker to quote than each cell.
            self._inserted = True
            cells = msgspec.json.encode([dict(zip(how.columns, row, strict=True)) for row in rows]).decode()
            statement = f"INSERT INTO {how.table} SELECT * FROM json_populate_recordset(NULL::{how.table}, %s)"
            self._waiting.append(self._cursor.mogrify(statement + on_conflict(how), [cells]))

    def delete(self, table: str, column: str, values: Sequence[str]) -> None:
        if values:
            self._waiting.append(self._cursor.mogrify(f"DELETE FROM {table} WHERE {column} = ANY(%s)", [list(values)]))

    def news_rows(self, versions: Mapping[str, int]) -> list[Row]:
        self._send()
        with self._connection.cursor(binary=True, row_factory=tuple_row) as cursor:
            return cursor.execute(_NEWS, [msgspec.json.encode(versions).decode()]).fetchall()

    def keep_alive(self) -> None:
        if time.monotonic() - self._kept_alive > _KEEP_ALIVE_SECONDS:
            self.run("SELECT")
            self._kept_alive = time.monotonic()

    def commit(self) -> None:
        if self._connection.info.transaction_status == TransactionStatus.INERROR:
            # Someone caught an error. COMMIT would only roll back, and raise nothing.
            raise errors.InFailedSqlTransaction("the transaction was rolled back")
        self.run("COMMIT" if self._inserted else f"{_WAIT_FOR_STANDBY}; COMMIT")

    def _send(self) -> None:
        if self._waiting:
            statements, self._waiting = ";".join(self._waiting), []
            self._cursor.execute(statements)
            while self._cursor.nextset():
                pass
