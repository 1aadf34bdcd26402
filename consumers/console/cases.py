"""A case's page."""

from typing import Annotated

from litestar import Response, get
from litestar.params import QueryParameter

from consumers.console.recording.panels import FormError, case_panel
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser, link
from consumers.http.problems import ProblemError
from consumers.http.reports import ActionId
from consumers.http.service import service_of
from projections.case.packet import packet
from projections.case.replay import replay
from projections.render.case_file import case_file, packet_html, timeline_html

Number = Annotated[int | None, QueryParameter(ge=1)]


@get("/case", sync_to_thread=True)
def case_page(request: Browser, action: ActionId, until: Number = None) -> Html:
    return show_case(request, action, until=until)


@get("/case-file", sync_to_thread=True)
def download_case(request: Browser, action: ActionId) -> Html:
    ledger = service_of(request).ledger
    text = case_file(replay(ledger, action, ledger.clock()), ledger.contract_version)
    return Response(text, media_type="text/html", headers={"Content-Disposition": 'attachment; filename="case.html"'})


def show_case(
    request: Browser,
    action: str,
    status: int = 200,
    *,
    until: int | None = None,
    problem: FormError | None = None,
) -> Html:
    ledger, visit = service_of(request).ledger, request.auth
    # The timeline is read last, so `seen` never covers a record that the page does not show.
    case, version, now = ledger.case(action), ledger.contract_version(), ledger.clock()
    shown = packet(case, version, now, visit.actor)
    if until is not None and until > shown.seen:
        raise ProblemError(404, "not_found", f"this case has only {shown.seen} records")
    replayed = replay(ledger, action, now, until)
    may_act = visit.may_decide and until is None and not case.erased
    return page(
        request,
        "one_case.html",
        status,
        shown=shown,
        until=until,
        acting=may_act,
        packet=packet_html(
            replayed.packet if until else shown, choices=not may_act, case_url=lambda name: link("/case", action=name)
        ),
        timeline=timeline_html(replayed, lambda n: link("/case", action=action, until=n)),
        panel=case_panel(request, case, shown, replayed.records, problem),
    )
