"""Finds the decision that a verdict rests on, so that a worker can pass the person's reason on."""

from collections.abc import Iterator

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.case import Case
from ledger.rules.entry import GRANTED
from ledger.rules.events.types import Decision
from ledger.rules.verdict import Reason

_STOPS = ("cancel", "reject", "compensate")
_CHOICES_BEHIND = {
    reasons.HELD: ("hold",),
    reasons.INFORMATION_REQUESTED: ("request_information",),
    reasons.SKIPPED: ("skip",),
    reasons.SCHEDULED: ("retry",),
}


class PersonsChoice(Struct, frozen=True):
    choice: str
    actor: str
    reason: str


def as_choice(decision: Decision) -> PersonsChoice:
    return PersonsChoice(decision.choice, decision.actor, decision.reason)


def decision_behind(case: Case, reason: Reason, step: str | None) -> PersonsChoice | None:
    """None where no person has caused it. An earlier approval, say, does not explain a timeout."""
    choices = _CHOICES_BEHIND.get(reason) or (_STOPS if case.known.stopped else ())
    for decision in _granted(case) if choices else ():
        is_of_this_step = decision.step_name == step or (decision.step is None and decision.choice == "retry")
        if decision.choice in choices and (is_of_this_step or decision.choice not in ("skip", "retry")):
            return as_choice(decision) if decision.choice != "retry" or decision.controls else None
    return None


def decision_on_changed_payload(case: Case) -> PersonsChoice | None:
    """Why another payload under the action's ID will not be sent: the action was stopped, or the first was kept."""
    if case.known.stopped:
        return decision_behind(case, reasons.STOPPED, None)
    n = case.known.accepted.get((reasons.PAYLOAD_CHANGED.code, None))
    return as_choice(case.entries[n - 1].data) if n else None


def _granted(case: Case) -> Iterator[Decision]:
    """The latest first. Undoing a duplicate stops nothing, so it is left out."""
    decisions = (each for each in reversed(case.entries) if type(each.data) is Decision)
    return (each.data for each in decisions if each.ruling == GRANTED and not each.covers.one_effect)
