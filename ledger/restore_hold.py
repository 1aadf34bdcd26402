"""The restore hold: a store that may have lost its last permits grants none, until an operator releases it.

The store's marks say whether the hold is in place. Each placing and release is also a record in the stream `$hold`.
"""

from collections.abc import Mapping
from datetime import datetime

import msgspec
from msgspec import Struct

from ledger.basis import Hold, Release
from ledger.errors import LedgerError
from ledger.records import OWN_SOURCE
from ledger.rules.events.times import parse_time, stamp
from ledger.store import records_table
from ledger.store.base import Transaction

# Names of marks, which `Hold` explains.
_ALL = "restored"
_ALL_BUT_KAFKA = "replaying"
_UNRECORDED = "hold_changes"
_LAST_RELEASE = "last_release"

PLACED, RELEASED = "$hold.placed", "$hold.released"


class HoldChange(Struct, frozen=True, kw_only=True):
    """The body of a record in `$hold`."""

    type: str
    time: datetime
    actor: str
    why: str


def held_since(marks: Mapping[str, str]) -> datetime | None:
    since = marks.get(_ALL) or marks.get(_ALL_BUT_KAFKA)
    return parse_time(since) if since else None


def read(marks: Mapping[str, str]) -> Hold:
    replaying, released = marks.get(_ALL_BUT_KAFKA), marks.get(_LAST_RELEASE)
    last_release = msgspec.json.decode(released, type=Release) if released else None
    return Hold(_ALL in marks, parse_time(replaying) if replaying else None, marks.get(_UNRECORDED), last_release)


def place(
    tx: Transaction,
    now: datetime,
    *,
    actor: str = OWN_SOURCE,
    why: str = "the store lacks records that were made before",
    but_for_kafka: bool = False,
) -> bool:
    """Returns whether that changed anything, as `release` does."""
    name = _ALL_BUT_KAFKA if but_for_kafka else _ALL
    if name in tx.marks():
        return False
    tx.mark(name, stamp(now))
    _add_unrecorded(tx, HoldChange(type=PLACED, time=now, actor=actor, why=why))
    return True


def place_for_missing_record(tx: Transaction, now: datetime, *, relayed_before: bool) -> bool:
    """For a store that lacks a record of its ledger topic. Returns whether that calls for a restore hold.

    If the store has relayed to that very topic, it has lost records, and perhaps permits. If it has no action yet, it
    may be standing in for a store that was lost. Otherwise the topic is simply another store's.
    """
    if not relayed_before and records_table.has_actions(tx):
        return False
    place(tx, now, but_for_kafka=not relayed_before)
    return True


def release(tx: Transaction, store: str, now: datetime, actor: str) -> bool:
    if held_since(tx.marks()) is None:
        return False
    if tx.head() is None:
        raise LedgerError(f"{store} is empty, and would permit everything again; restore it first")
    tx.mark(_ALL, None)
    tx.mark(_ALL_BUT_KAFKA, None)
    tx.mark(_LAST_RELEASE, msgspec.json.encode(Release(now, tx.last_seq())).decode())
    _add_unrecorded(tx, HoldChange(type=RELEASED, time=now, actor=actor, why="restore --release"))
    return True


def unrecorded(marks: Mapping[str, str]) -> list[HoldChange]:
    return msgspec.json.decode(marks.get(_UNRECORDED, "[]"), type=list[HoldChange])


def mark_as_recorded(tx: Transaction) -> None:
    tx.mark(_UNRECORDED, None)


def _add_unrecorded(tx: Transaction, change: HoldChange) -> None:
    """The change waits in a mark, and becomes a record just before the store's next one.

    Recording it at once would make a restored store differ from its source, and an empty one unfit to restore into.
    """
    tx.mark(_UNRECORDED, msgspec.json.encode([*unrecorded(tx.marks()), change]).decode())
