"""Puts a contract in force, and works out what it does to the open actions. Neither keeps other writers waiting."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Protocol

from ledger import records
from ledger.intake import Delivery
from ledger.loading import ACTIONS_AT_ONCE, folded
from ledger.records import CONTRACT, Record
from ledger.rules.contract.model import Contract, ContractVersion
from ledger.rules.contract_impact import Impact
from ledger.store import claims_tables, records_table
from ledger.store.base import Transaction
from ledger.writing.batch import Batch
from ledger.writing.writer import Writer

CONTRACT_APPLIED = "$contract.applied"
_BRIEF_SECONDS, _MOST_PASSES = 0.05, 10


class OpenActions(Protocol):
    def open_actions(self, tx: Transaction) -> list[str]:
        """At least all that are open, even if the tables are not full."""

    def note_new_contract(self, tx: Transaction, *, closed_too: bool) -> None:
        """Marks the actions' rows as out of date, in the transaction that stores the contract."""


class Survey:
    """What a contract would do to each open action, if it followed the one that is in force when this is made."""

    def __init__(self, ledger: Writer, tables: OpenActions, contract: Contract) -> None:
        self._ledger, self._contract = ledger, contract
        self._impacts: dict[str, Impact] = {}
        with ledger.reading() as (tx, self.store_state):
            self._unassessed, self._seq = set(tables.open_actions(tx)), self.store_state.seq

    @property
    def changes_nothing(self) -> bool:
        current = self.store_state.contract_version
        return bool(current.number) and current.contract == self._contract

    def catch_up(self) -> None:
        """Assesses until little is left for the next call. More is recorded during each pass, which may be long."""
        for _ in range(_MOST_PASSES):
            began = time.monotonic()
            self.assess(self._ledger.clock())
            if time.monotonic() - began < _BRIEF_SECONDS:
                return

    def assess(self, now: datetime, up_to: int | None = None) -> Impact:
        """For the cases as they are, or as they were at `up_to`, a `seq`. A second call looks only at what is new."""
        with self._ledger.store.reading() as tx:
            last = tx.last_seq() if up_to is None else up_to
            names = sorted(self._unassessed | records_table.streams_between(tx, self._seq, last))
        old = self.store_state.contract_version
        new = ContractVersion(number=old.number + 1, applied=now, contract=self._contract, previous=old)
        for start in range(0, len(names), ACTIONS_AT_ONCE):
            with self._ledger.store.reading() as tx:
                stored = records_table.whole_streams(tx, names[start : start + ACTIONS_AT_ONCE])
            stored = [row for row in stored if records.unpack(row[2]).header.seq <= last]
            for change in folded(self._ledger, self.store_state, stored):
                case, impact = change.action.case, Impact()
                if case.entries and not case.outlook(old)[0].verdict.closed:
                    impact.add(case, old, new, now)
                self._impacts.pop(case.action, None)
                if impact.verdicts or impact.ready:
                    self._impacts[case.action] = impact
        self._unassessed, self._seq = set(), last
        each = [self._impacts[name] for name in sorted(self._impacts)]
        return Impact([one for own in each for one in own.verdicts], [one for own in each for one in own.ready])


def apply(
    ledger: Writer, tables: OpenActions, contract: Contract, delivery: Delivery, review: Callable[[Impact], None] | None
) -> Callable[[], Impact] | None:
    """Returns None if that contract is in force already, and otherwise a function that works out what it did.

    Unless there is a `review`, nothing is assessed first. A pause must not wait for that.
    """

    def record(survey: Survey, batch: Batch) -> Record | None:
        if not batch.store_state.continues(survey.store_state):  # Another contract came first.
            return None
        if review:  # Under the lock, so that nothing can be recorded between the review and the contract.
            review(survey.assess(batch.now))
        tables.note_new_contract(
            batch.tx, closed_too=contract.makes_more_references_unique(batch.contract_version.contract)
        )
        return batch.action(CONTRACT).record_own(CONTRACT_APPLIED, delivery, batch.basis, batch.now)

    while not (survey := Survey(ledger, tables, contract)).changes_nothing:
        if review:
            survey.catch_up()
        if stored := ledger.write_locked(partial(record, survey)):
            return partial(survey.assess, stored.header.time, stored.header.seq - 1)
    return None


def free_resources(ledger: Writer) -> None:
    """A contract can close an action with no record, and so with nothing to tell those who wait for its resource."""
    with ledger.store.reading() as tx:
        resources = claims_tables.awaited_resources(tx)
    for resource in resources:
        ledger.write_locked(lambda batch: batch.claiming.settle(resource))  # noqa: B023
