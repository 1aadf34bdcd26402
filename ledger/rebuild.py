"""What the ledger asks of its read models, and how they are made again from the records alone."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from ledger.aggregate import Action, RecordMapper, weight_of
from ledger.batch import Change
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import EPOCH
from ledger.store import records_table
from ledger.store.base import Transaction

Progress = Callable[[int], None]

_ACTIONS_AT_ONCE = 500
_BYTES_AT_ONCE = 32 * 1024 * 1024


class Projector(Protocol):
    """Keeps the read models. Every call joins the transaction that stores the records."""

    version: str

    def reset(self, tx: Transaction) -> None: ...

    def write(self, tx: Transaction, changes: Sequence[Change], version: ContractVersion) -> None: ...

    def open_actions(self, tx: Transaction) -> list[str]: ...

    def forget(self, tx: Transaction, streams: Sequence[str]) -> None: ...


def every_action(tx: Transaction, mapper: RecordMapper) -> Iterator[list[Change]]:
    """Every stream with all its records, in groups that fit into memory however long the cases are."""
    after = ""
    while page := records_table.stream_sizes(tx, after, _ACTIONS_AT_ONCE):
        group, weight = list[str](), 0
        for each in page:
            if group and weight + weight_of(each.count, each.size) > _BYTES_AT_ONCE:
                yield from load_uncached(tx, mapper, group)
                group, weight = [], 0
            group.append(each.stream)
            weight += weight_of(each.count, each.size)
        yield from load_uncached(tx, mapper, group)
        after = group[-1]


def load_uncached(tx: Transaction, mapper: RecordMapper, names: Sequence[str]) -> Iterator[list[Change]]:
    """Folds these actions from their first record, a few at a time. The cache is neither read nor filled."""
    for start in range(0, len(names), _ACTIONS_AT_ONCE):
        actions = {name: Action.blank(name, EPOCH) for name in names[start : start + _ACTIONS_AT_ONCE]}
        changes = {name: Change(action, []) for name, action in actions.items()}
        for record in mapper.fold(actions, tx.events_after(dict.fromkeys(actions, 0))):
            changes[record.header.action].records.append(record)
        yield list(changes.values())
