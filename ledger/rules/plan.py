"""Which steps an action has, in what order, and whether its plan was changed behind it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from datetime import datetime

from ledger.rules.contract import Destination
from ledger.rules.entry import Entry
from ledger.rules.events import Prepared, StepSpec
from ledger.rules.evidence import Evidence
from ledger.rules.findings import UNTRIED, Finding, find
from ledger.rules.times import NEVER
from ledger.rules.values import Fields, frozen

_VERSION = re.compile(r"(?<![A-Za-z0-9])v([0-9]+)$")
_NO_PAYLOAD: Fields = {}
_LAST = 1 << 40


def default_key(action: str, step: str) -> str:
    return f"{action}:{step.replace(':', '%3A')}:v1"


def next_key(key: str) -> str:
    # "inv1" is not at version 1, and "inv2" may well be another action's key.
    renewed, found = _VERSION.subn(lambda match: f"v{int(match[1]) + 1}", key)
    return renewed if found else f"{key}-v2"


class Step:
    """A step of the plan, a compensation, or a name that only evidence has mentioned."""

    __slots__ = (
        "_finding",
        "_terms",
        "after",
        "compared",
        "compensation",
        "defined_n",
        "destination",
        "evidence",
        "excused_calls",
        "given_up",
        "key",
        "name",
        "payload",
        "planned",
        "position",
        "restart_n",
        "revised_n",
        "skipped",
        "spec",
        "tallies",
        "undoes",
    )

    def __init__(self, name: str) -> None:
        self.name = name
        self.evidence: Evidence | None = None
        self.tallies: list[Finding] = []
        self._finding: Finding | None = None
        self._terms: Destination | None = None
        self.restart_n = self.revised_n = self.excused_calls = 0
        self.skipped = self.given_up = False
        self.undoes: Step | None = None
        self.compensation: Step | None = None
        self.key, self.payload = "", _NO_PAYLOAD
        self.undefine()

    def undefine(self) -> None:
        self.spec: StepSpec | None = None
        self.planned = False
        self.destination = "default"
        if not self.revised_n:
            self.key, self.payload = "", _NO_PAYLOAD
        self.after: tuple[str, ...] = ()
        self.position, self.defined_n = _LAST, 0
        self.forget()

    def define(self, action: str, spec: StepSpec, n: int, position: int, before: str | None) -> None:
        self.spec, self.planned, self.defined_n, self.position = spec, True, n, position
        self.destination = spec.destination
        self.after = spec.after if spec.after is not None else () if before is None else (before,)
        if not self.revised_n:
            self.key, self.payload = spec.key or default_key(action, spec.name), spec.payload
        self.forget()

    def revise(self, n: int, payload: Fields) -> None:
        self.key, self.payload, self.revised_n = next_key(self.key), payload, n
        self.forget()

    def restart(self, n: int, model_calls: int) -> None:
        self.restart_n, self.excused_calls = n, model_calls
        self.forget()

    def forget(self) -> None:
        self._finding = None
        self.tallies.clear()
        self.compared = (0, 0)  # How many sightings were held against the payload, and the last that differed.

    def gather(self) -> Evidence:
        """The evidence, about to be added to."""
        self._finding = None
        if self.evidence is None:
            self.evidence = Evidence()
        return self.evidence

    def finding(self, terms: Destination, runs: int | None = None) -> Finding:
        if self.evidence is None:
            return UNTRIED
        if terms is not self._terms:
            self._terms = terms
            self.forget()
        if runs is not None:
            return find(self, self.evidence, terms, runs)
        if self._finding is None:
            self._finding = find(self, self.evidence, terms)
        return self._finding

    @property
    def effect(self) -> str:
        return self.spec.effect if self.spec else "record"


class Plan:
    __slots__ = (
        "_added",
        "_last",
        "_newest",
        "_rivals",
        "action",
        "changed_n",
        "compensations",
        "prepared",
        "sealed",
        "size",
        "steps",
    )

    def __init__(self, action: str) -> None:
        self.action = action
        self.prepared: Entry[Prepared] | None = None
        self.steps: dict[str, Step] = {}
        self.compensations: list[Step] = []
        self.size = 0
        self.sealed = NEVER
        self.changed_n = 0  # The last record that changed the plan in a way not seen before.
        self._rivals: dict[Hashable, int] = {}  # Each different plan, and the record that first gave it.
        self._added: dict[str, Entry[StepSpec]] = {}
        self._newest: Entry[StepSpec] | None = None
        self._last: str | None = None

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

    def add(self, entry: Entry[StepSpec]) -> bool:
        """Returns whether other steps than this one may have moved."""
        name = entry.data.name
        rival = self._added.get(name)
        if self.step(name).undoes or (rival is not None and rival.precedes(entry)):
            return False
        self._added[name] = entry
        if self.steps[name].planned or (self._newest is not None and entry < self._newest):
            self._lay_out()
            return True
        self._append_added(entry)
        return False

    def seal(self, time: datetime) -> None:
        self.sealed = min(self.sealed, time)
        if self._newest is not None and self._newest.time > time:
            self._lay_out()

    def compensate(self, undone: Step, spec: StepSpec, n: int) -> Step:
        step = self.step(spec.name)
        step.define(self.action, spec, n, _LAST // 2 + n, None)
        step.undoes, undone.compensation = undone, step
        self.compensations.append(step)
        return step

    def _lay_out(self) -> None:
        for step in self.steps.values():
            if not step.undoes:
                step.undefine()
        self.size, self.changed_n, self._last, self._newest = 0, 0, None, None
        if prepared := self.prepared:
            for spec in prepared.data.plan:
                added = self._added.get(spec.name)
                if added is not None and added.precedes(prepared):
                    self._append(added.data, added.n)
                else:
                    self._append(spec, prepared.n)
        for entry in sorted(self._added.values()):
            self._append_added(entry)
        self.steps = {name: step for name, step in self.steps.items() if step.planned or step.evidence}
        self._note_rivals()

    def _append_added(self, entry: Entry[StepSpec]) -> None:
        if self._append(entry.data, entry.n):
            self._newest = entry
            if self.prepared and (not self.prepared.data.open or entry.time > self.sealed):
                self.changed_n = max(self.changed_n, entry.n)

    def _append(self, spec: StepSpec, n: int) -> bool:
        step = self.step(spec.name)
        if step.planned:
            return False
        step.define(self.action, spec, n, self.size, self._last)
        self.size, self._last = self.size + 1, spec.name
        return True

    def _note_rivals(self) -> None:
        if len(self._rivals) > 1:
            self.changed_n = max(self.changed_n, *self._rivals.values())

    def _shape(self, prepared: Prepared) -> Hashable:
        return tuple(self._shapes(prepared))

    def _shapes(self, prepared: Prepared) -> Iterator[Hashable]:
        """The steps with their defaults filled in, since a default written out is no change."""
        before: tuple[str, ...] = ()
        for spec in prepared.plan:
            key = spec.key or default_key(self.action, spec.name)
            after = frozenset(before if spec.after is None else spec.after)
            yield spec.name, spec.destination, frozen(spec.payload), key, spec.approval, after, spec.effect
            before = (spec.name,)


def listing_order(step: Step) -> tuple[int, str]:
    return step.position, step.name
