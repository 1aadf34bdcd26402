"""What a person records from a case's page. Every answer is a redirect, so Back and reload send nothing."""

from typing import Annotated, Any

from litestar import Response, post
from litestar.params import FromQuery, QueryParameter
from litestar.response import Redirect
from msgspec.structs import replace

from consumers.console.recording import kept, weighing
from consumers.console.recording.drafts import decider_of
from consumers.console.recording.sent import FOUND, UNDO_EXTRA, sent_in
from consumers.console.visits import Browser, LapsedFormError, link
from consumers.http.problems import ProblemError
from consumers.http.reports import ActionId, Filter
from ledger.errors import StoreError
from ledger.rules.choices import CHOICES

Seen = Annotated[int, QueryParameter(ge=0, le=10**12)]
SeenIfGiven = Annotated[int | None, QueryParameter(ge=0, le=10**12)]
KEEP_IF_LAPSED: Any = {LapsedFormError: kept.keep_for_later}


# The parameters are declared so that they are checked. `sent_in` reads them.
@post("/case", sync_to_thread=True, exception_handlers=KEEP_IF_LAPSED)
def decide(
    request: Browser, action: ActionId, seen: Seen, choice: FromQuery[str], step: Filter = None, code: Filter = None
) -> Response[Any]:
    if choice not in (*CHOICES, FOUND, UNDO_EXTRA):
        raise ProblemError(400, "invalid_request", "there is no such choice")
    return _receive(request, action)


@post("/information", sync_to_thread=True, exception_handlers=KEEP_IF_LAPSED)
def provide(request: Browser, action: ActionId, seen: SeenIfGiven = None) -> Response[Any]:
    return _receive(request, action)


@post("/note", sync_to_thread=True, exception_handlers=KEEP_IF_LAPSED)
def note(request: Browser, action: ActionId, seen: SeenIfGiven = None) -> Response[Any]:
    return _receive(request, action)


def _receive(request: Browser, action: str) -> Response[Any]:
    decider = decider_of(request)
    sent = replace(sent_in(request, request.auth.form), by=request.auth.actor or "")
    try:
        first = weighing.record(decider, sent)
    except StoreError:  # The next page says whether it was recorded, or that the store is still out of reach.
        first = None
    if first is None:
        return kept.show_again(request, sent)
    response = Redirect(link("/case", action=action, recorded=first), status_code=303)
    response.delete_cookie(kept.FORM_COOKIE)
    return response
