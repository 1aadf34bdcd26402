"""Wires a store, the application and the projections together."""

from ledger.application import Clock, RecoveryLedger, system_clock
from ledger.store import open_store
from projections.tables.write import Tables


def open_ledger(location: str, *, create: bool = False, clock: Clock = system_clock) -> RecoveryLedger:
    ledger = RecoveryLedger(open_store(location, create=create), Tables(), clock)
    ledger.projector.open(ledger)
    return ledger
