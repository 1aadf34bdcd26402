"""The store's marks that say what state the projections are in."""

import time
from collections.abc import Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ledger.store import records_table
from ledger.store.base import Transaction

VERSION = "projections"
"""The version of the code whose tables these are."""
FILLING = "projections_filling"
"""A `Cursor`, while new tables are being filled. Writers write to them meanwhile, but nobody may read them.

It stays, at its end, until the SQL views have been turned to them and the old tables are gone.
"""
REASSESSING = "projections_reassessing"
"""A `Cursor`, while open actions still have rows that were made under an earlier contract."""
FOLLOWED = "metrics_followed"
"""The `seq` up to which every record is covered by the metrics' tables."""

_ABANDONED_AFTER = 5


class Cursor(Struct, frozen=True):
    after: str | None
    """The actions up to this ID are done. None once all are."""
    last: str
    """Later IDs are of new actions, whose writers make their rows. Going after those, the work might never end."""
    moved: float
    closed_too: bool = False
    """For a contract that makes references unique: those of closed actions must be found as well."""

    @property
    def is_abandoned(self) -> bool:
        """Only a guess, since clocks differ. If it is wrong, two processes share the work, which does no harm."""
        return abs(time.time() - self.moved) > _ABANDONED_AFTER


def cursor(marks: Mapping[str, str], name: str) -> Cursor | None:
    return msgspec.json.decode(marks[name], type=Cursor) if name in marks else None


def begin_cursor(tx: Transaction, name: str, *, closed_too: bool = False) -> None:
    unfinished = cursor(tx.marks(), name)
    closed_too |= unfinished is not None and unfinished.closed_too
    _store(tx, name, Cursor("", records_table.last_stream(tx), time.time(), closed_too))


def move_cursor(tx: Transaction, name: str, after: str | None) -> None:
    before = cursor(tx.marks(), name)
    assert before
    _store(tx, name, replace(before, after=after, moved=time.time()))


def _store(tx: Transaction, name: str, new: Cursor) -> None:
    tx.mark(name, msgspec.json.encode(new).decode())


def are_full(marks: Mapping[str, str], version: str) -> bool:
    """Whether the tables are this version's, and have every action."""
    filling = cursor(marks, FILLING)
    return marks.get(VERSION) == version and (filling is None or filling.after is None)


def followed(marks: Mapping[str, str]) -> int:
    return int(marks.get(FOLLOWED, 0))
