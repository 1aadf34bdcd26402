"""A blocker's page, and one decision for all its cases: first previewed, then made."""

from collections import Counter
from typing import Annotated

from litestar import get, post
from litestar.params import FromQuery, QueryParameter

from consumers import blocker_decisions
from consumers.console.cases import FormError
from consumers.console.forms import SentForm, forms_of
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from ledger.rules.entry import GRANTED
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.types import MAX_NAME, NO_CONTROLS
from projections.case.packet import packet

BlockerId = Annotated[str, QueryParameter(name="id", min_length=1, max_length=3 * MAX_NAME, pattern=NO_CONTROLS)]
_MOST_LISTED = 500


@get("/blocker", sync_to_thread=True)
def blocker_page(request: Browser, blocker: BlockerId, offset: Offset = 0) -> Html:
    return _show(request, blocker, offset=offset)


@post("/blocker", status_code=200, sync_to_thread=True)
def decide_blocker(
    request: Browser,
    blocker: BlockerId,
    seen: FromQuery[str],
    choice: FromQuery[str],
    confirmed: FromQuery[bool] = False,
) -> Html:
    caller, sent = request.auth.decider(), SentForm(choice, None, None, request.auth.form)
    ledger = service_of(request).ledger
    try:
        draft = sent.draft(caller, ledger.clock())
        decided = blocker_decisions.decide_all(ledger, blocker, seen, draft, dry_run=not confirmed)
    except StoreError:
        raise
    except (UnreadableError, LedgerError) as error:
        return _show(request, blocker, 400, problem=FormError("Nothing was recorded", str(error), sent))
    return page(
        request,
        "decided.html",
        blocker=blocker,
        sent=sent,
        does=draft.choice.does,
        decided=decided,
        counts=Counter(each.ruling for each in decided.results),
        listed=sorted(decided.results, key=lambda each: each.ruling == GRANTED)[:_MOST_LISTED],
    )


def _show(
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
    sent = problem.sent if problem else None
    return page(
        request,
        "blocker.html",
        status,
        shown=shown,
        first=first,
        oldest=min(shown.cases, key=lambda case: (case.since, case.action)),
        offset=offset,
        forms=forms_of(first, version.contract, visit.actor or "", sent, bulk=True) if visit.may_decide else [],
        has_roles=bool(version.contract.roles),
        problem=problem,
    )
