"""When a runner should run an action's function. This only saves work: permits alone decide what may be sent."""

from datetime import datetime, timedelta
from typing import Any

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.assessment.failed_runs import end_of_pause, failures_in_a_row
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.entry import Entry
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO
from ledger.rules.timeline import Span

GUARD_SOURCE = "rledger/worker"

_TIME_FOR_THE_NEXT_STEP = timedelta(seconds=5)
_LONGEST_PAUSE_BETWEEN_READBACKS = timedelta(hours=1)
# What a function may record on every run without getting anywhere.
_REPORTS = (events.Usage, events.Rerun, events.SourceChanged, events.Provided, events.Heartbeat, events.RunStarted)
_OF_A_RUN_UNDER_WAY = (events.AboutAttempt, events.Readback, events.StepSpec, *_REPORTS)


class RunTimes(Struct, frozen=True, gc=False):
    due: datetime
    """From when a worker can move the action on."""
    free: datetime
    """From when a runner may take it: no other run seems to be under way, and the pause after a failure is over."""


def last_change(case: Case) -> int:
    """The number of the last record that makes another run worth while."""
    counted = (each for each in reversed(case.entries) if not each.refused)
    return next((each.n for each in counted if not (each.source == GUARD_SOURCE and type(each.data) in _REPORTS)), 0)


def run_times(case: Case, span: Span) -> RunTimes | None:
    """None if a runner has nothing to do during this span."""
    known = case.known
    if not known.submitted or known.imported or not _needs_a_worker(span):
        return None
    failures = failures_in_a_row(View(known, span.contract_version.contract, span.start)) if known.failed_runs else []
    if len(failures) >= events.MAX_FAILED_RUNS:
        return None
    due = max(span.start, span.verdict.not_before or LONG_AGO, _next_readback(case, span))
    last = next(entry for entry in reversed(case.entries) if not entry.refused)
    # A guard that has to wait for the clock halts. One that need not goes straight on, and should be left to.
    goes_on = due <= case.span.start and _is_of_a_run_under_way(last)
    return RunTimes(due, max(due, end_of_pause(failures), last.time + _TIME_FOR_THE_NEXT_STEP if goes_on else due))


def _needs_a_worker(span: Span) -> bool:
    """An open plan may have lost its worker between two steps. Those first in line for a resource may never use it."""
    verdict = span.verdict
    is_stuck_in_line = verdict.kind is reasons.RESOURCE_BUSY and span.stalled
    return verdict.next in ("attempt", "reconcile") or verdict.kind is reasons.PLAN_OPEN or is_stuck_in_line


def _next_readback(case: Case, span: Span) -> datetime:
    """A destination may say `pending` for days. So the pause grows: it is a quarter of the time spent asking."""
    step = case.known.plan.steps.get(span.verdict.step or "")
    if not (span.verdict.next == "reconcile" and step and step.evidence and step.evidence.last_readback):
        return LONG_AGO
    asked = step.evidence.last_readback[0]
    return asked + min((asked - span.since) / 4, _LONGEST_PAUSE_BETWEEN_READBACKS) if asked > span.since else LONG_AGO


def _is_of_a_run_under_way(entry: Entry[Any]) -> bool:
    if type(entry.data) is events.Submitted:
        return entry.data.running
    return entry.source == GUARD_SOURCE and isinstance(entry.data, _OF_A_RUN_UNDER_WAY)
