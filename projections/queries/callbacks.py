"""The callbacks that no step has got."""

from datetime import datetime

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.callbacks import StoredCallback, stored_callback
from ledger.loading import load_in_groups
from ledger.rules.callbacks.matching import Match
from ledger.store import callbacks_table


class WaitingCallback(Struct, frozen=True):
    """Its fields are `callbacks --json`."""

    source: str
    id: str
    received: datetime
    destination: str
    key: str | None
    reference: str | None
    result: str
    matches: tuple[Match, ...]
    """Empty while it waits for a step. Otherwise the several steps that it names."""


def waiting_callbacks(ledger: RecoveryLedger, limit: int | None = None, offset: int = 0) -> list[WaitingCallback]:
    """The oldest is first."""
    with ledger.reading() as (tx, store_state):
        streams = callbacks_table.undelivered(tx, most=None if limit is None else offset + limit)[offset:]
        changes = (change for group in load_in_groups(ledger, store_state, tx, streams) for change in group)
        rows = {each.action.id: _row(stored) for each in changes if (stored := stored_callback(each.action))}
    return [rows[stream] for stream in streams if stream in rows]


def _row(stored: StoredCallback) -> WaitingCallback:
    header, data = stored.record.header, stored.data
    said = data.destination, data.key, data.reference, data.result
    return WaitingCallback(header.source, header.id, header.received, *said, stored.matches)
