"""Streams of records to check or to export: from a store, and from an export."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain

from ledger import records
from ledger.aggregate import topic_of
from ledger.audit.chain import Chains
from ledger.audit.lines import Export
from ledger.errors import DamageError, LedgerError, UnknownActionError
from ledger.records import CONTRACT, HOLD, Record
from ledger.rules.events.decode import action_id
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.store.base import Transaction
from ledger.store.records_table import RecordRow, rows_to_audit, seqs_of


def stored_records(tx: Transaction) -> Iterator[Record]:
    """In the order of `seq`. They come from one snapshot, so an action that is being erased is whole or all erased."""
    return map(_record, rows_to_audit(tx))


def records_of(tx: Transaction, actions: Sequence[str], store: str) -> Iterator[Record]:
    """The records of these actions, in the order of `seq`."""
    seqs: list[int] = []
    for action in dict.fromkeys(actions):
        if not (action in (CONTRACT, HOLD) or action_id(action)) or not (found := seqs_of(tx, action)):
            raise UnknownActionError(action, store)
        seqs += found
    return (_record(row) for seq in sorted(seqs) for row in rows_to_audit(tx, seq))


def records_of_period(tx: Transaction, start: datetime | None, end: datetime | None, store: str) -> Iterator[Record]:
    """Every chain that has a record dated in the period, and the contracts, in the order of `seq`.

    A chain is given whole, since a part of one neither verifies nor says how its case ended.
    """
    start, end = start or LONG_AGO, end or NEVER
    chosen = {each.header.action for each in stored_records(tx) if start <= each.header.time < end}
    if not chosen:
        raise LedgerError(f"no record in {store} is dated in that period; a date means its midnight in UTC")
    chosen.add(CONTRACT)
    return (_record(row) for row in rows_to_audit(tx) if row.stream in chosen)


def _record(row: RecordRow) -> Record:
    """The ledger finds a record by its row's columns, which no hash covers, so they must say what its header says."""
    try:
        record = records.unpack(row.packed)
    except (ValueError, TypeError, RecursionError) as error:
        raise DamageError(f"it cannot be read ({error})", action=row.stream, n=row.n, seq=row.seq) from None
    header = record.header
    if (row.seq, row.stream, row.n, row.topic) != (header.seq, header.action, header.n, topic_of(header)):
        problem = (
            f"it was moved or relabelled: its row says record {row.n} of {row.stream!r}, seq {row.seq}, {row.topic!r}"
        )
        raise records.damage(header, problem)
    return record


def checked_export(export: Export, chains: Chains) -> Iterator[Record]:
    rest = iter(export)
    if (first := next(rest, None)) is None:
        raise LedgerError(f"{export.name} holds no records")
    return chains.checked(chain([first], rest), extract=bool(export.extract), where=lambda: export.where)
