"""The dashboard: the report, for a period that the reader chooses. Days are those of UTC, as in `rledger report`."""

from datetime import date, datetime, timedelta
from typing import Annotated

from litestar import get
from litestar.params import QueryParameter
from msgspec import Struct

from consumers.console.rendering import Html, page
from consumers.console.visits import Browser, link
from consumers.http.service import service_of
from ledger.rules.events.times import TICK, parse_bound
from projections.render import report

_DAY = timedelta(days=1)


class Period(Struct):
    start: datetime | None = None
    end: datetime | None = None
    errors: dict[str, str] = {}
    """By the name of the field."""


@get("/dashboard", sync_to_thread=True)
def dashboard_page(request: Browser, days: Annotated[int, QueryParameter(ge=0, le=3_660)] = 0) -> Html:
    ledger = service_of(request).ledger
    now = ledger.clock()
    typed = {name: request.query_params.get(name, "").strip() for name in ("from", "to")}
    period = _read(typed, now) if any(typed.values()) else Period(now - days * _DAY if days else None)
    body = None
    if not period.errors:
        body = report.dashboard(
            ledger,
            now,
            period.start,
            period.end,
            case_url=lambda action: link("/case", action=action),
            blocker_url=lambda blocker: link("/blocker", id=blocker),
        )
    included = {"from": period.start, "to": period.end and period.end - TICK}
    fields = {name: time.date().isoformat() if time else "" for name, time in included.items()}
    shown = {"body": body, "fields": fields, "errors": period.errors, "presets": _presets(now.date())}
    return page(request, "dashboard.html", 400 if period.errors else 200, **shown)


def _read(typed: dict[str, str], now: datetime) -> Period:
    """A date in `to` is included, as people expect of a last day. An exact time is taken as it is."""
    bounds, errors = {}, {}
    for name, text in typed.items():
        try:
            if text:
                bounds[name] = parse_bound(text) + _DAY * (name == "to" and ":" not in text)
        except (ValueError, OverflowError):
            errors[name] = f"“{text[:40]}” is not a date that can be used. Choose a day from the calendar."
    start, end = bounds.get("from"), bounds.get("to")
    if start and start > now:
        errors["from"] = "This day has not begun yet. Choose an earlier one."
    elif start and end and start >= end:
        errors["to"] = "The last day is before the first day. Choose a later one."
    return Period(start, end, errors)


def _presets(today: date) -> dict[str, str]:
    """Each preset's address. A week runs from Monday to Sunday."""
    monday, first = today - today.weekday() * _DAY, today.replace(day=1)

    def between(start: date, last: date) -> str:
        return link("/dashboard", **{"from": start, "to": last})

    return {
        "Last week": between(monday - 7 * _DAY, monday - _DAY),
        "Last month": between((first - _DAY).replace(day=1), first - _DAY),
        **{f"Past {days} days": link("/dashboard", days=days) for days in (7, 30, 90)},
        "All time": "/dashboard",
    }
