"""Which steps an action has, in what order, and whether a later event tried to change them."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from datetime import datetime
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.entry import Entry
from ledger.rules.events.times import NEVER
from ledger.rules.events.types import ActionControls, Prepared, StepSpec
from ledger.rules.events.values import frozen, natural
from ledger.rules.state.intents import compared
from ledger.rules.state.step import (
    ADDED,
    COMPENSATION,
    PREPARED,
    Step,
    as_compensation,
    comes_after,
    key_of,
    listing_order,
)

_POSITION = attrgetter("position")


class Plan(Struct, eq=False, gc=False):
    action: str
    prepared: Entry[Prepared] | None = None
    steps: dict[str, Step] = {}
    compensations: list[Step] = []
    sealed: datetime = NEVER
    sealed_n: int = 0
    changed_n: int = 0
    """The number of the last record that gives the reason `plan_changed`, or 0. A repeat of a plan does not count."""
    _rivals: dict[Hashable, int] = {}  # Each different plan, and the record that first gave it.
    _first_steps: dict[str, StepSpec] | None = None  # Those of the plan that came first, once it has a rival.
    _added: dict[str, Entry[StepSpec]] = {}
    _in_order: list[Step] = []  # The added steps that the plan did not name.
    _last_prepared: str | None = None

    @property
    def open(self) -> bool:
        return self.prepared is not None and self.prepared.data.open and self.sealed is NEVER

    def step(self, name: str) -> Step:
        return self.steps.get(name) or self.steps.setdefault(name, Step(name))

    def listed(self) -> list[Step]:
        return sorted(self.steps.values(), key=listing_order)

    def names_missing_step(self) -> bool:
        for added in self._added:
            for name in self.steps[added].after:
                if name not in self.steps or not self.steps[name].planned:
                    return True
        return False

    def prepare(self, entry: Entry[Prepared]) -> bool:
        """Returns whether this plan is now the action's, in which case every step was defined again."""
        first = self.prepared
        if first is not None:
            self._first_steps = self._first_steps or {spec.name: spec for spec in first.data.plan}
            for rival in (first, entry) if not self._rivals else (entry,):
                self._rivals.setdefault(self._shape(rival), rival.n)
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
                self._note_if_plan_changed(self._added[self._in_order[-1].name])

    def compensate(self, undone: Step, spec: StepSpec, n: int, reference: str | None = None) -> None:
        step = self.step(spec.name)
        step.undoes_reference = reference
        step.define(self.action, as_compensation(spec, undone), n, (COMPENSATION, n), None)
        step.undoes, undone.compensations = undone, (*undone.compensations, step)
        self.compensations.append(step)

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
            # The earlier `step.added` wins. If it differs from the plan's step, a person must see that.
            if self._shape_of(added.data, self._last_prepared) != self._shape_of(spec, self._last_prepared):
                self.changed_n = max(self.changed_n, added.n, n)
            spec, n = added.data, added.n
        step.define(self.action, spec, n, (PREPARED, place), self._last_prepared)
        self._last_prepared = spec.name

    def _insert(self, entry: Entry[StepSpec]) -> list[Step]:
        """Inserts an added step by its date. The step after it is defined again, as it may now wait for this one."""
        position, step = (ADDED, entry.time, natural(entry.source), natural(entry.id)), self.steps[entry.data.name]
        place = bisect_left(self._in_order, position, key=_POSITION)
        before = self._in_order[place - 1].name if place else self._last_prepared
        step.define(self.action, entry.data, entry.n, position, before)
        self._in_order.insert(place, step)
        for after in self._in_order[place + 1 : place + 2]:
            after.define(self.action, self._added[after.name].data, after.defined_n, after.position, step.name)
        self._note_if_plan_changed(entry)
        return self._in_order[place : place + 2]

    def _note_if_plan_changed(self, added: Entry[StepSpec]) -> None:
        if self.prepared and not self.prepared.data.open:
            self.changed_n = max(self.changed_n, added.n)
        elif self.prepared and added.time > self.sealed:
            self.changed_n = max(self.changed_n, added.n, self.sealed_n)

    def _note_rivals(self) -> None:
        if len(self._rivals) > 1:
            self.changed_n = max(self.changed_n, *self._rivals.values())

    def _shape(self, entry: Entry[Prepared]) -> Hashable:
        prepared, specs = entry.data, []
        for spec in prepared.plan:
            first = (self._first_steps or {}).get(spec.name)
            # Where `same` is declared, that alone judges another payload.
            is_compared = first and spec.payload and compared(first, entry.contract_version.contract, spec)
            specs.append(replace(spec, payload=first.payload) if first and is_compared else spec)
        names = [None, *(spec.name for spec in specs)]
        return prepared.controls or ActionControls(), *map(self._shape_of, specs, names)

    def _shape_of(self, spec: StepSpec, before: str | None) -> Hashable:
        """What two definitions of a step are compared by. Defaults are filled in, so stating one is no change."""
        key, after = key_of(self.action, spec), frozenset(comes_after(spec, before))
        return spec.name, spec.destination, frozen(spec.payload), key, spec.approval, after, spec.effect

    def has_key(self, key: str) -> bool:
        """Whether any step has or had this key. If it were used again, the destination might ignore the request."""
        return any(
            key in (step.key, step.planned_key) or (step.evidence is not None and key in step.evidence.key_first_used)
            for step in self.steps.values()
        )
