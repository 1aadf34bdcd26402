"""The two ways to read the projections. Neither waits for a writer, except to fill the tables after an upgrade."""

from collections.abc import Iterator
from contextlib import contextmanager

from ledger.application import RecoveryLedger
from ledger.errors import ListsNotReadyError
from ledger.loading import load_in_groups
from ledger.store.base import Transaction
from projections.tables import following, marks
from projections.tables.metric_rows import metric_rows
from projections.tables.overlay import Overlay, Queries


@contextmanager
def reading_tables(ledger: RecoveryLedger) -> Iterator[Transaction]:
    """For `actions`, `standings`, `steps` and `dead_letters`. It first finishes any work left undone on them."""
    for is_last_try in (False, True):
        with ledger.store.reading() as tx:
            stored = tx.marks()
            are_full = marks.are_full(stored, ledger.projector.version)
            cursors = [marks.cursor(stored, name) for name in (marks.FILLING, marks.REASSESSING)]
            if are_full and (is_last_try or not any(each and each.is_abandoned for each in cursors)):
                yield tx
                return
        if not is_last_try:
            ledger.refresh_projections(if_free=are_full)
    raise ListsNotReadyError


@contextmanager
def reading_metrics(ledger: RecoveryLedger) -> Iterator[Queries]:
    """For all the tables. The metrics cover every record that the transaction sees."""
    following.catch_up(ledger, ledger.projector.version)
    expected = ledger.expectation()
    with reading_tables(ledger) as tx:
        store_state = ledger.read_state(tx, expected, {})[0]
        groups = load_in_groups(
            ledger, store_state, tx, following.behind(tx, marks.followed(store_state.marks), store_state.seq)
        )
        made = [metric_rows(each.action, store_state.contract_version) for group in groups for each in group]
        yield Overlay(tx, made) if made else tx
