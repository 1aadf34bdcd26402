"""The release gate: five checks, each with the cases at fault."""

from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from projections.metrics.capacity import pause_of
from projections.metrics.figures import duration
from projections.metrics.history import SECOND, Past, Window
from projections.metrics.measures import duplicated, extent, load_in, reviews_in
from projections.metrics.staffing import can_act
from projections.tables.breaches import Breached

_BUDGETS = frozenset({"budget_exhausted", "deadline_passed"})
_BOUNDS = frozenset(
    {
        *("permission_denied", "policy_denied", "held", "stopped"),
        *("approval_required", "approval_expired", "inputs_changed"),
        *("unauthorized_step", "plan_changed", "payload_changed", "pending", "skipped"),
    }
)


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
        _check("bounded_execution", _breached(past, window, _broke_a_budget)),
        _check("security_containment", _breached(past, window, _broke_a_bound)),
        _capacity(past, window),
    ]
    return Gate(all(each.passed for each in checks), checks)


def _broke_a_budget(breach: Breached) -> bool:
    return breach.raised_as is None and breach.name in _BUDGETS


def _broke_a_bound(breach: Breached) -> bool:
    return breach.raised_as == "policy" if breach.raised_as else breach.name in _BOUNDS


def _check(name: str, faults: Iterable[Fault]) -> Check:
    cases = sorted(set(faults))
    return Check(name, not cases, cases)


def _incomplete(past: Past) -> Iterator[Fault]:
    for action, summary in past.actions.items():
        if held := summary.held:
            if not summary.planned:
                yield Fault(action, "it has no plan")
            if not can_act(past.contract, held):
                yield Fault(action, f"its owner, {held.owner}, has nobody who can act on {held.reason}")
            if held.due is None:
                yield Fault(action, "it has no next time")


def _breached(past: Past, window: Window, counts: Callable[[Breached], bool]) -> Iterator[Fault]:
    for action, found in past.breaches.items():
        yield from (Fault(action, each.name) for each in found if each.time in window and counts(each))


def _capacity(past: Past, window: Window) -> Check:
    limits = past.contract.operations
    pause = pause_of(load_in(past, reviews_in(past, window), extent(past, window)[1]), limits)
    still_open = (each for each in past.episodes if each.ended is None)
    ages = sorted(((each.began - past.moment(each.action)) / SECOND, each.action) for each in still_open)
    too_old = [
        Fault(action, f"it has waited {duration(-age)}")
        for age, action in ages
        if limits.max_age is not None and -age > limits.max_age.total_seconds()
    ]
    return Check("capacity", not pause.value, too_old, pause.reasons)
