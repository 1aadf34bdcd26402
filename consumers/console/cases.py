"""A case's page, and what a person records from it."""

from collections.abc import Callable
from typing import Annotated, Any

from litestar import Response, get, post
from litestar.params import FromQuery, QueryParameter
from litestar.response import Redirect
from msgspec import Struct

from consumers.console.forms import FormValues, SentForm, field_inputs, forms_of, read_fields
from consumers.console.rendering import Html, page
from consumers.console.visits import VIA, Browser, link
from consumers.http.problems import ProblemError
from consumers.http.reports import ActionId, Filter
from consumers.http.service import service_of
from consumers.submitting import Answer, compose, submit
from ledger.rules.entry import GRANTED, NOT_REFUSALS
from ledger.rules.events.types import Note, Provided
from ledger.rules.events.values import Fields
from projections.case.packet import packet
from projections.case.replay import replay
from projections.render.case_file import case_file, packet_html, timeline_html

Number = Annotated[int | None, QueryParameter(ge=1)]
Seen = Annotated[int, QueryParameter(ge=0, le=10**12)]


class FormError(Struct, frozen=True):
    """Why a form is being shown again."""

    title: str
    why: str
    sent: SentForm
    seen: int | None = None


@get("/case", sync_to_thread=True)
def case_page(request: Browser, action: ActionId, until: Number = None, recorded: Number = None) -> Html:
    return _show(request, action, until=until, recorded=recorded)


@get("/case-file", sync_to_thread=True)
def download_case(request: Browser, action: ActionId) -> Html:
    ledger = service_of(request).ledger
    text = case_file(replay(ledger, action, ledger.clock()), ledger.contract_version)
    return Response(text, media_type="text/html", headers={"Content-Disposition": 'attachment; filename="case.html"'})


@post("/case", sync_to_thread=True)
def decide(
    request: Browser, action: ActionId, seen: Seen, choice: FromQuery[str], step: Filter = None, code: Filter = None
) -> Response[Any]:
    sent = SentForm(choice, step, code, request.auth.form)
    caller, ledger = request.auth.decider(), service_of(request).ledger
    case = ledger.case(action)
    try:
        answer = submit(ledger, sent.draft(caller, ledger.clock()).fitted_to(case, seen).event(action))
    except ValueError as error:
        # The page comes back with a new `seen`. Passing the old one makes it point out the records that came since.
        return _show(request, action, 400, problem=FormError("Nothing was recorded", str(error), sent, seen))
    if answer.ruling == GRANTED:
        return _redirect_to_case(action, answer)
    if answer.ruling == "stale":
        why = "your decision was not made; read what is new, then decide again"
        return _show(request, action, 409, problem=FormError("This case has changed", why, sent, seen))
    return _show(request, action, 409, problem=FormError(f"Refused: {answer.ruling}", answer.why or "", sent, seen))


@post("/information", sync_to_thread=True)
def provide(request: Browser, action: ActionId) -> Response[Any]:
    return _add(request, action, "information", Provided.TYPE, lambda form: {"fields": read_fields(form, {})})


@post("/note", sync_to_thread=True)
def note(request: Browser, action: ActionId) -> Response[Any]:
    return _add(request, action, "note", Note.TYPE, _read_note)


def _read_note(form: FormValues) -> Fields:
    if not (text := form.get("text", "").strip()):
        raise ValueError("a note may not be blank")
    return {"text": text}


def _add(request: Browser, action: str, form: str, kind: str, read: Callable[[FormValues], Fields]) -> Response[Any]:
    """Records an event that is not a decision. If the form cannot be read, the page shows it again with the error."""
    sent = SentForm(form, None, None, request.auth.form)
    try:
        data, caller, ledger = read(sent.typed), request.auth.decider(), service_of(request).ledger
        if ledger.case(action).erased:
            raise ProblemError(409, "refused", "this action is erased, and takes no more records")
        delivery = compose(action, kind, data | {"actor": caller.actor}, via=VIA, principal=caller.principal)
        return _redirect_to_case(action, submit(ledger, delivery))
    except ValueError as error:
        return _show(request, action, 400, problem=FormError("Nothing was recorded", str(error), sent))


def _redirect_to_case(action: str, answer: Answer) -> Redirect:
    return Redirect(link("/case", action=action, recorded=answer.n), status_code=303)


def _show(
    request: Browser,
    action: str,
    status: int = 200,
    *,
    until: int | None = None,
    recorded: int | None = None,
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
    sent = problem.sent if problem else None
    counted = [each for each in replayed.records if each.ruling in NOT_REFUSALS]
    missing = [name for each in shown.exceptions for name in each.missing]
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
        forms=forms_of(shown, version.contract, visit.actor or "", sent) if may_act else [],
        wanted=field_inputs(missing, {}),
        has_roles=bool(version.contract.roles),
        recorded=next((each for each in counted if each.n == recorded), None),
        problem=problem,
        news=[each for each in counted if each.n > problem.seen] if problem and problem.seen is not None else [],
    )
