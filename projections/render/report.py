"""The report: the metrics for someone who will never run a command. The console's dashboard is its body."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import Any

from markupsafe import Markup
from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.events.times import instant
from ledger.rules.refusals import REFUSALS
from projections.metrics.capacity import has_limits
from projections.metrics.causes import causes_to_show
from projections.metrics.describe import CHECKS, QUESTIONS, listed, sections
from projections.metrics.figures import Spread, duration, number, percent
from projections.metrics.gate import gate
from projections.metrics.history import DAY, History, Window, read_history
from projections.metrics.measures import Metrics, decision_seconds, life_of, metrics_of, reviews_in
from projections.queries.lists import blockers
from projections.render import charts
from projections.render.brief import in_words
from projections.render.case_file import case_templates
from projections.render.pages import templates

_day = "{0.day} {0:%b %Y}".format
_minute = "{0.day} {0:%b %Y, %H:%M}".format


class Decided(Struct, frozen=True):
    """The reviews that people decided in the period. The metrics count those that began in it, which may be others."""

    seconds: list[float]
    waits: Spread
    older: int
    """How many of them began before the period."""
    hours: float
    """The work that their decisions reported."""


def dashboard(
    ledger: RecoveryLedger,
    now: datetime,
    start: datetime | None = None,
    end: datetime | None = None,
    case_url: Callable[[str], str] | None = None,
    blocker_url: Callable[[str], str] | None = None,
) -> Markup:
    """One `<article class="report">` with no script or style of its own; templates/report.css styles it."""
    window = Window.between(start, end)
    history = read_history(ledger, now)
    metrics, limits = metrics_of(history, window), history.contract.operations
    decided = _decided(history, window)
    follow_ups = defaultdict(list)
    for each in metrics.incident_reviews.follow_ups:
        follow_ups[each.text].append(each)
    values = {
        "m": metrics,
        "period": _period(metrics),
        "averaged": _averaged(history, window, metrics),
        "limits": limits if has_limits(limits) else None,
        "gate": gate(history, window),
        "decided": decided,
        "charts": _charts(history, window, metrics, decided),
        "causes": causes_to_show(blockers(ledger, now), metrics.patterns),
        "follow_ups": list(follow_ups.items()),
        "case_url": case_url,
        "blocker_url": blocker_url,
    }
    return Markup(case_templates().get_template("report.html").render(_WORDING | values))


def report(ledger: RecoveryLedger, now: datetime, start: datetime | None = None, end: datetime | None = None) -> str:
    """A whole page, which loads nothing."""
    return templates().get_template("report_page.html").render(body=dashboard(ledger, now, start, end))


def _period(metrics: Metrics) -> str:
    start, end = metrics.start, metrics.end
    if end.time() != time() or end <= start:
        return f"{_day(start) if start.time() == time() else _minute(start)} to {_minute(end)}"
    last = end - timedelta(days=1)
    if start.time() != time():
        return f"{_minute(start)} to the end of {_day(last)}"
    return _day(start) if start == last else f"{_day(start)} to {_day(last)}, both days included"


def _averaged(history: History, window: Window, metrics: Metrics) -> str:
    """Says over how many days the daily figures are, and why if those are not the period's."""
    life = life_of(history)
    start, end = window.counted(life)
    sentence = f"Daily figures are averages over {number(metrics.days)} {'day' if metrics.days == 1 else 'days'}"
    because = {
        f"the first record is from {_day(instant(life.first))}": window.start is not None and window.start < start,
        "the period has not ended": window.end is not None and end < window.end,
        f"no new work has come since {_day(instant(life.last))}": window.end is None and end < life.now,
        "a shorter time counts as a whole day": metrics.days == 1 and end - start < DAY,
    }
    reasons = " and ".join(reason for reason, holds in because.items() if holds)
    return f"{sentence}, because {reasons}." if reasons else f"{sentence}."


def _decided(history: History, window: Window) -> Decided:
    reviews = (each for each in history.episodes if each.review is not None)
    decided = [each for each in reviews if each.resolved is not None and each.resolved in window]
    seconds = decision_seconds(decided)
    older = sum(each.began not in window for each in decided)
    return Decided(seconds, Spread.over(seconds), older, sum(each.minutes or 0 for each in decided) / 60)


def _charts(history: History, window: Window, metrics: Metrics, decided: Decided) -> dict[str, charts.Chart]:
    """The charts by name. One that would be empty is left out, and so is time of which the ledger knows nothing."""
    life, limits = life_of(history), history.contract.operations
    start, end = window.counted(life)
    drawn = {}
    if decided.seconds:
        drawn["decisions"] = charts.decision_chart(decided.seconds)
    if (minutes := metrics.handling_minutes) is not None:
        arrivals = [each.began for each in reviews_in(history, window)]
        until = max(end, max(arrivals) + 1)
        drawn["staff"] = charts.staff_chart(arrivals, minutes, start, until, limits.staff_hours_per_day)
    # Ends are exclusive, so these 1s take in `now` itself, and with it a case that has only just come.
    end = life.now + 1 if window.end is None else min(window.end, life.now + 1)
    stays = [(each.began, each.began + history.waited(each) + (each.ended is None)) for each in history.episodes]
    if start < end and (stays := [(began, ended) for began, ended in stays if began < end and ended > start]):
        if window == Window():  # A long empty time would squeeze the history into a corner.
            end = max(life.last + 1, *(ended for _, ended in stays))
        drawn["backlog"] = charts.backlog_chart(stays, start, end, limits.max_open)
        max_age = limits.max_age.total_seconds() if limits.max_age else None
        drawn["oldest"] = charts.oldest_chart(stays, start, end, max_age)
    return drawn


_WORDING: dict[str, Any] = {
    "number": number,
    "percent": percent,
    "duration": duration,
    "listed": listed,
    "in_words": in_words,
    "sections": sections,
    "day": _day,
    "minute": _minute,
    "DEEDS": {code: refusal.deed for code, refusal in REFUSALS.items() if refusal.deed},
    "CHECKS": CHECKS,
    "QUESTIONS": QUESTIONS,
}
