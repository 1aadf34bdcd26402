"""All that is known of an action: the fold of its records."""

from bisect import insort
from datetime import datetime
from hashlib import sha256
from typing import Any, Self

from msgspec import Struct

from ledger.rules.entry import NOT_REFUSALS, Entry
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import Decision, Prepared
from ledger.rules.events.values import to_json
from ledger.rules.reasons import INFORMATION_REQUESTED
from ledger.rules.state.plan import Plan
from ledger.rules.state.step import Step
from ledger.rules.state.verdict_cache import VerdictCache

_UNPREPARED = Prepared()
# These events can change the verdict of every step, and not only of one that they name.
_ABOUT_THE_ACTION = frozenset(
    {Prepared, events.Sealed, events.SourceChanged, events.Raised, events.Provided, events.Usage, events.Unreadable}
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
    changed_sources: dict[str, Entry[events.SourceChanged]] = {}
    exceptions: dict[ExceptionKind, list[Entry[Any]]] = {}  # Those not resolved, earliest first.
    provided: dict[str, datetime] = {}  # When each field was last provided.
    given_payloads: dict[str, list[Entry[events.Rerun | events.StepSpec]]] = {}  # By step.
    # From decisions.
    accepted: dict[tuple[str, str | None], int] = {}
    """For a reason and a step, or None for every step: the record that last accepted it."""
    approval: Entry[Decision] | None = None  # The latest.
    stopped: str | None = None  # The choice that stopped it.
    changed_by: str | None = None  # Who made the latest amendment or compensation.
    cause: str | None = None
    held: bool = False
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
        if self.cache.contract is not None and (type(entry.data) in _ABOUT_THE_ACTION or self.is_full()):
            self.cache.invalidate_action_and_readiness()

    def _fold(self, entry: Entry[Any]) -> None:
        data = entry.data
        match type(data):  # Class patterns would each call `isinstance`, which is slow on a Struct.
            case events.Requested:
                step = self.invalidate_step(data.step)
                step.evidence_to_change().add_permit(entry, step.key, step.payload)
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
            case events.Unreadable:
                self.dead_letter_n = entry.n
            case events.Note | events.Review:
                pass
            case _:
                raise NotImplementedError(f"nothing folds the event {data.TYPE}")

    def prepare(self, entry: Entry[Prepared]) -> None:
        if self.plan.prepare(entry):
            self.prepared, self._digest = entry.data, None
            self.invalidate_all()

    def _add_step(self, entry: Entry[events.StepSpec]) -> None:
        if entry.format > 1:
            self.given_payloads.setdefault(entry.data.name, []).append(entry)
        for step in list(self.plan.add(entry)):
            self.invalidate_step(step.name)
        self.cache.invalidate_waiters(entry.data.name)
        self.cache.action_is_stale = True

    def _decide(self, entry: Entry[Decision]) -> None:
        decision, covers = entry.data, entry.covers
        match decision.choice:
            case "approve":
                self.approval = entry
            case "resolve":
                self._resolve(covers.code, entry.n)
            case "amend" | "retry":
                self._restart(entry)
            case "skip":
                self.plan.step(decision.step_name).skipped = True
            case "request_information":
                insort(self.exceptions.setdefault((INFORMATION_REQUESTED.code, "request", decision.needs), []), entry)
            case "confirm_done" | "confirm_absent":
                assert decision.readback
                step = self.plan.step(decision.step_name)
                step.evidence_to_change().add_readback(entry, decision.readback, by_person=True)
                step.invalidate_summary()
            case "compensate":
                assert decision.with_
                self.plan.compensate(self.plan.step(decision.step_name), decision.with_, entry.n)
                self.stopped, self.changed_by = self.stopped or "compensate", decision.actor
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
                step.revise(entry.n, step.payload | (decision.fields or {}))
                self.changed_by = decision.actor
            elif decision.new_key:
                step.revise(entry.n, step.payload)
