"""A case's page, and its file."""

from datetime import datetime
from functools import partial
from typing import Annotated

from litestar import Response, get
from litestar.params import QueryParameter

from consumers.console.case_parts import RECORDS_A_PAGE, Place, timeline, upper_half
from consumers.console.recording.panels import case_panel
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.problems import ProblemError
from consumers.http.reports import ActionId
from consumers.http.service import service_of
from ledger.application import RecoveryLedger
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from projections.case.excerpt import stored
from projections.case.packet import Packet, packet
from projections.case.replay import replay
from projections.queries.waiting_reversals import count_waiting_reversals
from projections.render.case_file import case_file, file_name

Number = Annotated[int | None, QueryParameter(ge=1)]
Offset = Annotated[int, QueryParameter(ge=0)]


@get("/case", sync_to_thread=True)
def case_page(
    request: Browser, action: ActionId, until: Number = None, records: Number = None, steps: Offset = 0
) -> Html:
    # The whole page is made from one reading of the case, so a form's `seen` is the last record that it tells of.
    return service_of(request).ledger.ask(action, partial(_show, request, Place(action, until, records, steps)))


@get("/case-file", sync_to_thread=True)
def download_case(request: Browser, action: ActionId, until: Number = None) -> Html:
    ledger = service_of(request).ledger
    if until:
        ledger.ask(action, lambda case, _: _check_record(case, until))
    text = case_file(replay(ledger, action, ledger.clock(), until), ledger.contract_version)
    saved_as = f'attachment; filename="{file_name(action, until)}"'
    return Response(text, media_type="text/html", headers={"Content-Disposition": saved_as})


def _show(request: Browser, place: Place, case: Case, version: ContractVersion) -> Html:
    ledger, visit, total = service_of(request).ledger, request.auth, case.entries[-1].n
    now, acting = ledger.clock(), visit.may_decide and not place.as_of and not case.erased
    if place.as_of:
        case, version, now = _as_it_stood(ledger, case, place.as_of)
    shown = packet(case, version, now, None if place.as_of else visit.actor)
    return page(
        request,
        "one_case.html",
        shown=shown,
        total=total,
        until=place.as_of,
        place=place,
        acting=acting,
        reading=upper_half(ledger, case, version, shown, place, choices=not acting),
        timeline=timeline(ledger, case, version, shown.now, place),
        RECORDS_A_PAGE=RECORDS_A_PAGE,
        reversals=_waiting_reversals(ledger, shown) if acting else 0,
        panel=case_panel(request, case, shown),
    )


def _waiting_reversals(ledger: RecoveryLedger, shown: Packet) -> int:
    """At the destination of the step at hand. Any of them may be about this case."""
    step = next((each for each in shown.steps if each.name == shown.step and each.attempts), None)
    return count_waiting_reversals(ledger, step.destination) if step else 0


def _as_it_stood(ledger: RecoveryLedger, case: Case, n: int) -> tuple[Case, ContractVersion, datetime]:
    _check_record(case, n)
    header, then = stored(ledger, case.action, n, n)[0].record.header, Case(case.action)
    for entry in case.entries[:n]:
        then.add(entry)
    return then, ledger.contract_version(header.contract), header.judged or header.time


def _check_record(case: Case, n: int) -> None:
    if n > (total := case.entries[-1].n):
        raise ProblemError(404, "not_found", f"this case has only {total} records")
    if case.erased and n < total:
        raise ProblemError(404, "not_found", "this case was erased, so what was known at that record is gone")
