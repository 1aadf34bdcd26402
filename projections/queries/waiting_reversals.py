"""The reversals that match no step. Each may be about a payment that the ledger takes for done."""

from collections.abc import Sequence

from ledger.application import RecoveryLedger
from ledger.callbacks import stored_callback
from ledger.loading import load_in_groups
from ledger.store import callbacks_table
from projections.tables.reading import reading_tables

_IN_DOUBT = """SELECT 1 FROM steps WHERE destination = ?
    AND (state = 'unknown' OR (state = 'disputed' AND action IN (SELECT action FROM standings))) LIMIT 1"""


def count_waiting_reversals(ledger: RecoveryLedger, destination: str | None = None) -> int:
    with ledger.store.reading() as tx:
        return callbacks_table.count_reversals(tx, destination)


def reversals_among(ledger: RecoveryLedger, streams: Sequence[str]) -> dict[str, bool]:
    """Of these callbacks the waiting reversals, each with whether a step at its destination is in doubt.

    Settling that doubt may give the step the very reference that the reversal waits for.
    """
    with ledger.reading() as (tx, store_state):
        names = sorted(callbacks_table.waiting_reversals(tx).intersection(streams))
        chains = (each.action for group in load_in_groups(ledger, store_state, tx, names) for each in group)
        where = {chain.id: stored.data.destination for chain in chains if (stored := stored_callback(chain))}
    with reading_tables(ledger) as tx:
        in_doubt = {each for each in set(where.values()) if tx.rows(_IN_DOUBT, [each])}
    return {stream: destination in in_doubt for stream, destination in where.items()}
