"""One decision for all of a blocker's cases: first previewed, then made."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from typing import Any

from litestar import Response, get, post
from litestar.params import FromQuery
from msgspec import Struct
from msgspec.structs import replace

from consumers import blocker_decisions
from consumers.console.lists.narrowing import FILTERS, BlockerId, narrowing_of
from consumers.console.lists.paging import Paging
from consumers.console.recording import kept, news
from consumers.console.recording.case_posts import KEEP_IF_LAPSED
from consumers.console.recording.drafts import decider_of, read_draft
from consumers.console.recording.forms import Setting
from consumers.console.recording.panels import form_as_sent, setting_of, suits_many
from consumers.console.recording.reading import Reading
from consumers.console.recording.sent import Sent, digest, recorded_under, sent_in
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.problems import ProblemError
from consumers.http.reports import Offset
from consumers.http.service import service_of
from consumers.submitting import Answer
from ledger.aggregate import Action
from ledger.errors import LedgerError, StoreError
from ledger.intake import Outcome
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import DUPLICATE, GRANTED
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.types import Decision, Event
from ledger.rules.events.values import Fields
from projections.case.packet import packet
from projections.case.words.records import line
from projections.queries import lists

CHANGED, RECORDED = "changed", "recorded"
_ROWS_A_PAGE = 100
_SENDS = ("approve", "retry", "amend", "take_payload", "release", "resolve", "confirm_absent")


class Row(Struct, frozen=True):
    answer: Answer
    outcome: str
    """`RECORDED`, `GRANTED` if it would be, `CHANGED`, `left_blocker` or a refusal."""


class Rulings(Struct, frozen=True):
    rows: list[Row] = []
    joined: int = 0
    error: str | None = None


@post("/blocker", sync_to_thread=True, exception_handlers=KEEP_IF_LAPSED)
def decide_blocker(request: Browser, blocker: BlockerId, seen: FromQuery[str], choice: FromQuery[str]) -> Response[Any]:
    request.auth.decider()
    if not suits_many(choice):
        raise ProblemError(400, "invalid_request", "that choice cannot be made for a whole blocker")
    sent = replace(sent_in(request, request.auth.form), by=request.auth.actor or "")
    if sent.agreed == digest(sent.answers_id):
        with suppress(StoreError):  # The next page says which cases were recorded, and offers the rest again.
            reading = Reading(sent, service_of(request).ledger.clock())
            _decide(request, reading, _sample(request, sent), dry_run=False)
    return kept.show_again(request, sent)


@get("/blocker-decision", sync_to_thread=True)
def decision_page(request: Browser, blocker: BlockerId, offset: Offset = 0) -> Html:
    """The preview or the result. It is worked out from the records each time, so it stays true after a reload."""
    sent = kept.recall(request)
    if sent is None or sent.path != "/blocker" or sent.address.get("id") != blocker or not suits_many(sent.choice):
        return page(request, "recording/bulk_lost.html", 404, blocker=blocker)
    reading, sample = Reading(sent, service_of(request).ledger.clock()), _sample(request, sent)
    rulings = _decide(request, reading, sample, dry_run=True)
    rows = sorted(rulings.rows, key=lambda row: row.outcome in (GRANTED, RECORDED))
    paging = Paging.at(offset, _ROWS_A_PAGE, len(rows))
    listed = paging.of(rows)
    verdicts = [row.answer.verdict for row in rows if row.outcome in (GRANTED, RECORDED) and row.answer.verdict]
    return page(
        request,
        "recording/bulk.html",
        blocker=blocker,
        filters={name: sent.address[name] for name in FILTERS if name in sent.address},
        reading=reading,
        form=form_as_sent(sample, sent) if sample else None,
        rulings=rulings,
        counts=Counter(row.outcome for row in rows),
        afterwards=Counter((each.state, each.reason) for each in verdicts),
        begin=[_begins(each.not_before, reading.now) for each in verdicts if each.state in ("ready", "waiting")],
        listed=listed,
        struck=_struck(request, rows) if sent.choice == "confirm_absent" else {},
        payloads={row.answer.action: _payloads(request, row) for row in listed if sent.choice in _SENDS},
        to_agree=digest(sent.answers_id),
        address={"id": blocker, "form": request.query_params["form"]},
        paging=paging,
    )


def _begins(not_before: datetime | None, now: datetime) -> datetime:
    return max(not_before or now, now)


def _sample(request: Browser, sent: Sent) -> Setting | None:
    """The blocker's first case, unless it is clear by now."""
    ledger, only = service_of(request).ledger, narrowing_of(request, sent.address)
    cases = lists.queue(ledger, ledger.clock(), blocker=sent.address["id"])
    if not (first := next((each for each in cases if only.admits(each.owner, each.workflow, each.next)), None)):
        return None
    case = ledger.case(first.action)
    return setting_of(request, case, packet(case, ledger.contract_version(), ledger.clock(), sent.by), bulk=True)


def _decide(request: Browser, reading: Reading, sample: Setting | None, *, dry_run: bool) -> Rulings:
    decider, sent = decider_of(request), reading.sent
    step = sample.step(None) if sample else None
    draft = replace(read_draft(reading, decider, step.payload if step else None), event_id=sent.event_id())
    if not reading.is_settled:
        return Rulings()
    version = decider.ledger.contract_version()
    try:
        decided = blocker_decisions.decide_all(
            decider.ledger,
            sent.address["id"],
            sent.address.get("seen", ""),
            draft,
            dry_run=dry_run,
            only=narrowing_of(request, sent.address),
            check=lambda action, event: _check(sent, version, reading.now, action, event),
        )
    except StoreError:
        raise
    except UnreadableError as error:
        return Rulings(error=None if reading.errors else str(error))
    except LedgerError:
        return Rulings(error="this blocker holds none of those cases any more")
    return Rulings([Row(each, _outcome(each)) for each in decided.results], len(decided.not_shown))


def _check(sent: Sent, version: ContractVersion, now: datetime, action: Action, event: Event) -> Outcome | None:
    """Leaves a case alone if this form has reached it before, or if it has changed since the list was shown."""
    case = action.case
    assert isinstance(event.data, Decision) and event.data.seen is not None
    seen, verdict = event.data.seen, case.standing(version, now).span.verdict
    if earlier := recorded_under(case, sent.answers_id):
        later = news.since(case, earlier[0].n)
        why = next(
            (f"since then, {line(each.data).text}" for each in reversed(later) if type(each.data) is Decision), ""
        )
        return Outcome(DUPLICATE, case.action, earlier[0].n, verdict, why, first=earlier[0].ruling)
    if not case.erased and (n := news.last_news(case, version, now, seen, sent.by)):
        return Outcome(CHANGED, case.action, 0, verdict, line(case.entries[n - 1].data).text)
    return None


def _outcome(answer: Answer) -> str:
    if answer.ruling != DUPLICATE:
        return answer.ruling
    return RECORDED if answer.first == GRANTED else answer.first or answer.ruling


def _struck(request: Browser, rows: list[Row]) -> dict[str, str]:
    """For each case in which an absence would void a success: its references."""

    def voided(case: Case, version: ContractVersion) -> str:
        standing = case.standing(version, ledger.clock())
        step = case.known.plan.steps.get(standing.span.verdict.step or "")
        return (", ".join(step.references) or "a success") if step and standing.view.summary(step).done else ""

    ledger = service_of(request).ledger
    actions = (row.answer.action or "" for row in rows if row.outcome == GRANTED)
    return {action: references for action in actions if (references := ledger.ask(action, voided))}


def _payloads(request: Browser, row: Row) -> dict[str, Fields]:
    """Those of the steps that are left, as the ledger holds them now."""

    def left(case: Case, version: ContractVersion) -> dict[str, Fields]:
        view = case.assess(version, service_of(request).ledger.clock())
        return {step.name: step.payload for step in case.known.plan.listed() if view.is_left(step)}

    return service_of(request).ledger.ask(row.answer.action or "", left)
