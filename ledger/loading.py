"""Loads many actions for bulk work. The cache is neither read nor filled."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ledger.aggregate import Action, weight_of
from ledger.mapper import fold
from ledger.rules.events.times import EPOCH
from ledger.store import records_table
from ledger.store.base import Stored, Transaction
from ledger.writing.batch import Change
from ledger.writing.memory import StoreState
from ledger.writing.reader import Reader

Progress = Callable[[int], None]

ACTIONS_AT_ONCE = 500
_BYTES_AT_ONCE = 32 * 1024 * 1024


def next_streams(tx: Transaction, after: str, most: int) -> list[str]:
    """The streams that follow by ID: as many as fit into memory, however long their cases are."""
    names, weight = list[str](), 0
    for each in records_table.stream_sizes(tx, after, most):
        weight += weight_of(each.count, each.size)
        if names and weight > _BYTES_AT_ONCE:
            break
        names.append(each.stream)
    return names


def folded(ledger: Reader, store_state: StoreState, stored: Sequence[Stored]) -> list[Change]:
    """`stored` has each stream from its first record."""
    actions = {name: Action.blank(name, EPOCH) for name in dict.fromkeys(row[0] for row in stored)}
    by_action = fold(actions, stored, partial(ledger.contract_in, store_state.memory))
    return [Change(actions[name], own) for name, own in by_action.items()]


def load_in_groups(
    ledger: Reader, store_state: StoreState, tx: Transaction, names: Sequence[str]
) -> Iterator[list[Change]]:
    for start in range(0, len(names), ACTIONS_AT_ONCE):
        yield folded(ledger, store_state, records_table.whole_streams(tx, names[start : start + ACTIONS_AT_ONCE]))


def every_action(ledger: Reader, store_state: StoreState, tx: Transaction) -> Iterator[list[Change]]:
    after = ""
    while names := next_streams(tx, after, ACTIONS_AT_ONCE):
        yield from load_in_groups(ledger, store_state, tx, names)
        after = names[-1]
