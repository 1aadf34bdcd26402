"""Erases a closed action's bodies, and records that it did."""

from collections.abc import Iterator

from msgspec import Struct

from ledger import records
from ledger.application import RecoveryLedger
from ledger.batch import Batch
from ledger.errors import LedgerError, StoreError, UnknownActionError
from ledger.intake import Delivery
from ledger.records import DEAD_LETTERS
from ledger.rules.entry import Ruling
from ledger.rules.erasure import judge_erasure
from ledger.rules.events.decode import action_id
from ledger.rules.events.values import to_json
from ledger.store import records_table
from ledger.store.base import Transaction


class Erasure(Struct, frozen=True):
    action: str
    state: str
    reason: str
    records: int
    """How many lost their bodies, dead letters included. It is 0 if the action had been erased before."""


def erase(ledger: RecoveryLedger, action: str, *, actor: str, why: str, principal: str = "") -> Erasure:
    """The bytes may lie in the database's files until `scrub` has run."""

    def work(batch: Batch) -> Erasure:
        if not action_id(action) or not (aggregate := batch.action(action)).version:
            raise UnknownActionError(action, ledger.store.name)
        if before := aggregate.case.erased:
            return Erasure(action, before.data.state, before.data.reason, 0)
        data = judge_erasure(aggregate.case, batch.contract_version, batch.now, actor, why)
        if isinstance(data, Ruling):
            raise LedgerError(f"{action!r} was not erased: {data.why}")
        streams = [action, *_letters_that_name(batch.tx, action)]
        ledger.projector.forget(batch.tx, streams)
        batch.load(streams)
        delivery = Delivery(to_json(data), "erase", "cli", principal)
        return Erasure(action, data.state, data.reason, sum(batch.erase(each, data, delivery) for each in streams))

    return ledger.write(work)


def _letters_that_name(tx: Transaction, action: str) -> Iterator[str]:
    """A dead letter with another system's event type is kept in a stream of its own, even if it names an action."""
    for record in records_table.first_records(tx, DEAD_LETTERS):
        with records.reading_body(record.header):
            subject = record.body and records.read_dead_letter(record.body)[0].subject
        if subject == action:
            yield record.header.action


def scrub(ledger: RecoveryLedger) -> None:
    """Rewrites the database's files, in which deleted rows would otherwise linger."""
    try:
        ledger.store.scrub()
    except StoreError as error:
        raise LedgerError(
            f"the records are erased, but their bytes may remain in the database's files: {error}. "
            "Run the same command again to finish"
        ) from error
