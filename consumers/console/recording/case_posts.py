"""What a person records from a case's page."""

from collections.abc import Callable
from typing import Annotated, Any

from litestar import Response, post
from litestar.params import FromQuery, QueryParameter
from litestar.response import Redirect

from consumers.console.cases import show_case
from consumers.console.recording.forms import FormValues, SentForm, read_fields
from consumers.console.recording.panels import FormError
from consumers.console.visits import VIA, Browser, link
from consumers.http.problems import ProblemError
from consumers.http.reports import ActionId, Filter
from consumers.http.service import service_of
from consumers.submitting import Answer, compose, submit
from ledger.rules.entry import GRANTED
from ledger.rules.events.types import Note, Provided
from ledger.rules.events.values import Fields

Seen = Annotated[int, QueryParameter(ge=0, le=10**12)]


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
        return show_case(request, action, 400, problem=FormError("Nothing was recorded", str(error), sent, seen))
    if answer.ruling == GRANTED:
        return _redirect_to_case(action, answer)
    if answer.ruling == "stale":
        why = "your decision was not made; read what is new, then decide again"
        return show_case(request, action, 409, problem=FormError("This case has changed", why, sent, seen))
    return show_case(request, action, 409, problem=FormError(f"Refused: {answer.ruling}", answer.why or "", sent, seen))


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
        return show_case(request, action, 400, problem=FormError("Nothing was recorded", str(error), sent))


def _redirect_to_case(action: str, answer: Answer) -> Redirect:
    return Redirect(link("/case", action=action, recorded=answer.n), status_code=303)
