"""The release gate: five checks, each with the cases at fault."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.refusals import REFUSALS
from projections.metrics.capacity import pause_of
from projections.metrics.figures import duration
from projections.metrics.history import SECOND, History, Window
from projections.metrics.measures import duplicated, life_of, load_in, reviews_in
from projections.tables.metric_rows import StoredBreach


class CaseAtFault(Struct, frozen=True, order=True):
    action: str
    why: str


class Check(Struct, frozen=True):
    name: str
    passed: bool
    cases: list[CaseAtFault]
    reasons: list[str] = []
    """Why it failed, where that is not the fault of one case: a backlog over its limit, for example."""


class Gate(Struct, frozen=True):
    passed: bool
    checks: list[Check]
    advice: list[str]
    """What would make the workflows safer. It fails no check."""


def gate(history: History, window: Window) -> Gate:
    checks = [
        _check("duplicate_prevention", (CaseAtFault(each, "duplicate_effect") for each in duplicated(history, window))),
        _check("state_completeness", _incomplete(history)),
        _breaches_of("bounded_execution", history, window),
        _breaches_of("security_containment", history, window),
        _capacity(history, window),
    ]
    return Gate(all(each.passed for each in checks), checks, list(_advice(history, window)))


def _advice(history: History, window: Window) -> Iterator[str]:
    counts = Counter(
        (summary.workflow, destination)
        for summary in history.actions.values()
        if summary.without_same and summary.opened in window
        for destination in summary.without_same.split("\n")
        if not history.contract.destination(destination).same
    )
    for (workflow, destination), count in sorted(counts.items()):
        yield (
            f"Declare `same` on the payments of {workflow!r} to {destination!r}, or on that destination. Without it, a "
            f"second payment that reuses an ID is told that it succeeded. Actions that lack it: {count:,}."
        )


def _check(name: str, at_fault: Iterable[CaseAtFault]) -> Check:
    cases = sorted(set(at_fault))
    return Check(name, not cases, cases)


def _incomplete(history: History) -> Iterator[CaseAtFault]:
    for action, summary in history.actions.items():
        if case := summary.open_case:
            if not summary.planned:
                yield CaseAtFault(action, "it has no plan")
            if not case.owner_can_act(history.contract):
                yield CaseAtFault(action, f"its owner, {case.owner}, has nobody who can act on {case.reason}")
            if case.due is None:
                yield CaseAtFault(action, "it has no next time")


def _breaches_of(check: str, history: History, window: Window) -> Check:
    found = ((action, each) for action, own in history.breaches.items() for each in own if each.time in window)
    return _check(check, (CaseAtFault(action, each.name) for action, each in found if _check_failed_by(each) == check))


def _check_failed_by(breach: StoredBreach) -> str | None:
    if breach.raised_as:  # Its name is an exception's code, which may be any word.
        return reasons.POLICY_EXCEPTION.gate if breach.raised_as == "policy" else None
    return REFUSALS[breach.name].gate if breach.name in REFUSALS else None


def _capacity(history: History, window: Window) -> Check:
    limits = history.contract.operations
    pause = pause_of(load_in(history, reviews_in(history, window), window.days(life_of(history))), limits)
    ages = [(history.waited(each) / SECOND, each.action) for each in history.episodes if each.ended is None]
    too_old = [
        CaseAtFault(action, f"it has waited {duration(age)}")
        for age, action in sorted(ages, key=lambda each: (-each[0], each[1]))
        if limits.max_age is not None and age > limits.max_age.total_seconds()
    ]
    return Check("capacity", not pause.value, too_old, pause.reasons)
