"""When a step's own history lets a complete statement prove that its effect is not there."""

from datetime import datetime, timedelta
from typing import NamedTuple

from ledger.rules.assessment import conditions
from ledger.rules.assessment.view import View
from ledger.rules.events.times import NEVER, stamp, stamp_rounded_up
from ledger.rules.state.step import Step


class Period(NamedTuple):
    start: datetime
    end: datetime
    """Not included."""


def window(view: View, step: Step, lag: timedelta) -> Period | None:
    """The time within which the destination books the step's possible effects. None if no attempt can have made one."""
    summary = view.summary(step)
    return None if summary.possible_from is NEVER else Period(summary.possible_from, summary.settles + lag)


def why_not_absent(view: View, step: Step, covered: Period) -> str | None:
    """None if a statement that covers this period, and lacks the step, rules out its attempts."""
    summary = view.summary(step)
    if summary.done or not summary.doubts:
        return "no attempt of the step is in doubt"
    if summary.pending or (step.evidence and step.evidence.reversed_n > step.evidence.voided_n):
        return "the destination has said that it has the request, so a person must look"
    return _why_not_covered(view, step, covered)


def why_not_missing(view: View, step: Step, covered: Period) -> str | None:
    """None if a statement that covers this period, and lacks the step, contradicts its success."""
    if why := _why_not_covered(view, step, covered):
        return why
    last_sign = view.summary(step).last_sign
    return f"the effect was seen at {stamp(last_sign)}, after the statement's end" if last_sign > covered.end else None


def _why_not_covered(view: View, step: Step, covered: Period) -> str | None:
    if (lag := view.terms(step).statement_lag) is None:
        return f"the contract gives {step.destination!r} no `statement_lag`, so nobody knows how late it books"
    if conditions.unreadable_event(view):
        return "an event of the action could not be read, and may be evidence"
    if (needed := window(view, step, lag)) is None or view.summary(step).unexplained:
        return "the ledger does not know when the request was sent"
    if needed.start < covered.start or needed.end > covered.end:
        start = stamp(needed.start.replace(microsecond=0))
        return f"that takes a statement from {start} to {stamp_rounded_up(needed.end)}"
    return None
