"""Streams of records to check or to export: from a store, and from an export."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ledger import records
from ledger.aggregate import topic_of
from ledger.audit.chain import Chains
from ledger.audit.lines import Export
from ledger.errors import DamageError, LedgerError, UnknownActionError
from ledger.records import CONTRACT, HOLD, Record
from ledger.rules.events.decode import action_id
from ledger.store.base import Row, Transaction


def _rows(tx: Transaction) -> str:
    # SQLite's own functions turn an edited blob into text, which could not even be fetched.
    state = "CAST(state AS BLOB)" if tx.dialect == "sqlite" else "state"
    return f"SELECT notification_id, originator_id, originator_version, topic, {state} FROM stored_events"


def stored_records(tx: Transaction) -> Iterator[Record]:
    """In the order of `seq`. One transaction is one view, so an erasure meanwhile cannot show by halves."""
    return map(_record, tx.stream(f"{_rows(tx)} ORDER BY notification_id"))


def records_of(tx: Transaction, actions: Sequence[str], store: str) -> Iterator[Record]:
    """Those of these actions, in the order of `seq`."""
    places: list[int] = []
    for action in dict.fromkeys(actions):
        statement = "SELECT notification_id FROM stored_events WHERE originator_id = ?"
        if not (action in (CONTRACT, HOLD) or action_id(action)) or not (rows := tx.rows(statement, [action])):
            raise UnknownActionError(action, store)
        places += (seq for (seq,) in rows)
    return (_record(tx.rows(f"{_rows(tx)} WHERE notification_id = ?", [seq])[0]) for seq in sorted(places))


def _record(row: Row) -> Record:
    """The ledger finds a record by its row's columns, which no hash covers, so they must say what its header says."""
    seq, action, n, topic, state = row
    try:
        record = records.unpack(state)
    except (ValueError, TypeError, RecursionError) as error:
        raise DamageError(f"it cannot be read ({error})", action=action, n=n, seq=seq) from None
    header = record.header
    if (seq, action, n, topic) != (header.seq, header.action, header.n, topic_of(header)):
        problem = f"it was moved or relabelled: its row says record {n} of {action!r}, seq {seq}, {topic!r}"
        raise DamageError(problem, action=header.action, n=header.n, seq=header.seq)
    return record


def checked_export(export: Export, chains: Chains) -> Iterator[Record]:
    rest = iter(export)
    if (first := next(rest, None)) is None:
        raise LedgerError(f"{export.name} holds no records")
    return chains.checked(chain([first], rest), extract=bool(export.extract), where=lambda: export.where)
