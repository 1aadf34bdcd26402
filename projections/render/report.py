"""The report: the metrics for someone who will never run a command. The console's dashboard is its body."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Any

from markupsafe import Markup

from ledger.application import RecoveryLedger
from ledger.rules.events.times import micros
from ledger.rules.refusals import REFUSALS
from projections.metrics.capacity import has_limits
from projections.metrics.describe import CHECKS, QUESTIONS, listed, sections
from projections.metrics.figures import duration, number, percent
from projections.metrics.gate import gate
from projections.metrics.history import DAY, History, Window, read_history
from projections.metrics.measures import Metrics, decision_seconds, metrics_of, reviews_in
from projections.render import charts
from projections.render.pages import templates

_SHORTEST_CHART = DAY // 24


def dashboard(
    ledger: RecoveryLedger,
    now: datetime,
    start: datetime | None = None,
    end: datetime | None = None,
    case_url: Callable[[str], str] | None = None,
) -> Markup:
    """One `<article class="report">` with no script or style of its own; templates/report.css styles it."""
    window = Window.between(start, end)
    history = read_history(ledger, now)
    metrics, limits = metrics_of(history, window), history.contract.operations
    follow_ups = defaultdict(list)
    for each in metrics.incident_reviews.follow_ups:
        follow_ups[each.text].append(each)
    module: Any = templates().get_template("report.html").make_module(_WORDING)
    body = module.body(
        m=metrics,
        limits=limits if has_limits(limits) else None,
        gate=gate(history, window),
        charts=_charts(history, window, metrics),
        follow_ups=list(follow_ups.items()),
        case_url=case_url,
    )
    return Markup(body)


def report(ledger: RecoveryLedger, now: datetime, start: datetime | None = None, end: datetime | None = None) -> str:
    """A whole page, which loads nothing."""
    return templates().get_template("report_page.html").render(body=dashboard(ledger, now, start, end))


def _charts(history: History, window: Window, metrics: Metrics) -> dict[str, Markup]:
    """The charts by name. One that would be empty is left out."""
    start, end, limits = micros(metrics.start), micros(metrics.end), history.contract.operations
    reviews = reviews_in(history, window)
    drawn = {}
    if waits := decision_seconds(reviews):
        drawn["decisions"] = charts.decision_chart(waits)
    if metrics.handling_minutes is not None:
        until = max(min(end, start + round(metrics.days * DAY)), start + 1)
        drawn["staff"] = charts.staff_chart(reviews, metrics.handling_minutes, start, until, limits.staff_hours_per_day)
    stays = [(each.began, each.began + history.waited(each)) for each in history.episodes]
    if stays := [(began, ended) for began, ended in stays if began <= end and ended >= start]:
        # End the charts where the data ends. A long empty time after it would squeeze the history into a corner.
        last = max(max(ended for _, ended in stays), *(each.latest for each in history.actions.values()))
        end = min(end, last if window.end is None else max(last, history.now))
        start = min(start, end - _SHORTEST_CHART)
        drawn["backlog"] = charts.backlog_chart(stays, start, end, limits.max_open)
        max_age = limits.max_age.total_seconds() if limits.max_age else None
        drawn["oldest"] = charts.oldest_chart(stays, start, end, max_age)
    return drawn


_WORDING: dict[str, Any] = {
    "number": number,
    "percent": percent,
    "duration": duration,
    "listed": listed,
    "sections": sections,
    "day": "{0.day} {0:%b %Y}".format,
    "minute": "{0.day} {0:%b %Y, %H:%M}".format,
    "DEEDS": {code: refusal.deed for code, refusal in REFUSALS.items() if refusal.deed},
    "CHECKS": CHECKS,
    "QUESTIONS": QUESTIONS,
}
