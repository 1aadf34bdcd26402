"""The release gate: five checks, each with the cases at fault."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.refusals import REFUSALS
from projections.metrics.capacity import pause_of
from projections.metrics.figures import duration
from projections.metrics.history import SECOND, Past, Window
from projections.metrics.measures import duplicated, extent, load_in, reviews_in
from projections.metrics.staffing import can_act
from projections.tables.breaches import Breached


class Fault(Struct, frozen=True, order=True):
    action: str
    why: str


class Check(Struct, frozen=True):
    name: str
    passed: bool
    cases: list[Fault]
    reasons: list[str] = []
    """What fails it apart from any one case."""


class Gate(Struct, frozen=True):
    passed: bool
    checks: list[Check]


def gate(past: Past, window: Window) -> Gate:
    checks = [
        _check("duplicate_prevention", (Fault(each, "duplicate_effect") for each in duplicated(past, window))),
        _check("state_completeness", _incomplete(past)),
        _breaches_of("bounded_execution", past, window),
        _breaches_of("security_containment", past, window),
        _capacity(past, window),
    ]
    return Gate(all(each.passed for each in checks), checks)


def _check(name: str, faults: Iterable[Fault]) -> Check:
    cases = sorted(set(faults))
    return Check(name, not cases, cases)


def _incomplete(past: Past) -> Iterator[Fault]:
    for action, summary in past.actions.items():
        if case := summary.open_case:
            if not summary.planned:
                yield Fault(action, "it has no plan")
            if not can_act(past.contract, case):
                yield Fault(action, f"its owner, {case.owner}, has nobody who can act on {case.reason}")
            if case.due is None:
                yield Fault(action, "it has no next time")


def _breaches_of(check: str, past: Past, window: Window) -> Check:
    found = ((action, each) for action, breaches in past.breaches.items() for each in breaches if each.time in window)
    return _check(check, (Fault(action, each.name) for action, each in found if _check_failed_by(each) == check))


def _check_failed_by(breach: Breached) -> str | None:
    if breach.raised_as:  # Its name is an exception's code, which may be any word.
        return reasons.POLICY_EXCEPTION.gate if breach.raised_as == "policy" else None
    return REFUSALS[breach.name].gate if breach.name in REFUSALS else None


def _capacity(past: Past, window: Window) -> Check:
    limits = past.contract.operations
    pause = pause_of(load_in(past, reviews_in(past, window), extent(past, window)[1]), limits)
    ages = [(past.waited(each) / SECOND, each.action) for each in past.episodes if each.ended is None]
    too_old = [
        Fault(action, f"it has waited {duration(age)}")
        for age, action in sorted(ages, key=lambda each: (-each[0], each[1]))
        if limits.max_age is not None and age > limits.max_age.total_seconds()
    ]
    return Check("capacity", not pause.value, too_old, pause.reasons)
