"""A workflow's function that keeps failing: how long a runner waits after each failure, and when it gives up."""

from datetime import datetime, timedelta
from itertools import pairwise

from ledger.rules import reasons
from ledger.rules.assessment.conditions import gives
from ledger.rules.assessment.view import View
from ledger.rules.entry import Entry
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import MAX_FAILED_RUNS, RunFailed, RunStarted
from ledger.rules.verdict import Verdict

_FIRST_PAUSE = timedelta(seconds=1)
_NO_TRACE = "its runs end without a step or an error, as when they kill their process"

Failure = Entry[RunFailed | RunStarted]


def failures_in_a_row(view: View) -> list[Failure]:
    """Those since a step was last done. A run that began, and of which nothing was heard before the next, is one."""
    counted: list[Failure] = []
    summaries = map(view.summary, view.known.plan.steps.values())
    progress = max((summary.last_sign for summary in summaries if summary.done), default=LONG_AGO)
    for entry, following in pairwise([*view.known.failed_runs, None]):
        assert entry
        if type(entry.data) is RunStarted:
            counts = following is not None and type(following.data) is RunStarted
        else:  # Runners may race, so a failure within the pause after another is taken for the same one.
            counts = entry.time >= end_of_pause(counted)
        if counts and entry.time >= progress and len(counted) < MAX_FAILED_RUNS:
            counted.append(entry)
    return counted


def end_of_pause(failures: list[Failure]) -> datetime:
    return failures[-1].time + _FIRST_PAUSE * (1 << len(failures) - 1) if failures else LONG_AGO


def last_failure(view: View) -> str:
    data = view.known.failed_runs[-1].data
    return data.message[:300] if isinstance(data, RunFailed) else _NO_TRACE


@gives(reasons.RUNNER_GAVE_UP)
def runner_gave_up(view: View) -> Verdict | None:
    if len(view.known.failed_runs) < MAX_FAILED_RUNS or view.before_attempt:
        return None
    has_failed_enough = len(failures_in_a_row(view)) >= MAX_FAILED_RUNS
    return reasons.RUNNER_GAVE_UP.verdict() if has_failed_enough and _has_work_left(view) else None


def _has_work_left(view: View) -> bool:
    """A failure that is reported late must not open a closed action again."""
    plan = view.known.plan
    return (plan.open and not view.known.stopped) or any(map(view.is_left, plan.steps.values()))
