"""One step: how the plan defines it, what decisions have changed, and its evidence."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.contract.model import Destination
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import KeyFormat, StepControls, StepSpec
from ledger.rules.events.values import Fields
from ledger.rules.state.evidence import Evidence
from ledger.rules.state.reversals import Reversals
from ledger.rules.state.step_summary import NO_EVIDENCE, StepSummary, Summarizer

_VERSION = re.compile(r"(?<![A-Za-z0-9])v([0-9]+)$")
_KEY_NAMESPACE = UUID("5f0c1f0e-6b1d-4c59-9d0b-7a3e2c8f4b16")  # Recorded keys depend on it, so it must never change.
# Steps are listed in these groups, in this order. A `Position` is the group, followed by the place within it.
PREPARED, ADDED, COMPENSATION, UNPLANNED = range(4)
Position = tuple[Any, ...]


def default_key(action: str, step: str) -> str:
    return f"{action}:{step.replace(':', '%3A')}:v1"


def key_of(action: str, spec: StepSpec) -> str:
    if spec.controls and spec.controls.key_format:
        return formatted_key(action, spec.name, 1, spec.controls.key_format)
    return spec.key or default_key(action, spec.name)


def formatted_key(action: str, step: str, version: int, key_format: KeyFormat) -> str:
    key = uuid5(_KEY_NAMESPACE, f"{action}\0{step}\0{version}")
    return str(key) if key_format == "uuid" else key.hex


def as_compensation(spec: StepSpec, undone: Step) -> StepSpec:
    """Unless it says otherwise, a compensation's key has the format of the step that it undoes."""
    own = spec.controls or StepControls()
    if spec.key or own.key_format or not undone.key_format:
        return spec
    return replace(spec, controls=replace(own, key_format=undone.key_format))


def next_key(key: str) -> str:
    # The `v` must not follow a letter or digit: "inv1" would become "inv2", which may be another action's key.
    renewed, found = _VERSION.subn(lambda match: f"v{int(match[1]) + 1}", key)
    return renewed if found else f"{key}-v2"


def comes_after(spec: StepSpec, before: str | None) -> tuple[str, ...]:
    """The steps that it waits for. By default that is the one `before` it in the plan."""
    return spec.after if spec.after is not None else () if before is None else (before,)


class KeyVersion(Struct, frozen=True):
    n: int  # The record that gave the step this key: its definition, or a decision.
    key: str
    payload: Fields
    is_revision: bool = False


class Step(Struct, eq=False):
    """A step of the plan, a compensation, or a name that only evidence has mentioned.

    A step and its compensations refer to each other, so unlike the rest of the state it must not have `gc=False`.
    """

    name: str
    evidence: Evidence | None = None
    # From its definition. A field that ends in `_n` is the number of a record, or 0.
    spec: StepSpec | None = None
    planned: bool = False
    defined_n: int = 0
    position: Position = (UNPLANNED,)
    destination: str = "default"
    after: tuple[str, ...] = ()
    planned_key: str = ""
    # What the next attempt must send.
    key: str = ""
    payload: Fields = {}
    # From decisions.
    revisions: tuple[KeyVersion, ...] = ()
    revised_n: int = 0
    restart_n: int = 0
    excused_calls: int = 0  # The action's model calls before the step's last restart, which no longer count against it.
    not_before: datetime = LONG_AGO
    skipped: bool = False
    given_up: bool = False
    undoes: Step | None = None
    undoes_reference: str | None = None  # Set if it undoes only this extra effect, and not the whole step.
    compensations: tuple[Step, ...] = ()
    _summarizer: Summarizer | None = None
    _summary: StepSummary | None = None

    def undefine(self) -> None:
        self.spec, self.planned, self.defined_n, self.position = None, False, 0, (UNPLANNED,)
        self.destination, self.after, self.planned_key = "default", (), ""
        if not self.revised_n:
            self.key, self.payload = "", {}
        self.invalidate_summary()

    def define(self, action: str, spec: StepSpec, n: int, position: Position, before: str | None) -> None:
        self.spec, self.planned, self.defined_n, self.position = spec, True, n, position
        self.destination, self.after = spec.destination, comes_after(spec, before)
        self.planned_key = key_of(action, spec)
        if not self.revised_n:
            self.key, self.payload = self.planned_key, spec.payload
        self.invalidate_summary()

    @property
    def references(self) -> dict[str, int]:
        """Those of its evidence, whether or not a readback has confirmed them."""
        return self.evidence.references if self.evidence else {}

    @property
    def reversals(self) -> Reversals | None:
        return self.evidence.reversals if self.evidence else None

    @property
    def key_format(self) -> KeyFormat | None:
        return self.spec.controls.key_format if self.spec and self.spec.controls else None

    def new_key(self, action: str) -> str:
        """The key that its next revision would have."""
        if self.key_format:
            return formatted_key(action, self.name, len(self.revisions) + 2, self.key_format)
        return next_key(self.key)

    def revise(self, action: str, n: int, payload: Fields) -> None:
        self.key, self.payload, self.revised_n = self.new_key(action), payload, n
        self.revisions += (KeyVersion(n, self.key, payload, is_revision=True),)
        self.invalidate_summary()

    def skip(self) -> None:
        """Skipping the undoing of an extra effect gives that up, and leaves out nothing that was planned."""
        if self.undoes_reference:
            self.given_up = True
        else:
            self.skipped = True

    def restart(self, n: int, model_calls: int) -> None:
        self.restart_n, self.excused_calls = n, model_calls
        self.invalidate_summary()

    def versions(self) -> tuple[KeyVersion, ...]:
        """Each key that the step has had, with its payload. The last is the current one."""
        planned = (KeyVersion(self.defined_n, self.planned_key, self.spec.payload),) if self.spec else ()
        return planned + self.revisions

    def keys_to_ask(self, terms: Destination) -> dict[str, Fields]:
        """The keys besides the current one. With `ask_first`, a forgotten attempt may have used any that it has had."""
        if not terms.ask_first:
            return self._without_reversed(self.earlier_keys())
        had = [version for each in self._replaced(terms) for version in each.versions()] + list(self.versions()[:-1])
        return self._without_reversed({each.key: each.payload for each in had} | self.earlier_keys())

    def _without_reversed(self, keys: dict[str, Fields]) -> dict[str, Fields]:
        spent = self.spent_keys()
        return {key: payload for key, payload in keys.items() if key not in spent} if spent else keys

    def spent_keys(self) -> frozenset[str]:
        """Those from before a confirmed reversal, under which the destination has only the reversed effect."""
        if not (self.evidence and (reversals := self.evidence.reversals)):
            return frozenset()
        since = {
            key for facts in self.evidence.attempts if facts.n > reversals.confirmed_n for key in facts.keys_used()
        }
        return frozenset() if None in since else reversals.keys - since

    def _replaced(self, terms: Destination) -> list[Step]:
        """The compensations at this destination that were given up for this one, and are not known to be done."""
        older = (each for each in self.undoes.compensations if each.defined_n < self.defined_n) if self.undoes else ()
        replaced = (each for each in older if each.given_up or each.undoes_reference == self.undoes_reference)
        return [each for each in replaced if each.destination == self.destination and not each.summary(terms).done]

    def earlier_keys(self) -> dict[str, Fields]:
        """The keys other than the current one that an attempt has used, each with the payload that went with it."""
        evidence = self.evidence
        if evidence is None or (not self.revisions and evidence.key_first_used.keys() <= {self.key}):
            return {}
        had = {version.key: version.payload for version in self.versions()}
        used: dict[str, Fields] = {}
        for facts in evidence.attempts:
            stated = [(start.data.key, start.data.payload) for start in facts.starts if start.data.key]
            for key, payload in [(facts.key, facts.payload), *stated] if facts.key else stated:
                used.setdefault(key, had.get(key, self.payload) if payload is None else payload)
            if not (facts.key or stated):  # The attempt stated no key, so it may have used any that the step had.
                used |= {each.key: each.payload for each in self.versions() if not each.is_revision or each.n < facts.n}
        used.pop(self.key, None)
        return used

    def invalidate_summary(self) -> None:
        self._summarizer = None

    def evidence_to_change(self) -> Evidence:
        self._summary = None
        if self.evidence is None:
            self.evidence = Evidence()
        return self.evidence

    def summary(self, terms: Destination, first: int | None = None) -> StepSummary:
        """With `first`, only that many of the step's attempts are counted, from the earliest."""
        if self.evidence is None:
            return NO_EVIDENCE
        if self._summarizer is None or self._summarizer.terms is not terms:
            self._summarizer = Summarizer(self.evidence, terms, self.planned, self.key, self.payload, self.restart_n)
            self._summary = None
        if first is not None:
            return self._summarizer.summarize(first)
        if self._summary is None:
            self._summary = self._summarizer.summarize(len(self.evidence.attempts))
        return self._summary

    @property
    def silent(self) -> bool:
        """Whether its last attempt has reported no result, so that its worker may still be calling."""
        return bool(self.evidence and self.evidence.attempts and self.evidence.attempts[-1].ending is None)

    @property
    def effect(self) -> str:
        return self.spec.effect if self.spec else "record"


def listing_order(step: Step) -> tuple[Position, str]:
    return step.position, step.name
