"""The report: the metrics for someone who will never run a command. The console's dashboard is its body."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any

from markupsafe import Markup

from ledger.application import RecoveryLedger
from projections.metrics.capacity import has_limits
from projections.metrics.describe import CHECKS, QUESTIONS, listed, readings
from projections.metrics.figures import duration, number, percent
from projections.metrics.gate import gate
from projections.metrics.history import DAY, Past, Window, read_past
from projections.metrics.measures import Metrics, decision_seconds, metrics_of, reviews_in
from projections.render import charts
from projections.render.pages import templates
from projections.tables.columns import micros

_SHORTEST_CHART = DAY // 24

# What a worker asked for, or did, under each name that a refusal or a breach can have.
_DEEDS = {
    "already_done": "Repeating a step that was already done",
    "blind_retry": "Retrying without knowing whether the last try had worked",
    "unconfirmed_attempt": "Retrying before the last try had been checked",
    "cannot_verify": "Retrying where the last try could not be checked",
    "attempt_running": "Starting a step that was still running",
    "attempt_reused": "Running the same attempt again",
    "budget_exhausted": "Trying beyond the retry budget",
    "deadline_passed": "Acting after the deadline",
    "approval_required": "Acting without approval",
    "approval_expired": "Acting on an approval that had expired",
    "inputs_changed": "Acting on data that had changed",
    "permission_denied": "Retrying after access was denied",
    "policy_denied": "Retrying after a policy said no",
    "rejected_input": "Resending input that had been rejected",
    "unauthorized_step": "Taking a step outside the plan",
    "payload_changed": "Sending, or asking for, something other than what was planned",
    "permit_overrun": "Letting a call run past its permit",
    "pending": "Taking a step before its turn",
    "stopped": "Carrying on after a person stopped the work",
    "held": "Carrying on during a hold",
    "paused": "Calling a destination that was paused",
    "backoff": "Retrying too soon",
}


def dashboard(
    ledger: RecoveryLedger,
    now: datetime,
    start: datetime | None = None,
    end: datetime | None = None,
    case_url: Callable[[str], str] | None = None,
) -> Markup:
    """One `<article class="report">` with no script or style of its own; templates/report.css styles it."""
    module: Any = templates().get_template("report.html").make_module(_WORDING)
    return Markup(module.body(case_url=case_url, **_contents(ledger, now, Window.between(start, end))))


def report(ledger: RecoveryLedger, now: datetime, start: datetime | None = None, end: datetime | None = None) -> str:
    """A whole page, which loads nothing."""
    return templates().get_template("report_page.html").render(body=dashboard(ledger, now, start, end))


def _contents(ledger: RecoveryLedger, now: datetime, window: Window) -> dict[str, Any]:
    past = read_past(ledger, now)
    metrics = metrics_of(past, window)
    limits = past.contract.operations
    follow_ups = defaultdict(list)
    for each in metrics.incident_reviews.follow_ups:
        follow_ups[each.text].append(each)
    return {
        "m": metrics,
        "follow_ups": list(follow_ups.items()),
        "limits": limits if has_limits(limits) else None,
        "gate": gate(past, window),
        "charts": _charts(past, window, metrics),
    }


def _charts(past: Past, window: Window, metrics: Metrics) -> dict[str, Markup]:
    """Only those that have something to show."""
    start, end, limits = micros(metrics.start), micros(metrics.end), past.contract.operations
    reviews = reviews_in(past, window)
    drawn = {}
    if waits := decision_seconds(reviews):
        drawn["decisions"] = charts.decision_chart(waits)
    if metrics.handling_minutes is not None:
        until = max(min(end, start + round(metrics.days * DAY)), start + 1)
        drawn["staff"] = charts.staff_chart(reviews, metrics.handling_minutes, start, until, limits.staff_hours_per_day)
    stays = [(each.began, past.moment(each.action) if each.ended is None else each.ended) for each in past.episodes]
    if stays := [(began, ended) for began, ended in stays if began <= end and ended >= start]:
        # Neither the future nor a quiet time after the last record should squeeze the history into a corner.
        last = max(max(ended for _, ended in stays), *(each.latest for each in past.actions.values()))
        end = min(end, last if window.end is None else max(last, past.now))
        start = min(start, end - _SHORTEST_CHART)
        drawn["backlog"] = charts.backlog_chart(stays, start, end, limits.max_open)
        drawn["oldest"] = charts.oldest_chart(
            stays, start, end, limits.max_age.total_seconds() if limits.max_age else None
        )
    return drawn


_WORDING: dict[str, Any] = {
    "number": number,
    "percent": percent,
    "duration": duration,
    "listed": listed,
    "readings": readings,
    "day": "{0.day} {0:%b %Y}".format,
    "minute": "{0.day} {0:%b %Y, %H:%M}".format,
    "DEEDS": _DEEDS,
    "CHECKS": CHECKS,
    "QUESTIONS": QUESTIONS,
}
