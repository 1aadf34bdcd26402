"""A blocker's page."""

from functools import partial
from typing import Annotated, Any

from litestar import get
from litestar.params import QueryParameter
from msgspec.structs import replace

from consumers import blocker_decisions
from consumers.blocker_decisions import SEEN, BlockerCases
from consumers.console.bulk.choices import blocker_panel, one_by_one
from consumers.console.lists.held import look_at
from consumers.console.lists.narrowing import BlockerId, filters_of, narrowing_of
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from projections.case.opening import opening
from projections.case.packet import packet
from projections.queries.grouped_queue import ranks

Seen = Annotated[str, QueryParameter(pattern=rf"^({SEEN})?\Z")]


@get("/blocker", sync_to_thread=True)
def blocker_page(request: Browser, blocker: BlockerId, offset: Offset = 0, seen: Seen = "") -> Html:
    """With `seen` it is the list that the person opened earlier, without the cases that have joined since."""
    ledger, filters = service_of(request).ledger, filters_of(request)
    now, only = ledger.clock(), narrowing_of(request, filters)
    whole = sum(rank.count for rank in ranks(ledger, now, {"blocker": blocker}))
    try:
        shown = blocker_decisions.show_blocker(ledger, blocker, now, only)
    except StoreError:
        raise
    except LedgerError:  # The link in an alert outlives its blocker.
        return page(request, "lists/clear.html", 404, blocker=blocker, whole=whole)
    matching = len(shown.cases)
    joined = blocker_decisions.joined_since(ledger, shown, seen, only) if seen else set()
    if seen and (stayed := [case for case in shown.cases if case.action not in joined]):
        reruns = [action for action in shown.other_payloads if action not in joined]
        shown = replace(shown, seen=seen, cases=stayed, other_payloads=reruns)
    return page(
        request,
        "blocker.html",
        shown=shown,
        held=look_at(ledger, shown.cases, offset, now, shown.other_payloads),
        matching=matching,
        whole=whole,
        joined=len(joined),
        differences=blocker_decisions.differences_in(ledger, blocker, [case.action for case in shown.cases]),
        filters=filters,
        **ledger.ask(shown.cases[0].action, partial(_from_first, request, shown)),
    )


def _from_first(request: Browser, shown: BlockerCases, case: Case, version: ContractVersion) -> dict[str, Any]:
    first = packet(case, version, service_of(request).ledger.clock(), request.auth.actor)
    standing = case.standing(version, first.now)
    words, facts = opening(standing, first)
    barred = {each: why for each in first.choices if (why := one_by_one(each, standing, len(shown.cases)))}
    panel = blocker_panel(request, shown, case, first, barred)
    return {"first": first, "opening": words, "facts": facts, "barred": barred, "panel": panel}
