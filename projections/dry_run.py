"""A dry run of recording: the real write path on a stand-in for the store, and an account of what came of it."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from itertools import takewhile

from msgspec import Struct

from ledger import records
from ledger.application import RecoveryLedger
from ledger.errors import MissingStoreError
from ledger.intake import Delivery, Outcome
from ledger.loading import ACTIONS_AT_ONCE, Progress, folded, next_streams
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import DEAD_LETTER
from ledger.store import open_store, records_table
from ledger.store.base import Stored
from ledger.store.sqlite.store import scratch_as
from ledger.store.sqlite.trial import TrialStore, TrialTransaction
from ledger.writing.batch import Batch
from ledger.writing.memory import StoreState
from ledger.writing.writer import Writer
from projections.case.packet import packet
from projections.tables import marks
from projections.tables.ddl import CURRENT, whose
from projections.tables.replacing import create_tables
from projections.tables.write import Tables

EXAMPLES = 3
MOST_CAUSES = 20


class Example(Struct, frozen=True):
    action: str | None
    why: str
    origin: str | None = None
    """For an event: its file and line."""


class Cause(Struct):
    cause: str
    """A refusal's name, or what is wrong with a dead letter."""
    count: int = 0
    examples: list[Example] = []


class Ending(Struct):
    """The actions that would get a record, and then have this state and reason."""

    state: str
    reason: str
    closed: bool
    count: int = 0
    changed: int = 0
    """How many of them are new, or would have another state or reason without these records."""
    examples: list[Example] = []
    """Of those that change."""


class _WithoutMetrics(Tables):
    def follow(self, ledger: Writer, batch: Batch) -> None:
        """No judgement rests on the metrics."""

    def refresh(self, ledger: Writer, progress: Progress = lambda _: None, *, if_free: bool = False) -> None:
        """A dry run fills no tables."""


class DryRun:
    """Record to `ledger` as to any other, and give each batch's answers to `note`."""

    def __init__(self, ledger: RecoveryLedger, *, has_store: bool) -> None:
        self.ledger, self.has_store = ledger, has_store
        self.refusals: dict[str, Cause] = {}
        self.dead_letters: dict[str, Cause] = {}
        """Only the first `MOST_CAUSES`, since a cause may quote its event."""
        self._last_stored = ledger.load(())[0].seq

    def note(self, deliveries: Sequence[Delivery], outcomes: Sequence[Outcome]) -> None:
        for delivery, outcome in zip(deliveries, outcomes, strict=True):
            if outcome.refused:
                _count(self.refusals, outcome.ruling, delivery, outcome)
            elif outcome.ruling == DEAD_LETTER and (
                outcome.why in self.dead_letters or len(self.dead_letters) < MOST_CAUSES
            ):
                _count(self.dead_letters, outcome.why, delivery, outcome)

    def endings(self) -> list[Ending]:
        """As of now. Those that stay open come first, and then the most frequent."""
        endings, now = dict[tuple[str, str], Ending](), self.ledger.clock()
        for before, after, version in self._written_cases():
            verdict = after.standing(version, now).span.verdict
            key = verdict.state, verdict.reason
            ending = endings.setdefault(key, Ending(*key, verdict.closed))
            ending.count += 1
            if before is None or _state_and_reason(before, version, now) != key:
                ending.changed += 1
                if len(ending.examples) < EXAMPLES:
                    ending.examples.append(Example(after.action, packet(after, version, now).why))
        return sorted(endings.values(), key=lambda each: (each.closed, -each.count, each.state, each.reason))

    def _written_cases(self) -> Iterator[tuple[Case | None, Case, ContractVersion]]:
        """Each case that got a record, without the new records and with them. The ledger's own records count too."""
        with self.ledger.reading() as (tx, store_state):
            after = ""
            while names := next_streams(tx, after, ACTIONS_AT_ONCE):
                stored, after = records_table.whole_streams(tx, names), names[-1]
                for change in folded(self.ledger, store_state, stored):
                    if (case := change.action.case).entries and change.records[-1].header.seq > self._last_stored:
                        yield self._before(store_state, change.records), case, store_state.contract_version

    def _before(self, store_state: StoreState, chain: Sequence[records.Record]) -> Case | None:
        old = takewhile(lambda each: each.header.seq <= self._last_stored, chain)
        stored: list[Stored] = [(each.header.action, each.header.n, records.pack(each)) for each in old]
        return folded(self.ledger, store_state, stored)[0].action.case if stored else None


@contextmanager
def dry_run(location: str) -> Iterator[DryRun]:
    """It reads one snapshot of the store. Where there is none, it stands in for the empty one that would be made."""
    with ExitStack() as stack:
        tx, tables = stack.enter_context(scratch_as(TrialTransaction)), _WithoutMetrics()
        name, source = "a new store", None
        create_tables(tx)
        with suppress(MissingStoreError):
            store = stack.enter_context(closing(open_store(location)))
            name, source = store.name, stack.enter_context(store.reading())
        if source:
            are_ready = marks.are_full(source.marks(), tables.version)
            tx.stand_in_for(store, source, {table: whose(table) for table in CURRENT}, are_ready=are_ready)
        if not _is_newer(tx.marks().get(marks.VERSION, ""), tables.version):  # Otherwise it is refused, as in earnest.
            tx.mark(marks.VERSION, tables.version)
        yield DryRun(RecoveryLedger(TrialStore(name, tx), tables), has_store=source is not None)


def _is_newer(theirs: str, ours: str) -> bool:
    return theirs.isdecimal() and int(theirs) > int(ours)


def _count(causes: dict[str, Cause], name: str, delivery: Delivery, outcome: Outcome) -> None:
    cause = causes.setdefault(name, Cause(name))
    cause.count += 1
    if len(cause.examples) < EXAMPLES:
        cause.examples.append(Example(outcome.action, outcome.why, delivery.origin))


def _state_and_reason(case: Case, version: ContractVersion, now: datetime) -> tuple[str, str]:
    verdict = case.standing(version, now).span.verdict
    return verdict.state, verdict.reason
