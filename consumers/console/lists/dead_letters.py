"""The dead letters: the list, one letter with its fault marked, and its bytes as a download."""

from litestar import Response, get

from consumers.console.lists.faults import marked, plain_cause
from consumers.console.lists.paging import Paging, Text
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.problems import ProblemError
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.records import Header
from ledger.rules.events.types import Unreadable
from projections.queries import dead_letters, lists

_LETTERS_A_PAGE = 50


@get("/dead-letters", sync_to_thread=True)
def dead_letters_page(request: Browser, q: Text = "", offset: Offset = 0) -> Html:
    ledger = service_of(request).ledger
    matches = dead_letters.matching_letters(ledger, q)
    paging = Paging.at(offset, _LETTERS_A_PAGE, len(matches.seqs))
    letters = dead_letters.letters_at(ledger, paging.of(matches.seqs), ledger.clock())
    return page(
        request,
        "lists/dead_letters.html",
        q=q,
        letters=letters,
        paging=paging,
        unopened=matches.unopened,
        plain_cause=plain_cause,
    )


@get("/dead-letter", sync_to_thread=True)
def dead_letter_page(request: Browser, id: Text) -> Html:
    ledger = service_of(request).ledger
    header, letter, kept = _find(request, id)
    return page(
        request,
        "lists/dead_letter.html",
        id=id,
        header=header,
        letter=letter,
        kept=len(kept),
        cause=plain_cause(letter.error),
        marked=marked(kept, letter.error),
        named=[each for each in dead_letters.letters_named(ledger, id, ledger.clock()) if each.action][:10],
    )


@get("/dead-letter-file", sync_to_thread=True)
def download_dead_letter(request: Browser, id: Text) -> Response[bytes]:
    _, letter, kept = _find(request, id)
    # The bytes are anyone's, so neither the type nor the name lets a browser run them.
    name = f"dead-letter-{letter.sha256[:16]}{'-start' if len(kept) < letter.size else ''}.txt"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(kept, media_type="application/octet-stream", headers=headers)


def _find(request: Browser, name: str) -> tuple[Header, Unreadable, bytes]:
    if (found := lists.dead_letter(service_of(request).ledger, name)) is None:
        raise ProblemError(404, "not_found", "there is no such dead letter")
    return found
