"""`same`: the fields of a payload that make a step's intent. Another intent under the same ID halts the action."""

from collections.abc import Hashable
from typing import Any, Literal

from msgspec import Struct

from ledger.rules.contract.model import Contract
from ledger.rules.entry import Entry
from ledger.rules.events.types import Rerun, RerunControls, Same, StepSpec
from ledger.rules.events.values import Fields, frozen
from ledger.rules.state.step import Step

Given = Entry[Rerun | StepSpec]
Compared = Literal[True] | frozenset[str]
"""The whole payload, or some of its fields. An empty set means that nothing is compared."""


def compared(spec: StepSpec, contract: Contract, given: Rerun | StepSpec | None = None) -> Compared:
    """All that the contract, the step or the rerun declares. None of them can weaken another."""
    declared: list[Same] = [contract.destination(spec.destination).same]
    declared += (each.controls.same or False for each in (spec, given) if each and each.controls)
    names: set[str] = set()
    for same in declared:
        if same is False:
            continue
        # A name that the payload lacks may be a typo, which must not leave the real field unprotected.
        if same is True or not spec.payload.keys() >= set(same):
            return True
        names.update(same)
    return frozenset(names)


def intent_of(payload: Fields, fields: Compared) -> Hashable:
    return frozen(payload if fields is True else {name: payload.get(name) for name in fields})


def is_change(step: Step, payload: Fields, fields: Compared) -> bool:
    """No payload that the step has had is a change, so a worker need not know of an amendment."""
    if not fields:
        return False
    intent = intent_of(payload, fields)
    return all(intent != intent_of(version.payload, fields) for version in step.versions())


def compared_in(step: Step, given: Given) -> Compared:
    """The contract is the one under which it was recorded, so a later one does not change what it meant."""
    return compared(step.spec, given.contract_version.contract, given.data) if step.spec else frozenset()


def gives_change(step: Step, given: Given) -> bool:
    only_names_the_step = type(given.data) is StepSpec and not given.data.payload
    return not only_names_the_step and is_change(step, given.data.payload, compared_in(step, given))


class Intents(Struct, eq=False, gc=False):
    """The payloads that one step was given besides its own, and that may be changes."""

    firsts: dict[Hashable, Given] = {}  # The first record of each intent, oldest first.
    last: Given | None = None

    def add(self, step: Step, given: Given) -> None:
        self.last = given
        if step.spec is None:  # The plan has not come yet, so this cannot be told.
            self.firsts[given.n] = given
        elif gives_change(step, given):
            fields = compared_in(step, given)
            self.firsts.setdefault((fields, intent_of(given.data.payload, fields)), given)

    def changes(self, step: Step) -> list[Given]:
        return [each for each in self.firsts.values() if gives_change(step, each)]

    def first_with(self, payload: Fields, fields: Compared) -> Given | None:
        intent = intent_of(payload, fields)
        return next((each for each in self.firsts.values() if intent_of(each.data.payload, fields) == intent), None)

    def declared(self) -> RerunControls | None:
        """The `same` of these payloads themselves, as when it has been added to code that was already running."""
        given = (each.data.controls for each in (*self.firsts.values(), self.last) if each)
        declared = [each.same for each in given if each and each.same]
        names = {name for same in declared if isinstance(same, tuple) for name in same}
        return RerunControls(same=True in declared or tuple(sorted(names))) if declared else None

    def is_newest(self, data: Any) -> bool:
        return bool(self.firsts) and next(reversed(self.firsts.values())).data is data
