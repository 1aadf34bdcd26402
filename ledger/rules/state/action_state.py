"""All that is known of an action: the fold of its records."""

from bisect import insort
from datetime import datetime
from hashlib import sha256
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.entry import NOT_REFUSALS, Entry
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO, in_utc
from ledger.rules.events.types import Decision, Prepared
from ledger.rules.events.values import Fields, to_json
from ledger.rules.reasons import INFORMATION_REQUESTED, RUNNER_GAVE_UP
from ledger.rules.state.intents import Given, Intents, compared_in
from ledger.rules.state.looks import fold_look
from ledger.rules.state.plan import Plan
from ledger.rules.state.step import Step
from ledger.rules.state.verdict_cache import VerdictCache

_UNPREPARED = Prepared()
_NO_CONTROLS = events.ActionControls()
# These events can change the verdict of every step, and not only of one that they name.
_ABOUT_THE_ACTION = frozenset(
    {Prepared, events.Sealed, events.SourceChanged, events.Raised, events.Provided, events.Usage, events.Unreadable}
    | {events.ResourceHolder, events.OverLimit}
)

# An exception's code, category and needs. Exceptions that share all three are kept in one list.
ExceptionKind = tuple[str, str, tuple[str, ...]]


class ActionState(Struct, eq=False, gc=False):
    """Facts may arrive in any order, since they are sorted by date. A decision covers the records numbered below it."""

    action: str
    plan: Plan
    cache: VerdictCache
    prepared: Prepared = _UNPREPARED  # The data of the plan's own `prepared`, or the defaults until that comes.
    records: int = 0
    model_calls: int = 0
    dead_letter_n: int = 0
    dead_letter_error: str = ""
    changed_sources: dict[str, Entry[events.SourceChanged]] = {}
    exceptions: dict[ExceptionKind, list[Entry[Any]]] = {}  # Those not resolved, earliest first.
    provided: dict[str, datetime] = {}  # When each field was last provided.
    given_payloads: dict[str, list[Entry[events.Rerun | events.StepSpec]]] = {}  # By step.
    submitted: bool = False
    failed_runs: tuple[Entry[events.RunFailed | events.RunStarted], ...] = ()
    """The runs that have failed or may have, and that no decision has dealt with, earliest first."""
    # From `controls`, and from what the ledger has recorded about other actions.
    intents: dict[str, Intents] = {}  # By step.
    not_before: datetime = LONG_AGO
    resource: str | None = None
    resource_holder: str | None = None  # As far as this action has been told. It may be the action itself.
    waiting_since: datetime | None = None
    over_limit: Entry[events.OverLimit] | None = None
    shared_references: tuple[Entry[events.SharedReference], ...] = ()
    restored_after: int = 0  # Answers to `ask_first` up to this record no longer count.
    # From decisions.
    accepted: dict[tuple[str, str | None], int] = {}
    """For a reason and a step, or None for every step: the record that last accepted it."""
    approval: Entry[Decision] | None = None  # The latest.
    stopped: str | None = None  # The choice that stopped it.
    changed_by: str | None = None  # Who made the latest amendment or compensation.
    cause: str | None = None
    held: bool = False
    has_corrections: bool = False  # A struck or reversed reference counts only if it comes again after the decision.
    deadline_lifted: bool = False
    deadline_stays_on: tuple[str, ...] = ()
    _digest: str | None = None

    @classmethod
    def empty(cls, action: str) -> Self:
        return cls(action, Plan(action), VerdictCache({}))

    @property
    def imported(self) -> bool:
        """It was read from another engine's history, and that engine alone runs it."""
        return self.plan.prepared is not None and self.plan.prepared.source.startswith("import:")

    def is_full(self) -> bool:
        return (
            self.records > events.MAX_RECORDS
            or len(self.plan.steps) - len(self.plan.compensations) > events.MAX_STEPS
            or len(self.exceptions) > events.MAX_OPEN_EXCEPTIONS
        )

    def sources(self) -> dict[str, str]:
        planned, prepared = self.prepared.sources, self.plan.prepared
        return planned | {
            name: change.data.sources[name]
            for name, change in self.changed_sources.items()
            if name not in planned or prepared is None or prepared.time <= change.time
        }

    def sources_digest(self) -> str:
        if self._digest is None:
            self._digest = sha256(to_json(sorted(self.sources().items()))).hexdigest()
        return self._digest

    def inputs_changed(self) -> bool:
        if self.approval is None:
            return bool(self.changed_sources) and self.sources() != self.prepared.sources
        return self.sources_digest() != (self.approval.covers.sources or self.approval.sources)

    def provided_since(self, needs: tuple[str, ...]) -> datetime:
        """The latest time since which every field in `needs` has been provided."""
        return min(self.provided.get(name, LONG_AGO) for name in needs)

    def notes_on_references(self, step: Step) -> list[Entry[events.SharedReference]]:
        """Those since the step's references were last struck out."""
        voided_n, struck = (step.evidence.voided_n, step.evidence.struck) if step.evidence else (0, {})
        notes = (each for each in self.shared_references if each.data.step == step.name)
        return [each for each in notes if each.n > max(voided_n, struck.get(each.data.reference, 0))]

    def references_shared_by(self, step: Step) -> list[Entry[events.SharedReference]]:
        return [each for each in self.notes_on_references(step) if each.data.reference in step.references]

    def bar_to_undoing(self, step: Step) -> events.SharedReference | None:
        """The shared reference, if any, because of which a compensation could undo one effect twice."""
        return next((each.data for each in self.references_shared_by(step) if each.data.bars_undoing), None)

    def invalidate_all(self) -> None:
        if self.cache.contract is not None:
            self.cache = VerdictCache(dict(self.plan.steps), self.cache.contract, self.cache.assessments + 1)

    def invalidate_step(self, name: str) -> Step:
        step = self.cache.stale[name] = self.plan.steps.get(name) or self.plan.step(name)
        undone = step.undoes or step
        if undone.compensations:
            self.cache.stale |= {each.name: each for each in (undone, *undone.compensations)}
        return step

    def add(self, entry: Entry[Any]) -> None:
        self.records += 1
        if entry.ruling in NOT_REFUSALS:
            self._fold(entry)
        if self.cache.contract is not None and (
            type(entry.data) in _ABOUT_THE_ACTION or self.failed_runs or self.is_full()
        ):
            self.cache.invalidate_action_and_readiness()

    def _fold(self, entry: Entry[Any]) -> None:
        data = entry.data
        match type(data):  # Class patterns would each call `isinstance`, which is slow on a Struct.
            case events.Requested:
                step = self.invalidate_step(data.step)
                step.evidence_to_change().add_permit(entry, step.key, step.payload)
                if self.resource and not step.undoes:
                    self.resource_holder, self.waiting_since = self.action, None
            case events.Succeeded | events.Heartbeat | events.Failed | events.Started:
                self.invalidate_step(data.step).evidence_to_change().add_attempt_fact(entry)
            case events.Prepared:
                self.prepare(entry)
            case events.StepSpec:
                self._add_step(entry)
            case events.Sealed:
                self.plan.seal(entry.time, entry.n)
            case events.Readback:
                self.invalidate_step(data.step).evidence_to_change().add_readback(entry, data)
            case events.Decision:
                self._decide(entry)
            case events.Rerun:
                self.given_payloads.setdefault(data.step, []).append(entry)
                self._compare(data.step, entry)
            case events.SourceChanged:
                self._digest = None
                for name in data.sources:
                    self.changed_sources[name] = max(self.changed_sources.get(name, entry), entry)
            case events.Raised:
                insort(self.exceptions.setdefault((data.code, data.category, data.needs), []), entry)
            case events.Provided:
                given = (name for name, value in data.fields.items() if value is not None)
                self.provided |= {name: max(self.provided.get(name, LONG_AGO), entry.time) for name in given}
            case events.Usage:
                self.model_calls += data.model_calls
            case events.Submitted:
                self.submitted = True
            case events.RunFailed | events.RunStarted:
                self.failed_runs = tuple(sorted((*self.failed_runs, entry)))
            case events.Unreadable:
                self.dead_letter_n, self.dead_letter_error = entry.n, data.error
            case events.ResourceHolder:
                self.resource_holder = data.holder
                self.waiting_since = self.waiting_since or (entry.time if data.holder else None)
            case events.OverLimit:
                self.over_limit = entry
            case events.SharedReference:
                self._share(entry)
            case events.Restored:
                self.restored_after = max(self.restored_after, data.after)
                self.invalidate_all()
            case events.Note | events.Review:
                pass
            case _:
                raise NotImplementedError(f"nothing folds the event {data.TYPE}")

    def _share(self, entry: Entry[events.SharedReference]) -> None:
        data, step = entry.data, self.invalidate_step(entry.data.step)
        if data.struck:
            ended = replace(data, struck=False)
            self.shared_references = tuple(each for each in self.shared_references if each.data != ended)
        else:
            self.shared_references += (entry,)
            for compensation in step.compensations:
                compensation.given_up = compensation.given_up or data.bars_undoing
        self.cache.invalidate_action_and_readiness()

    def prepare(self, entry: Entry[Prepared]) -> None:
        earlier = {name: step.spec for name, step in self.plan.steps.items()} if self.plan.steps else {}
        if self.plan.prepare(entry):
            self.prepared, self._digest = entry.data, None
            controls = entry.data.controls or _NO_CONTROLS
            if controls.resource != self.resource:
                self.resource, self.resource_holder, self.waiting_since = controls.resource, None, None
            self.not_before = in_utc(controls.not_before) if controls.not_before else LONG_AGO
            self.invalidate_all()
        for spec in entry.data.plan if earlier else ():
            self._compare_definitions(entry, earlier.get(spec.name), spec)

    def _compare_definitions(self, entry: Entry[Any], old: events.StepSpec | None, new: events.StepSpec) -> None:
        """Of two definitions of a step, the one that lost is another payload."""
        if old is not None:
            self._compare(new.name, replace(entry, data=old if self.plan.step(new.name).spec is new else new))

    def _compare(self, name: str, given: Given) -> None:
        step = self.plan.steps.get(name) or Step(name)
        if step.spec is None or compared_in(step, given):
            self.intents.setdefault(name, Intents()).add(step, given)
            self.cache.action_is_stale = True

    def _add_step(self, entry: Entry[events.StepSpec]) -> None:
        if entry.format > 1:
            self.given_payloads.setdefault(entry.data.name, []).append(entry)
        earlier = self.plan.step(entry.data.name).spec
        for step in list(self.plan.add(entry)):
            self.invalidate_step(step.name)
        self._compare_definitions(entry, earlier, entry.data)
        self.cache.invalidate_waiters(entry.data.name)
        self.cache.action_is_stale = True

    def _decide(self, entry: Entry[Decision]) -> None:
        decision, covers = entry.data, entry.covers
        if decision.choice in (*RUNNER_GAVE_UP.lifted_by, "compensate"):
            self.failed_runs = ()
        match decision.choice:
            case "approve":
                self.approval = entry
            case "resolve":
                self._resolve(covers.code, entry.n)
            case "amend" | "take_payload" | "retry":
                self._restart(entry)
            case "skip":
                self.plan.step(decision.step_name).skip()
            case "request_information":
                insort(self.exceptions.setdefault((INFORMATION_REQUESTED.code, "request", decision.needs), []), entry)
            case "confirm_done" | "confirm_absent" | "confirm_as_planned" | "strike_reference":
                fold_look(step := self.plan.step(decision.step_name), entry)
                self.has_corrections |= bool(step.reversals) or decision.choice == "strike_reference"
            case "compensate":
                self._compensate(entry)
            case "accept":
                self.accepted |= {(covers.code or "", name): entry.n for name in covers.steps or [None]}
            case "cancel" | "reject":
                self.stopped = decision.choice
                for step in self.plan.compensations:
                    step.given_up = step.given_up or step.name in covers.given_up
            case "hold" | "release":
                self.held = decision.choice == "hold"
            case "classify":
                self.cause = decision.cause
            case "assign" | "escalate":
                pass  # They change who owns the case, which its timeline keeps.
            case _:
                raise NotImplementedError(f"nothing folds the choice {decision.choice}")
        self.invalidate_all()

    def _compensate(self, entry: Entry[Decision]) -> None:
        decision = entry.data
        assert decision.with_
        reference = decision.reference if entry.covers.one_effect else None
        self.plan.compensate(self.plan.step(decision.step_name), decision.with_, entry.n, reference)
        self.changed_by = decision.actor
        if reference is None:
            self.stopped = self.stopped or "compensate"

    def _resolve(self, code: str | None, n: int) -> None:
        for kind, raised in list(self.exceptions.items()):
            if kind[0] == code and kind[1] != "request":
                raised[:] = [entry for entry in raised if entry.n > n]
                if not raised:
                    del self.exceptions[kind]

    def _restart(self, entry: Entry[Decision]) -> None:
        decision, covers = entry.data, entry.covers
        if covers.lifts_deadline:
            self.deadline_lifted, self.deadline_stays_on = True, covers.steps
        for step in map(self.plan.step, covers.restarted):
            step.restart(entry.n, covers.model_calls)
            if decision.choice == "amend":
                step.revise(self.action, entry.n, step.payload | (decision.fields or {}))
                self.changed_by = decision.actor
            elif decision.choice == "take_payload":
                step.revise(self.action, entry.n, self._payload_of(step, covers.payload_n))
                self.changed_by = decision.actor
            else:
                start = decision.controls and decision.controls.not_before
                step.not_before = in_utc(start) if start else LONG_AGO
                if decision.new_key:
                    step.revise(self.action, entry.n, step.payload)

    def _payload_of(self, step: Step, n: int) -> Fields:
        """Folded in the order of time, as for breaches, that record may have become the step's own definition."""
        given = self.intents[step.name].firsts.values() if step.name in self.intents else ()
        return next((each.data.payload for each in given if each.n == n), step.payload)
