"""The store's marks that say what state the projections are in."""

import time
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from ledger.store.base import Transaction

VERSION = "projections"
"""The version of the code whose tables these are."""
FILLING = "projections_filling"
"""A `Cursor`, while new tables are being filled. Writers write to them meanwhile, but nobody may read them."""
REASSESSING = "projections_reassessing"
"""A `Cursor`, while open actions still have rows that were made under an earlier contract."""
FOLLOWED = "metrics_followed"
"""The `seq` up to which every record is covered by the metrics' tables."""

_ABANDONED_AFTER = 5


class Cursor(Struct, frozen=True):
    after: str | None
    """The actions up to this ID are done. None once all are."""
    moved: float

    @property
    def is_abandoned(self) -> bool:
        """Only a guess, since clocks differ. If it is wrong, two processes share the work, which does no harm."""
        return abs(time.time() - self.moved) > _ABANDONED_AFTER


def cursor(marks: Mapping[str, str], name: str) -> Cursor | None:
    return msgspec.json.decode(marks[name], type=Cursor) if name in marks else None


def set_cursor(tx: Transaction, name: str, after: str | None) -> None:
    tx.mark(name, msgspec.json.encode(Cursor(after, time.time())).decode())


def followed(marks: Mapping[str, str]) -> int:
    return int(marks.get(FOLLOWED, 0))
