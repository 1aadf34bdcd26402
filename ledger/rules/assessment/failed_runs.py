"""A workflow's function that keeps failing: how long a runner waits after each failure, and when it gives up."""

from datetime import datetime, timedelta

from ledger.rules import reasons
from ledger.rules.assessment.conditions import gives
from ledger.rules.assessment.view import View
from ledger.rules.entry import Entry
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import MAX_FAILED_RUNS, RunFailed
from ledger.rules.verdict import Verdict

_FIRST_PAUSE = timedelta(seconds=1)


def failures_in_a_row(view: View) -> list[Entry[RunFailed]]:
    """Those since a step was last done. One within the pause after another does not count: runners may race."""
    counted: list[Entry[RunFailed]] = []
    if view.known.failed_runs:
        summaries = map(view.summary, view.known.plan.steps.values())
        progress = max((summary.last_sign for summary in summaries if summary.done), default=LONG_AGO)
        for failure in view.known.failed_runs:
            if failure.time >= max(progress, end_of_pause(counted)) and len(counted) < MAX_FAILED_RUNS:
                counted.append(failure)
    return counted


def end_of_pause(failures: list[Entry[RunFailed]]) -> datetime:
    return failures[-1].time + _FIRST_PAUSE * (1 << len(failures) - 1) if failures else LONG_AGO


@gives(reasons.RUNNER_GAVE_UP)
def runner_gave_up(view: View) -> Verdict | None:
    if not view.known.failed_runs or view.before_attempt or len(failures_in_a_row(view)) < MAX_FAILED_RUNS:
        return None
    return reasons.RUNNER_GAVE_UP.verdict() if _has_work_left(view) else None


def _has_work_left(view: View) -> bool:
    """A failure that is reported late must not open a closed action again."""
    plan = view.known.plan
    left = (step for step in plan.steps.values() if step.planned and not (step.skipped or view.is_stopped(step)))
    return (plan.open and not view.known.stopped) or any(not view.summary(step).done for step in left)
