"""The names by which a destination knows a step: its keys and its references."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ledger.rules.case import Case
from ledger.rules.claims import digest
from ledger.rules.entry import Entry
from ledger.rules.events import types as events
from ledger.rules.state.step import Step


def keys_of(step: Step) -> set[str]:
    """Every key that it has or had: planned, revised, or stated by an attempt."""
    return {*(each.key for each in step.versions()), *(step.evidence.key_first_used if step.evidence else ())}


def former_references(step: Step) -> frozenset[str]:
    """Those that were struck, voided or reversed. Only a decision changes them, and the step may have one again."""
    if step.evidence is None:
        return frozenset()
    return step.evidence.former.union(step.reversals.gone) if step.reversals else step.evidence.former


def steps_redefined_by(entry: Entry[Any]) -> Sequence[str]:
    """Those whose names this record may change in any way. Evidence only adds the names that it states."""
    data = entry.data
    if type(data) is events.StepSpec:
        return (data.name,)
    if type(data) is events.Decision:
        return (data.step_name, *entry.covers.restarted, *([data.with_.name] if data.with_ else ()))
    return ()


def names_asked(callback: events.Callback) -> set[str]:
    """As digests, like those of `names_given`."""
    return set(_digests(callback.destination, [callback.key], [callback.reference]))


def names_given(case: Case, entries: Iterable[Entry[Any]]) -> set[str]:
    """The digests of all names that these folded records may have given to steps."""
    steps, names = case.known.plan.steps, set[str]()
    for entry in (each for each in entries if not each.refused):
        data = entry.data
        if type(data) is events.Started:
            names.update(_digests(steps[data.step].destination, [data.key], ()))
        elif type(data) is events.Succeeded:
            names.update(_digests(steps[data.step].destination, (), [data.reference]))
        elif type(data) is events.Readback:
            names.update(_digests(steps[data.step].destination, (), data.matches))
        for name in steps if type(data) is events.Prepared else steps_redefined_by(entry):
            if step := steps.get(name):
                names.update(_digests(step.destination, keys_of(step), [*step.references, *former_references(step)]))
    return names


def _digests(destination: str, keys: Iterable[str | None], references: Iterable[str | None]) -> Iterator[str]:
    yield from (digest("key", destination, each) for each in keys if each)
    yield from (digest("reference", destination, each) for each in references if each)
