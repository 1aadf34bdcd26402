"""What the ledger needs of a database. Statements use `?` for parameters, and SQL that suits both databases."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Literal, NamedTuple

from eventsourcing.persistence import ApplicationRecorder, StoredEvent

from ledger.errors import StoreUnavailableError

Row = tuple[Any, ...]
Head = tuple[int, bytes]
"""The last record's `seq` and stored bytes."""
Stored = tuple[str, int, bytes]
"""A record's stream, its number in that stream, and its stored bytes."""

LOCK_TIMEOUT = 30
SERVER_TIMEOUT = 10
_SECONDS_A_TRY = 0.5


class News(NamedTuple):
    marks: dict[str, str]
    head: Head | None
    unseen: list[Stored]


class Upsert(NamedTuple):
    """How to write rows of which some may be there already."""

    table: str
    columns: tuple[str, ...]
    key: tuple[str, ...]
    changing: tuple[str, ...]
    """The cells that a row takes over if one with its `key` is there."""


@cache
def on_conflict(how: Upsert) -> str:
    cells = ", ".join(f"{column} = excluded.{column}" for column in how.changing)
    return f" ON CONFLICT ({', '.join(how.key)}) DO UPDATE SET {cells}"


class Transaction(ABC):
    dialect: Literal["sqlite", "postgresql"]

    @abstractmethod
    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    @abstractmethod
    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        """As `rows`, in bounded memory. Other statements may run meanwhile."""

    @abstractmethod
    def run(self, statement: str, parameters: Sequence[Any] = ()) -> None: ...

    def define(self, statement: str) -> None:
        """Runs DDL. Column types are TEXT (ordered by bytes), BIGINT, DOUBLE PRECISION and BLOB."""
        self.run(statement)

    def give_to_maker(self, kind: Literal["TABLE", "VIEW"], name: str) -> None:  # noqa: B027
        """An administrator may be the one who runs an upgrade. The role that made the store must still own it all."""

    @abstractmethod
    def insert(self, table: str, rows: Sequence[Row]) -> None:
        """Each row has every column, in order."""

    @abstractmethod
    def upsert(self, how: Upsert, rows: Sequence[Row]) -> None:
        """As `insert`. No two of the rows may have the same key, and no cell may be bytes."""

    @abstractmethod
    def delete(self, table: str, column: str, values: Sequence[str]) -> None: ...

    @abstractmethod
    def news_rows(self, versions: Mapping[str, int]) -> list[Row]:
        """Marks as (name, NULL, value), the head as (NULL, seq, state), and records as (stream, n, state).

        The third column is always bytes, and a stream's records are in order.
        """

    def news(self, versions: Mapping[str, int]) -> News:
        """All that a writer must know, in one query. `unseen` has each stream's records after the given version."""
        marks, head, unseen = {}, None, []
        for row in self.news_rows(versions):
            if row[1] is None:
                marks[row[0]] = row[2].decode()
            elif row[0] is None:
                head = row[1:]
            else:
                unseen.append(row)
        return News(marks, head, unseen)

    def keep_alive(self) -> None:  # noqa: B027
        """Call it often in long work that runs no statement, or the server may take the writer for a hung one."""

    def marks(self) -> dict[str, str]:
        """The store's own metadata, by name: its format, its projections' version, Kafka's offsets and the like."""
        return dict(self.rows("SELECT name, value FROM marks"))

    def mark(self, name: str, value: str | None) -> None:
        self.delete("marks", "name", [name])
        if value is not None:
            self.insert("marks", [(name, value)])

    def head(self) -> Head | None:
        rows = self.rows("SELECT notification_id, state FROM stored_events ORDER BY notification_id DESC LIMIT 1")
        return (rows[0][0], rows[0][1]) if rows else None

    def last_seq(self) -> int:
        return head[0] if (head := self.head()) else 0


class Store(ApplicationRecorder):
    """An `eventsourcing` recorder whose transactions the application opens, so that projections can join them."""

    name: str
    """The store's location without its password, for messages and for commands that a user may paste."""
    location: str
    """With its password, so that a child process can open the store. Never print it."""
    created = False
    lock_timeout: float = LOCK_TIMEOUT
    """For how many seconds a write may wait for the write lock."""
    server_timeout: float = SERVER_TIMEOUT
    """For how many seconds a server may be silent, and for how long a write tries to reach it again."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Transaction]:
        """One consistent view. It blocks no writer."""

    @abstractmethod
    def writing(
        self, *, seconds: float | None = None, bulk: bool = False, derived: bool = False
    ) -> AbstractContextManager[Transaction]:
        """Takes the write lock first, and commits at the end. Faults come out as `StoreError`.

        Once it has ended, what it wrote and what it read are durable. However it ends, the lock is free.

        `seconds` is how long it may wait for the lock, if not `lock_timeout`. With `bulk` it lets other writers go
        first. `derived` says that it writes only what can be made again from the records, which need not be durable.
        """

    def require_durable(self) -> None:
        """Returns once all that has been read so far is durable. Call it before passing on a permit that was read.

        A reader on PostgreSQL can see a commit that the synchronous standby does not have yet.
        """

    def keep_watch(self) -> None:
        """For a process that runs for long: it then notices damage to the store's files even while it is idle."""

    @abstractmethod
    def relations(self, tx: Transaction) -> set[str]:
        """The names of the tables and views that are there, whoever made them."""

    @abstractmethod
    def scrub(self) -> None:
        """Rewrites the store's files without what was deleted from them. Call it outside any transaction."""

    def _outwait_readers(self, attempt: Callable[[float], bool]) -> None:
        """For work that readers block, and that blocks writers while it waits. `attempt` is told how long it may."""
        deadline = time.monotonic() + self.lock_timeout
        while not attempt(_SECONDS_A_TRY):
            if time.monotonic() > deadline:
                raise StoreUnavailableError(f"{self.name} is held by a reader; try again when it has finished")
            time.sleep(_SECONDS_A_TRY)

    @abstractmethod
    def close(self) -> None: ...

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> None:
        """Needs `tx`, and `after`, the last `seq`. We number the rows, since each hashed header contains its `seq`."""
        rows = [
            (each.originator_id, each.originator_version, each.topic, each.state, seq)
            for seq, each in enumerate(stored_events, kwargs["after"] + 1)
        ]
        kwargs["tx"].insert("stored_events", rows)
