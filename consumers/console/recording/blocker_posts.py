"""One decision for all of a blocker's cases: first previewed, then made."""

from collections import Counter

from litestar import post
from litestar.params import FromQuery

from consumers import blocker_decisions
from consumers.console.blockers import BlockerId, show_blocker_page
from consumers.console.recording.forms import SentForm
from consumers.console.recording.narrowing import filters_of, narrowing_of
from consumers.console.recording.panels import FormError
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from ledger.rules.entry import GRANTED
from ledger.rules.events.decode import UnreadableError

_MOST_LISTED = 500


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
        decided = blocker_decisions.decide_all(
            ledger, blocker, seen, draft, dry_run=not confirmed, only=narrowing_of(request, filters_of(request))
        )
    except StoreError:
        raise
    except (UnreadableError, LedgerError) as error:
        return show_blocker_page(request, blocker, 400, problem=FormError("Nothing was recorded", str(error), sent))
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
