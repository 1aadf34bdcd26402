"""Records runs in the ledger, and reports what it then says of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from functools import partial

from msgspec import Struct, field

from consumers.files.read import BATCH_EVENTS
from consumers.importers.concerns import KINDS, Concern, concerns_of
from consumers.importers.facts import ImportedAction, Options, actions_of, facts_of
from consumers.importers.runs import WorkflowRun
from ledger.application import RecoveryLedger
from ledger.intake import Counts, Delivery, Outcome
from ledger.rules.case import Case
from ledger.rules.events.values import to_json
from ledger.writing.batch import Batch
from ledger.writing.turns import Pace


class ImportSummary(Struct):
    counts: Counts = field(default_factory=Counts)
    actions: list[str] = []
    concerns: list[Concern] = []
    warnings: list[str] = []


class _BatchResult(Struct, frozen=True):
    """Added to the summary only after its transaction has ended, because the store may run the work again."""

    actions: list[str]
    outcomes: list[Outcome]
    concerns: list[Concern]
    with_other_options: int


_Facts = tuple[ImportedAction, list[Delivery]]


@dataclass
class Importer:
    ledger: RecoveryLedger
    options: Options
    _: KW_ONLY
    principal: str = ""
    dry_run: bool = False
    now: datetime | None = None

    def run(self, runs: list[WorkflowRun], progress: Callable[[int], None] = lambda _: None) -> ImportSummary:
        summary, with_other_options = ImportSummary(), 0
        pace = Pace(first=100)
        for result in (each for group in self._groups(runs, progress) for each in self._record(group, pace)):
            summary.counts.add(result.outcomes)
            summary.actions += result.actions
            summary.concerns += result.concerns
            with_other_options += result.with_other_options
        summary.concerns.sort(key=lambda concern: KINDS.index(concern.kind))
        summary.warnings = list(self._warnings(runs, with_other_options))
        return summary

    def _groups(self, runs: Iterable[WorkflowRun], progress: Callable[[int], None]) -> Iterator[list[_Facts]]:
        group, size = list[_Facts](), 0
        for run in runs:
            origin = run.file.encode(errors="backslashreplace").decode()  # A file's name need not be valid Unicode.
            for imported in actions_of(run):
                deliveries = [
                    Delivery(to_json(fact), origin, "import", self.principal, skip_if_stored=True)
                    for fact in facts_of(imported, self.options)
                ]
                group.append((imported, deliveries))
                size += len(deliveries)
                if size >= BATCH_EVENTS:
                    yield group
                    group, size = [], 0
            progress(1)
        if group:
            yield group

    def _record(self, group: list[_Facts], pace: Pace) -> Iterable[_BatchResult]:
        """No action is split between turns, so that each is assessed whole."""
        if self.dry_run:
            return [self.ledger.rehearse(partial(self._turn, group))]
        return self.ledger.write_in_turns(group, self._turn, pace)

    def _turn(self, group: Sequence[_Facts], batch: Batch) -> _BatchResult:
        outcomes = batch.receive([each for _, deliveries in group for each in deliveries])
        concerns, with_other_options = list[Concern](), 0
        for imported, _ in group:
            case = batch.action(imported.action).case
            if case.known.plan.prepared and not case.erased:
                standing = case.standing(batch.contract_version, self.now or batch.now)
                concerns += concerns_of(imported, standing, self.options)
                with_other_options += self._options_differ(imported, case)
        return _BatchResult([imported.action for imported, _ in group], outcomes, concerns, with_other_options)

    def _options_differ(self, imported: ImportedAction, case: Case) -> bool:
        """Whether an earlier import recorded one of its steps with another destination or effect."""
        options, steps = self.options, case.known.plan.steps
        return any(
            (steps[name].destination, steps[name].effect == "read") != (options.destination(step), options.reads(step))
            for name, step in imported.steps.items()
            if name in steps
        )

    def _warnings(self, runs: list[WorkflowRun], with_other_options: int) -> Iterator[str]:
        for pattern in self.options.unmatched(runs):
            yield f"No step matches {pattern!r}."
        options, contract = self.options, self.ledger.contract_version().contract
        for name in sorted({options.destination(s) for run in runs for s in run.steps if options.is_keyed(s)}):
            if not contract.destination(name).key_lifetime:
                yield f"A key counts for nothing at {name!r}: the contract gives that destination no key_lifetime."
        if with_other_options:
            yield (
                f"Actions imported before under other options: {with_other_options:,}. What is recorded stands; "
                "to apply these options to them, import into a new store."
            )
        for what, count in Counter(what for run in runs for what in sorted(run.unseen)).items():
            yield f"Runs with {what}: {count:,}."
