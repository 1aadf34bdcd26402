"""A blocker's page."""

from typing import Annotated

from litestar import get
from litestar.params import QueryParameter

from consumers import blocker_decisions
from consumers.console.recording.panels import FormError, blocker_panel
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from ledger.rules.events.types import MAX_NAME, NO_CONTROLS
from projections.case.packet import packet

BlockerId = Annotated[str, QueryParameter(name="id", min_length=1, max_length=3 * MAX_NAME, pattern=NO_CONTROLS)]


@get("/blocker", sync_to_thread=True)
def blocker_page(request: Browser, blocker: BlockerId, offset: Offset = 0) -> Html:
    return show_blocker_page(request, blocker, offset=offset)


def show_blocker_page(
    request: Browser, blocker: str, status: int = 200, *, offset: int = 0, problem: FormError | None = None
) -> Html:
    ledger, visit = service_of(request).ledger, request.auth
    try:
        shown = blocker_decisions.show_blocker(ledger, blocker, ledger.clock())
    except StoreError:
        raise
    except LedgerError:  # The link in an alert outlives its blocker.
        detail = f"no case is held by {blocker} now" + (", so nothing was recorded" if problem else "")
        return page(request, "error.html", 404, title="This blocker is clear", detail=detail)
    version = ledger.contract_version()
    first = packet(ledger.case(shown.cases[0].action), version, ledger.clock(), visit.actor)
    return page(
        request,
        "blocker.html",
        status,
        shown=shown,
        first=first,
        oldest=min(shown.cases, key=lambda case: (case.since, case.action)),
        offset=offset,
        panel=blocker_panel(request, shown, first, problem),
    )
