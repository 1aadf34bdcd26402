"""A blocker's page."""

from litestar import get

from consumers import blocker_decisions
from consumers.console.lists.held import look_at
from consumers.console.lists.narrowing import BlockerId, filters_of, narrowing_of
from consumers.console.recording.panels import blocker_panel
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from projections.case.packet import packet
from projections.queries.grouped_queue import ranks


@get("/blocker", sync_to_thread=True)
def blocker_page(request: Browser, blocker: BlockerId, offset: Offset = 0) -> Html:
    ledger, visit = service_of(request).ledger, request.auth
    now, filters = ledger.clock(), filters_of(request)
    whole = sum(rank.count for rank in ranks(ledger, now, {"blocker": blocker}))
    try:
        shown = blocker_decisions.show_blocker(ledger, blocker, now, narrowing_of(request, filters))
    except StoreError:
        raise
    except LedgerError:  # The link in an alert outlives its blocker.
        return page(request, "lists/clear.html", 404, blocker=blocker, whole=whole)
    version = ledger.contract_version()
    first = packet(ledger.case(shown.cases[0].action), version, ledger.clock(), visit.actor)
    return page(
        request,
        "blocker.html",
        shown=shown,
        first=first,
        held=look_at(ledger, shown.cases, offset, now),
        whole=whole,
        differences=blocker_decisions.differences_in(ledger, blocker, [case.action for case in shown.cases]),
        filters=filters,
        panel=blocker_panel(request, shown, first),
    )
