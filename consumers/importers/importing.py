"""Records runs in the ledger, and reports what it then says of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from msgspec import Struct, field

from consumers.files.read import BATCH_EVENTS
from consumers.importers.concerns import KINDS, Concern, concerns_of
from consumers.importers.facts import Imported, Options, actions_of, facts_of
from consumers.importers.runs import WorkflowRun
from ledger import intake
from ledger.application import RecoveryLedger
from ledger.batch import Batch
from ledger.intake import Counts, Delivery, Outcome
from ledger.rules.case import Case
from ledger.rules.events.values import to_json


class Summary(Struct):
    counts: Counts = field(default_factory=Counts)
    actions: list[str] = []
    concerns: list[Concern] = []
    warnings: list[str] = []


class _Found(Struct, frozen=True):
    """What one transaction found. It counts only once that has ended, because its work may be run again."""

    outcomes: list[Outcome]
    concerns: list[Concern]
    held_otherwise: int


class _RollBack(Exception):
    """Ends a dry run's transaction."""

    def __init__(self, found: _Found) -> None:
        self.found = found


class Importer:
    def __init__(
        self,
        ledger: RecoveryLedger,
        options: Options,
        *,
        principal: str = "",
        dry_run: bool = False,
        now: datetime | None = None,
    ) -> None:
        self._ledger, self._options, self._principal = ledger, options, principal
        self._dry_run, self._now = dry_run, now
        self._summary = Summary()
        self._held_otherwise = 0

    def run(self, runs: list[WorkflowRun], progress: Callable[[int], None] = lambda _: None) -> Summary:
        for actions, deliveries in self._batches(runs, progress):
            self._record(actions, deliveries)
        self._summary.concerns.sort(key=lambda concern: KINDS.index(concern.kind))
        self._summary.warnings = list(self._warnings(runs))
        return self._summary

    def _batches(
        self, runs: Iterable[WorkflowRun], progress: Callable[[int], None]
    ) -> Iterator[tuple[list[Imported], list[Delivery]]]:
        """No action is split, so that a dry run sees each one whole before it rolls back."""
        actions: list[Imported] = []
        deliveries: list[Delivery] = []
        for run in runs:
            for imported in actions_of(run):
                actions.append(imported)
                deliveries += (
                    Delivery(to_json(fact), _origin(run), "import", self._principal, skip_if_held=True)
                    for fact in facts_of(imported, self._options)
                )
                if len(deliveries) >= BATCH_EVENTS:
                    yield actions, deliveries
                    actions, deliveries = [], []
            progress(1)
        if actions:
            yield actions, deliveries

    def _record(self, actions: list[Imported], deliveries: list[Delivery]) -> None:
        contents = list(map(intake.read, deliveries))

        def work(batch: Batch) -> _Found:
            outcomes, concerns, held_otherwise = batch.receive(deliveries, contents), [], 0
            for imported in actions:
                case = batch.action(imported.action).case
                if case.known.plan.prepared and not case.erased:
                    standing = case.standing(batch.contract_version, self._now or batch.now)
                    concerns += concerns_of(imported, standing, self._options)
                    held_otherwise += self._is_held_otherwise(imported, case)
            if self._dry_run:
                raise _RollBack(_Found(outcomes, concerns, held_otherwise))
            return _Found(outcomes, concerns, held_otherwise)

        try:
            found = self._ledger.write(work)
        except _RollBack as rehearsed:
            found = rehearsed.found
        self._summary.counts.add(found.outcomes)
        self._summary.actions += (imported.action for imported in actions)
        self._summary.concerns += found.concerns
        self._held_otherwise += found.held_otherwise

    def _is_held_otherwise(self, imported: Imported, case: Case) -> bool:
        options, held = self._options, case.known.plan.steps
        return any(
            (held[name].destination, held[name].effect == "read") != (options.destination(step), options.reads(step))
            for name, step in imported.steps.items()
            if name in held
        )

    def _warnings(self, runs: list[WorkflowRun]) -> Iterator[str]:
        for pattern in self._options.unmatched(runs):
            yield f"No step matches {pattern!r}."
        options, contract = self._options, self._ledger.contract_version().contract
        for name in sorted({options.destination(s) for run in runs for s in run.steps if options.is_keyed(s)}):
            if not contract.destination(name).key_lifetime:
                yield f"A key counts for nothing at {name!r}: the contract gives that destination no key_lifetime."
        if self._held_otherwise:
            yield (
                f"Actions imported before under other options: {self._held_otherwise:,}. What is recorded stands; "
                "to apply these options to them, import into a new store."
            )
        for what, count in Counter(what for run in runs for what in sorted(run.unseen)).items():
            yield f"Runs with {what}: {count:,}."


def _origin(run: WorkflowRun) -> str:
    return run.file.encode(errors="backslashreplace").decode()
