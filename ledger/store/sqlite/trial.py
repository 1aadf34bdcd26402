"""A stand-in for a store, for a dry run. It copies what is read from one snapshot, and keeps all writes to itself."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import Any, NoReturn

import msgspec

from ledger.errors import StoreError
from ledger.records import CONTRACT
from ledger.rules.events.formats import FORMAT
from ledger.store import callbacks_table, claims_tables, records_table, schema
from ledger.store.base import Row, Store, Transaction
from ledger.store.sqlite.connections import Connection
from ledger.store.sqlite.store import EVENTS_TABLE, SQLiteTransaction

_AT_ONCE = 200
_READ = re.compile(r"(?<!DELETE )\b(?:FROM|JOIN) (\w+)")
_NOT_COPIED = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT stream FROM copied)"


class TrialTransaction(SQLiteTransaction):
    """It copies a stream, with its rows in the other tables, before the stream is first loaded and so written to.

    A statement that searches a table could find any stream's row, so the rest of that table is copied then.
    """

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        self._source: Transaction | None = None
        self._uncopied: dict[str, str] = {}  # Each table that has not been copied whole, and its column of streams.
        self._unready: set[str] = set()
        for table in (EVENTS_TABLE, *schema.TABLES, "CREATE TABLE copied (stream TEXT PRIMARY KEY) WITHOUT ROWID"):
            self.define(table)
        claims_tables.create(self)
        self.mark("format", str(FORMAT))

    def stand_in_for(
        self, store: Store, source: Transaction, projections: Mapping[str, str], *, are_ready: bool
    ) -> None:
        """`projections` names the tables that a writer may read, each with its column of streams."""
        self._source, self._uncopied = source, dict.fromkeys(claims_tables.TABLES, "action")
        self._uncopied[callbacks_table.TABLE] = "stream"
        if are_ready:
            self._uncopied |= projections
        else:
            self._unready = set(projections)
        for table in self._uncopied.keys() - store.relations(source):  # An upgrade has still to add it, empty.
            del self._uncopied[table]
        for name, value in source.marks().items():
            self.mark(name, value)
        # New records are numbered after the last one, and the first one's hash is the key of erased actions' digests.
        ends = [place for seq in (0, source.last_seq() - 1) for place in records_table.places_after(source, seq, 1)]
        self._copy_streams({CONTRACT, *(stream for _, stream, _ in ends)})

    def news_rows(self, versions: Mapping[str, int]) -> list[Row]:
        self._copy_streams(versions)
        return super().news_rows(versions)

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        self._copy_tables_in(statement)
        return super().rows(statement, parameters)

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        self._copy_tables_in(statement)
        return super().stream(statement, parameters)

    def _copy_streams(self, streams: Iterable[str]) -> None:
        if self._source is None:
            return
        rest = iter(self._not_copied(streams))
        while names := list(islice(rest, _AT_ONCE)):
            for table, column in {"stored_events": "originator_id", **self._uncopied}.items():
                statement = f"SELECT * FROM {table} WHERE {column} IN ({','.join('?' * len(names))})"
                self.insert(table, self._source.rows(statement, names))
            self.insert("copied", [(name,) for name in names])

    def _copy_tables_in(self, statement: str) -> None:
        for table in _READ.findall(statement):
            if table in self._unready:
                raise StoreError(
                    "this dry run needs the lists, which an upgrade has left to fill; run `rledger status`"
                )
            if self._source and (column := self._uncopied.pop(table, None)):
                rest = self._source.stream(f"SELECT {column}, {table}.* FROM {table}")
                while page := list(islice(rest, _AT_ONCE)):
                    wanted = set(self._not_copied(row[0] for row in page))
                    self.insert(table, [row[1:] for row in page if row[0] in wanted])

    def _not_copied(self, streams: Iterable[str]) -> list[str]:
        return [name for (name,) in super().rows(_NOT_COPIED, [msgspec.json.encode(list(streams)).decode()])]


class TrialStore(Store):
    """For one thread. It has no other writer to conflict with, and any fault ends the run, so it never rolls back."""

    def __init__(self, name: str, tx: TrialTransaction) -> None:
        self.name, self._tx = name, tx

    def reading(self) -> AbstractContextManager[Transaction]:
        return nullcontext(self._tx)

    def writing(
        self, *, seconds: float | None = None, bulk: bool = False, derived: bool = False
    ) -> AbstractContextManager[Transaction]:
        return nullcontext(self._tx)

    def close(self) -> None:
        """Whoever made the transaction ends it."""

    def _unsupported(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("a dry run's store serves only the write path")

    relations = scrub = select_events = select_notifications = max_notification_id = subscribe = _unsupported
