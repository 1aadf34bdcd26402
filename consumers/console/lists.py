"""The pages that only read: the queue, the search, dead letters and the dashboard."""

from typing import Annotated

from litestar import get
from litestar.params import QueryParameter

from consumers.console.rendering import PAGE_SIZE, Html, page
from consumers.console.visits import Browser
from consumers.http.problems import ProblemError
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger import restore_hold
from ledger.rules.events.types import MAX_NAME
from ledger.rules.refusals import RESTORED
from ledger.rules.verdict import STATES
from projections.queries import lists

Text = Annotated[str, QueryParameter(max_length=5 * MAX_NAME, pattern=r"^[^\x00]*$")]
State = Annotated[str, QueryParameter(name="state", pattern=r"^[a-z_]*$")]
_BLOCKERS_A_PAGE = 25
_CASES_A_BLOCKER = 3
_BYTES_SHOWN = 64 * 1024


@get("/", sync_to_thread=True)
def queue_page(request: Browser, owner: Text = "", workflow: Text = "", next: Text = "", offset: Offset = 0) -> Html:
    ledger = service_of(request).ledger
    filters = {"owner": owner.strip(), "workflow": workflow.strip(), "next": next}
    stated = {name: value or None for name, value in filters.items()}
    groups = lists.grouped_queue(ledger, ledger.clock(), _CASES_A_BLOCKER, stated)
    contract = ledger.contract_version().contract
    with ledger.store.reading() as tx:
        restored = restore_hold.held_since(tx.marks()) is not None
    return page(
        request,
        "queue.html",
        groups=groups,
        restored=RESTORED.why if restored else None,
        filters=filters,
        offset=offset,
        size=_BLOCKERS_A_PAGE,
        owners=sorted({*contract.roles, *(case.owner or "" for group in groups for case in group.oldest)}),
        workflows=sorted({*contract.workflows, *(case.workflow for group in groups for case in group.oldest)}),
    )


@get("/actions", sync_to_thread=True)
def search_page(request: Browser, q: Text = "", in_state: State = "", offset: Offset = 0) -> Html:
    ledger = service_of(request).ledger
    now, search, state = ledger.clock(), q.strip() or None, in_state or None
    cases = lists.list_actions(ledger, now, limit=PAGE_SIZE + 1, offset=offset, search=search, state=state)
    return page(request, "actions.html", cases=cases, q=q, in_state=in_state, states=STATES, offset=offset)


@get("/dead-letters", sync_to_thread=True)
def dead_letters_page(request: Browser, offset: Offset = 0) -> Html:
    letters = lists.dead_letters(service_of(request).ledger, limit=PAGE_SIZE + 1, offset=offset, newest=True)
    return page(request, "dead_letters.html", letters=letters, offset=offset)


@get("/dead-letter", sync_to_thread=True)
def dead_letter_page(request: Browser, id: Text) -> Html:
    if (found := lists.dead_letter(service_of(request).ledger, id)) is None:
        raise ProblemError(404, "not_found", "there is no such dead letter")
    header, letter, kept = found
    text = kept[:_BYTES_SHOWN].decode(errors="backslashreplace")
    cut = len(kept[:_BYTES_SHOWN]) < letter.size
    return page(request, "dead_letter.html", id=id, header=header, letter=letter, text=text, cut=cut)
