"""Every action, open or closed, and the search among them."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated, TypeVar

from litestar import get
from litestar.params import QueryParameter
from msgspec import Struct

from consumers.console.lists.paging import Paging, Text
from consumers.console.rendering import PAGE_SIZE, Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.application import RecoveryLedger
from ledger.rules.events.times import parse_bound
from ledger.rules.reasons import SCHEDULED
from ledger.rules.verdict import STATES
from projections.queries import lists
from projections.queries.payloads import FieldFilter, having_fields
from projections.queries.search import as_searched

T = TypeVar("T")

State = Annotated[str, QueryParameter(name="state", pattern=r"^[a-z_]*$")]
# No table has payloads, so one page searches those of only so many actions, and links to the next.
_PAYLOADS_AT_ONCE = 10_000


class Search(Struct, frozen=True):
    opened: lists.Period
    equal: lists.Filters
    field: FieldFilter | None
    problems: dict[str, str]
    """By the input's name."""


class Results(Struct, frozen=True):
    cases: list[lists.Listed]
    paging: Paging
    searched: Paging | None = None
    """The actions whose payloads were searched."""


@get("/actions", sync_to_thread=True)
def search_page(
    request: Browser,
    q: Text = "",
    in_state: State = "",
    destination: Text = "",
    field: Text = "",
    opened_from: Text = "",
    opened_until: Text = "",
    offset: Offset = 0,
    skip: Offset = 0,
) -> Html:
    ledger = service_of(request).ledger
    typed = {"q": q, "state": in_state, "destination": destination, "field": field}
    typed |= {"opened_from": opened_from, "opened_until": opened_until}
    search = _read({name: text.strip() for name, text in typed.items()})
    results = None if search.problems else _results(ledger, search, offset, skip)
    destinations = sorted(ledger.contract_version().contract.destinations)[:100]
    shown = {"typed": typed, "problems": search.problems, "results": results, "destinations": destinations}
    return page(request, "lists/actions.html", 400 if search.problems else 200, states=STATES, **shown)


def _read(typed: dict[str, str]) -> Search:
    problems = {}

    def read(name: str, reader: Callable[[str], T], problem: str) -> T | None:
        try:
            return reader(typed[name]) if typed[name] else None
        except (ValueError, OverflowError):
            problems[name] = problem
            return None

    start = read("opened_from", parse_bound, "Give a date, such as 2026-03-02.")
    end = read("opened_until", _end_of_day, "Give a date, such as 2026-03-02.")
    if start and end and start >= end:
        problems["opened_until"] = "This day is before the first one."
    field = read("field", _field, "Give the field's name, = and its value, such as invoice=INV-77.")
    equal = {"search": typed["q"] if as_searched(typed["q"]) else None, "destination": typed["destination"] or None}
    equal["reason" if typed["state"] == SCHEDULED.code else "state"] = typed["state"] or None
    return Search((start, end), equal, field, problems)


def _end_of_day(text: str) -> datetime:
    return parse_bound(text) + timedelta(days=1)


def _field(text: str) -> FieldFilter:
    return FieldFilter("=".join(part.strip() for part in text.split("=", 1)))


def _results(ledger: RecoveryLedger, search: Search, offset: int, skip: int) -> Results:
    if search.field is None:
        return _page(ledger, search, PAGE_SIZE, offset)
    candidates = _page(ledger, search, _PAYLOADS_AT_ONCE, skip)
    names, count = having_fields(ledger, [case.action for case in candidates.cases], search.field)
    found = [case for case in candidates.cases if case.action in names]
    paging = Paging.at(offset, PAGE_SIZE, len(found))
    return Results(list(paging.of(found)), paging, Paging(candidates.paging.offset, count, candidates.paging.total))


def _page(ledger: RecoveryLedger, search: Search, size: int, offset: int) -> Results:
    found = lists.find_actions(ledger, ledger.clock(), size, offset, search.opened, search.equal)
    paging = Paging.at(offset, size, found.total)
    if paging.offset != offset:
        found = lists.find_actions(ledger, ledger.clock(), size, paging.offset, search.opened, search.equal)
    return Results(found.actions, paging)
