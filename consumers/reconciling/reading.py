"""What a survey reads from the store. Each reading is short, so that it holds nothing up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from ledger.application import RecoveryLedger
from ledger.callbacks import stored_callback
from ledger.loading import ACTIONS_AT_ONCE, folded, load_in_groups
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Callback
from ledger.rules.state.step import Step
from ledger.rules.statements.matching import Place
from ledger.rules.statements.rows import Row, StatementError
from ledger.store import callbacks_table, records_table
from projections.queries import steps
from projections.tables.reading import reading_tables

_SAMPLE = 100


class Subject(NamedTuple):
    """A step in its case, at one instant."""

    place: Place
    case: Case
    version: ContractVersion
    now: datetime

    @property
    def step(self) -> Step | None:
        return self.case.known.plan.steps.get(self.place.step or "")

    @property
    def view(self) -> View:
        return View(self.case.known, self.version.contract, max(self.now, self.case.latest))


def subjects(ledger: RecoveryLedger, places: Iterable[Place]) -> Iterator[Subject]:
    by_action = defaultdict(list)
    for place in places:
        by_action[place.action].append(place)
    names = sorted(by_action)
    for start in range(0, len(names), ACTIONS_AT_ONCE):
        with ledger.reading() as (tx, store_state):
            stored = records_table.whole_streams(tx, names[start : start + ACTIONS_AT_ONCE])
        now = ledger.clock()
        for change in folded(ledger, store_state, stored):
            for place in by_action[change.action.id]:
                yield Subject(place, change.action.case, store_state.contract_version, now)


def undelivered_callbacks(ledger: RecoveryLedger) -> Iterator[tuple[datetime, Callback]]:
    """Of every destination, each with the time at which it was received."""
    with ledger.store.reading() as tx:
        streams = callbacks_table.undelivered(tx)
    for start in range(0, len(streams), ACTIONS_AT_ONCE):
        with ledger.reading() as (tx, store_state):
            groups = load_in_groups(ledger, store_state, tx, streams[start : start + ACTIONS_AT_ONCE])
            stored = [stored_callback(each.action) for group in groups for each in group]
        yield from ((each.record.header.received, each.data) for each in stored if each)


def require_known(ledger: RecoveryLedger, destination: str) -> None:
    named = ledger.contract_version().contract.destinations
    if destination not in named:
        with reading_tables(ledger) as tx:
            if not steps.has_destination(tx, destination):
                known = ", ".join(sorted({*steps.destinations(tx), *named})[:20]) or "none"
                raise StatementError(f"no step goes to {destination!r}; the destinations are: {known}")


def refuse_if_anothers(ledger: RecoveryLedger, destination: str, rows: Sequence[Row]) -> None:
    """For a statement in which nothing matches."""
    keys = list(islice((row.key for row in rows if row.key), _SAMPLE))
    with reading_tables(ledger) as tx:
        for other in islice(steps.destinations(tx), _SAMPLE):
            if other != destination and 2 * len(list(steps.steps_named(tx, other, keys, ()))) > len(keys):
                raise StatementError(f"its keys are those of steps that go to {other!r}, and none to {destination!r}")
