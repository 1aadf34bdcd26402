"""Writes and reads the `breaches` column of `actions`."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.case import Case
from ledger.rules.events.times import micros

# Finding breaches can mean replaying the whole case. For a case with more records, that is put off until someone asks.
LONGEST_JUDGED = 200


class StoredBreach(Struct, array_like=True, frozen=True, gc=False):
    name: str
    time: int
    raised_as: str | None
    """If it is named after an exception, that exception's category."""


_decode = msgspec.json.Decoder(list[StoredBreach]).decode
# Caches those long cases' breaches, since a server is asked often. Each entry has the case's number of records too.
_JUDGED: WeakKeyDictionary[RecoveryLedger, dict[str, tuple[int, list[StoredBreach]]]] = WeakKeyDictionary()


def breaches_column(case: Case, may_have_any: bool) -> str | None:
    """Empty if there are none, and null if they have not been judged."""
    if case.erased:  # Erasing must not be a way to hide a breach.
        kept = [StoredBreach(name, micros(case.latest), None) for name in case.erased.data.breaches]
        return msgspec.json.encode(kept).decode() if kept else ""
    if not may_have_any:
        return ""
    if len(case.entries) > LONGEST_JUDGED:
        return None
    found = _judge(case)
    return msgspec.json.encode(found).decode() if found else ""


def breached_actions(ledger: RecoveryLedger) -> Iterator[tuple[str, list[StoredBreach]]]:
    with ledger.store.reading() as tx:
        rows = tx.rows("SELECT action, records, breaches FROM actions WHERE breaches IS NULL OR breaches <> ''")
    judged = _JUDGED.setdefault(ledger, {})
    for action, records, stored in rows:
        if stored is None and (action not in judged or judged[action][0] != records):
            judged[action] = (records, ledger.ask(action, lambda case, _: _judge(case)))
        if found := _decode(stored) if stored else judged[action][1]:
            yield action, found


def _judge(case: Case) -> list[StoredBreach]:
    return [StoredBreach(each.name, micros(each.time), each.raised_as) for each in case.breaches()]
