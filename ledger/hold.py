"""A store that may lack its last permits grants none, until an operator has read back and released it."""

from collections.abc import Mapping
from datetime import datetime

from ledger.errors import LedgerError
from ledger.intake import KAFKA
from ledger.rules.times import parse_time, stamp
from ledger.store.base import Transaction

_ALL = "restored"
# A new store that reads its history from the events topic must still grant the requests that it finds there.
_ALL_BUT_KAFKA = "replaying"


def held_since(marks: Mapping[str, str]) -> datetime | None:
    since = marks.get(_ALL) or marks.get(_ALL_BUT_KAFKA)
    return parse_time(since) if since else None


def refuses(marks: Mapping[str, str], via: str) -> bool:
    return _ALL in marks or (_ALL_BUT_KAFKA in marks and via != KAFKA)


def place(tx: Transaction, now: datetime, *, but_for_kafka: bool = False) -> bool:
    """Returns whether that changed anything, as `release` does."""
    name = _ALL_BUT_KAFKA if but_for_kafka else _ALL
    if name in tx.marks():
        return False
    tx.mark(name, stamp(now))
    return True


def release(tx: Transaction, store: str) -> bool:
    if held_since(tx.marks()) is None:
        return False
    if tx.head() is None:
        raise LedgerError(f"{store} is empty, and would permit everything again; restore it first")
    tx.mark(_ALL, None)
    tx.mark(_ALL_BUT_KAFKA, None)
    return True
