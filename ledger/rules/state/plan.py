"""Which steps an action has, in what order, and whether its plan was changed behind it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Hashable, Iterable
from datetime import datetime
from typing import Any

from msgspec import Struct

from ledger.rules.contract.model import Destination
from ledger.rules.events.entry import Entry
from ledger.rules.events.times import NEVER
from ledger.rules.events.types import Prepared, StepSpec
from ledger.rules.events.values import Fields, frozen, natural
from ledger.rules.state.evidence import Evidence
from ledger.rules.state.step_summary import UNTRIED, StepSummary, summarise

_VERSION = re.compile(r"(?<![A-Za-z0-9])v([0-9]+)$")
_NO_PAYLOAD: Fields = {}
# Steps are listed in these groups. Within one they go by a number, or by the event that added them.
_PREPARED, _ADDED, _COMPENSATION, _UNPLANNED = range(4)
Position = tuple[Any, ...]


def default_key(action: str, step: str) -> str:
    return f"{action}:{step.replace(':', '%3A')}:v1"


def key_of(action: str, spec: StepSpec) -> str:
    return spec.key or default_key(action, spec.name)


def next_key(key: str) -> str:
    # "inv1" is not at version 1, and "inv2" may well be another action's key.
    renewed, found = _VERSION.subn(lambda match: f"v{int(match[1]) + 1}", key)
    return renewed if found else f"{key}-v2"


class KeyVersion(Struct, frozen=True):
    n: int
    """The record that gave the step this key: its definition, or a decision."""
    key: str
    payload: Fields
    is_revision: bool = False


class Step:
    """A step of the plan, a compensation, or a name that only evidence has mentioned."""

    __slots__ = (
        "_summary",
        "_terms",
        "after",
        "compared",
        "compensations",
        "defined_n",
        "destination",
        "evidence",
        "excused_calls",
        "given_up",
        "key",
        "name",
        "payload",
        "planned",
        "planned_key",
        "position",
        "restart_n",
        "revised_n",
        "revisions",
        "skipped",
        "spec",
        "tallies",
        "undoes",
    )

    def __init__(self, name: str) -> None:
        self.name = name
        self.evidence: Evidence | None = None
        self.tallies: list[StepSummary] = []
        self._summary: StepSummary | None = None
        self._terms: Destination | None = None
        self.restart_n = self.revised_n = self.excused_calls = 0
        self.skipped = self.given_up = False
        self.undoes: Step | None = None
        self.compensations: tuple[Step, ...] = ()
        self.key, self.payload = "", _NO_PAYLOAD
        self.revisions: tuple[KeyVersion, ...] = ()
        self.undefine()

    def undefine(self) -> None:
        self.spec: StepSpec | None = None
        self.planned, self.planned_key = False, ""
        self.destination = "default"
        if not self.revised_n:
            self.key, self.payload = "", _NO_PAYLOAD
        self.after: tuple[str, ...] = ()
        self.position: Position = (_UNPLANNED,)
        self.defined_n = 0
        self.invalidate_summary()

    def define(self, action: str, spec: StepSpec, n: int, position: Position, before: str | None) -> None:
        self.spec, self.planned, self.defined_n, self.position = spec, True, n, position
        self.destination = spec.destination
        self.after = _after(spec, before)
        self.planned_key = key_of(action, spec)
        if not self.revised_n:
            self.key, self.payload = self.planned_key, spec.payload
        self.invalidate_summary()

    def revise(self, n: int, payload: Fields) -> None:
        self.key, self.payload, self.revised_n = next_key(self.key), payload, n
        self.revisions += (KeyVersion(n, self.key, payload, is_revision=True),)
        self.invalidate_summary()

    def versions(self) -> tuple[KeyVersion, ...]:
        """Each key that the step has had, with its payload. The last is the current one."""
        planned = (KeyVersion(self.defined_n, self.planned_key, self.spec.payload),) if self.spec else ()
        return planned + self.revisions

    def earlier_keys(self) -> dict[str, Fields]:
        """The keys other than the current one that an attempt has used, each with the payload that went with it."""
        evidence = self.evidence
        if evidence is None or not (self.revisions or len(evidence.first_under) > (self.key in evidence.first_under)):
            return {}
        had = {version.key: version.payload for version in self.versions()}
        used: dict[str, Fields] = {}
        for facts in evidence.attempt_facts:
            stated = [(start.data.key, start.data.payload) for start in facts.starts if start.data.key]
            for key, payload in [(facts.key, facts.payload)] * bool(facts.key) + stated:
                assert key
                used.setdefault(key, had.get(key, self.payload) if payload is None else payload)
            if not (facts.key or stated):  # It did not say, so it may have used any key that the step had by then.
                used |= {each.key: each.payload for each in self.versions() if not each.is_revision or each.n < facts.n}
        used.pop(self.key, None)
        return used

    def restart(self, n: int, model_calls: int) -> None:
        self.restart_n, self.excused_calls = n, model_calls
        self.invalidate_summary()

    def invalidate_summary(self) -> None:
        self._summary = None
        self.tallies.clear()
        self.compared = (0, 0)  # How many sightings were held against the payload, and the last that differed.

    def evidence_to_change(self) -> Evidence:
        """The evidence, about to be added to."""
        self._summary = None
        if self.evidence is None:
            self.evidence = Evidence()
        return self.evidence

    def summary(self, terms: Destination, runs: int | None = None) -> StepSummary:
        if self.evidence is None:
            return UNTRIED
        if terms is not self._terms:
            self._terms = terms
            self.invalidate_summary()
        if runs is not None:
            return summarise(self, self.evidence, terms, runs)
        if self._summary is None:
            self._summary = summarise(self, self.evidence, terms)
        return self._summary

    @property
    def silent(self) -> bool:
        """Whether its last attempt has reported no result, so that its worker may still be calling."""
        return (
            self.evidence is not None
            and bool(self.evidence.attempt_facts)
            and self.evidence.attempt_facts[-1].ending is None
        )

    @property
    def effect(self) -> str:
        return self.spec.effect if self.spec else "record"


class Plan:
    __slots__ = (
        "_added",
        "_in_order",
        "_last_prepared",
        "_rivals",
        "action",
        "changed_n",
        "compensations",
        "prepared",
        "sealed",
        "sealed_n",
        "steps",
    )

    def __init__(self, action: str) -> None:
        self.action = action
        self.prepared: Entry[Prepared] | None = None
        self.steps: dict[str, Step] = {}
        self.compensations: list[Step] = []
        self.sealed, self.sealed_n = NEVER, 0
        self.changed_n = 0  # The last record that changed the plan in a way not seen before.
        self._rivals: dict[Hashable, int] = {}  # Each different plan, and the record that first gave it.
        self._added: dict[str, Entry[StepSpec]] = {}
        self._in_order: list[Step] = []  # The added steps that the plan did not name.
        self._last_prepared: str | None = None

    @property
    def open(self) -> bool:
        return self.prepared is not None and self.prepared.data.open and self.sealed is NEVER

    def step(self, name: str) -> Step:
        return self.steps.get(name) or self.steps.setdefault(name, Step(name))

    def listed(self) -> list[Step]:
        return sorted(self.steps.values(), key=listing_order)

    def names_missing_step(self) -> bool:
        return any(
            name not in self.steps or not self.steps[name].planned
            for entry in self._added.values()
            for name in self.steps[entry.data.name].after
        )

    def prepare(self, entry: Entry[Prepared]) -> bool:
        """Returns whether the steps were laid out anew."""
        first = self.prepared
        if first is not None:
            for rival in (first, entry) if not self._rivals else (entry,):
                self._rivals.setdefault(self._shape(rival.data), rival.n)
            if not entry.precedes(first):
                self._note_rivals()
                return False
        self.prepared = entry
        self._lay_out()
        return True

    def add(self, entry: Entry[StepSpec]) -> Iterable[Step]:
        """Returns the steps that it changed."""
        name = entry.data.name
        rival, step = self._added.get(name), self.step(name)
        if step.undoes or (rival is not None and rival.precedes(entry)):
            return ()
        self._added[name] = entry
        if not step.planned:
            return self._insert(entry)
        if rival is None and self.prepared and not entry.precedes(self.prepared):
            return ()
        self._lay_out()
        return self.steps.values()

    def seal(self, time: datetime, n: int) -> None:
        if time < self.sealed:
            self.sealed, self.sealed_n = time, n
            if self._in_order:
                self._note_if_unforeseen(self._added[self._in_order[-1].name])

    def compensate(self, undone: Step, spec: StepSpec, n: int) -> Step:
        step = self.step(spec.name)
        step.define(self.action, spec, n, (_COMPENSATION, n), None)
        step.undoes, undone.compensations = undone, (*undone.compensations, step)
        self.compensations.append(step)
        return step

    def _lay_out(self) -> None:
        for step in self.steps.values():
            if not step.undoes:
                step.undefine()
        self.changed_n, self._last_prepared, self._in_order = 0, None, []
        for place, spec in enumerate(self.prepared.data.plan if self.prepared else ()):
            self._place_prepared(spec, place)
        for entry in self._added.values():
            if not self.step(entry.data.name).planned:
                self._insert(entry)
        self.steps = {name: step for name, step in self.steps.items() if step.planned or step.evidence}
        self._note_rivals()

    def _place_prepared(self, spec: StepSpec, place: int) -> None:
        assert self.prepared
        step, added, n = self.step(spec.name), self._added.get(spec.name), self.prepared.n
        if step.undoes:
            return
        if added is not None and added.precedes(self.prepared):
            # The first step of a name stands, but one that puts the plan's own aside must not pass unseen.
            if self._shape_of(added.data, self._last_prepared) != self._shape_of(spec, self._last_prepared):
                self.changed_n = max(self.changed_n, added.n, n)
            spec, n = added.data, added.n
        step.define(self.action, spec, n, (_PREPARED, place), self._last_prepared)
        self._last_prepared = spec.name

    def _insert(self, entry: Entry[StepSpec]) -> list[Step]:
        """Puts an added step in its place by time. The one after it may have to wait for it now."""
        position, step = (_ADDED, entry.time, natural(entry.source), natural(entry.id)), self.steps[entry.data.name]
        place = bisect_left(self._in_order, position, key=lambda each: each.position)
        before = self._in_order[place - 1].name if place else self._last_prepared
        step.define(self.action, entry.data, entry.n, position, before)
        self._in_order.insert(place, step)
        for after in self._in_order[place + 1 : place + 2]:
            after.define(self.action, self._added[after.name].data, after.defined_n, after.position, step.name)
        self._note_if_unforeseen(entry)
        return self._in_order[place : place + 2]

    def _note_if_unforeseen(self, added: Entry[StepSpec]) -> None:
        if self.prepared and not self.prepared.data.open:
            self.changed_n = max(self.changed_n, added.n)
        elif self.prepared and added.time > self.sealed:
            self.changed_n = max(self.changed_n, added.n, self.sealed_n)

    def _note_rivals(self) -> None:
        if len(self._rivals) > 1:
            self.changed_n = max(self.changed_n, *self._rivals.values())

    def _shape(self, prepared: Prepared) -> Hashable:
        names = [None, *(spec.name for spec in prepared.plan)]
        return tuple(map(self._shape_of, prepared.plan, names))

    def _shape_of(self, spec: StepSpec, before: str | None) -> Hashable:
        """The step with its defaults filled in, since a default written out is no change."""
        key, after = key_of(self.action, spec), frozenset(_after(spec, before))
        return spec.name, spec.destination, frozen(spec.payload), key, spec.approval, after, spec.effect

    def has_key(self, key: str) -> bool:
        """Whether a step has it or had it. Under a used key, a destination may repeat its old answer and do nothing."""
        return any(
            key in (step.key, step.planned_key) or (step.evidence is not None and key in step.evidence.first_under)
            for step in self.steps.values()
        )


def _after(spec: StepSpec, before: str | None) -> tuple[str, ...]:
    return spec.after if spec.after is not None else () if before is None else (before,)


def listing_order(step: Step) -> tuple[Position, str]:
    return step.position, step.name
