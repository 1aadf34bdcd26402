"""One decision for all of a blocker's cases: first previewed, then made."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from litestar import Response, get, post
from litestar.params import FromQuery
from msgspec import Struct
from msgspec.structs import replace

from consumers import blocker_decisions
from consumers.console.bulk.choices import for_many, suits_many
from consumers.console.bulk.rulings import RECORDED, CaseCheck, Row, Watch, check_case, outcome_of
from consumers.console.lists.narrowing import FILTERS, BlockerId, narrowing_of
from consumers.console.recording import kept
from consumers.console.recording.case_posts import KEEP_IF_LAPSED
from consumers.console.recording.drafts import decider_of, read_draft
from consumers.console.recording.forms import Form
from consumers.console.recording.panels import form_as_sent, setting_of
from consumers.console.recording.reading import Reading
from consumers.console.recording.sent import Sent, digest, sent_in
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.problems import ProblemError
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.errors import LedgerError, StoreError
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import GRANTED
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.values import Fields
from projections.case.opening import opening
from projections.case.packet import packet
from projections.queries import lists


class Rulings(Struct, frozen=True):
    rows: list[Row] = []
    joined: list[str] = []
    error: str | None = None


class Sample(Struct, frozen=True):
    """What is drawn from the blocker's first case."""

    form: Form
    do_not: str
    payload: Fields | None


@post("/blocker", sync_to_thread=True, exception_handlers=KEEP_IF_LAPSED)
def decide_blocker(request: Browser, blocker: BlockerId, seen: FromQuery[str], choice: FromQuery[str]) -> Response[Any]:
    request.auth.decider()
    if not suits_many(choice):
        raise ProblemError(400, "invalid_request", "that choice cannot be made for a whole blocker")
    sent = replace(sent_in(request, request.auth.form), by=request.auth.actor or "")
    if sent.agreed == digest(sent.answers_id):
        with suppress(StoreError):  # The next page says which cases were recorded, and offers the rest again.
            reading, cases = Reading(sent, service_of(request).ledger.clock()), _members(request, sent)
            _decide(request, reading, _sample(request, sent, cases), partial(check_case, reading, len(cases)), False)
    return kept.show_again(request, sent)


@get("/blocker-decision", sync_to_thread=True)
def decision_page(request: Browser, blocker: BlockerId, offset: Offset = 0) -> Html:
    """The preview or the result. It is worked out from the records each time, so it stays true after a reload."""
    sent = kept.recall(request)
    if sent is None or sent.path != "/blocker" or sent.address.get("id") != blocker or not suits_many(sent.choice):
        return page(request, "recording/bulk_lost.html", 404, blocker=blocker)
    reading, cases = Reading(sent, service_of(request).ledger.clock()), _members(request, sent)
    sample, watch = _sample(request, sent, cases), Watch(reading, len(cases))
    rulings = _decide(request, reading, sample, watch.check, True)
    verdicts = [row.answer.verdict for row in rulings.rows if row.outcome in (GRANTED, RECORDED) and row.answer.verdict]
    return page(
        request,
        "recording/bulk.html",
        blocker=blocker,
        filters={name: sent.address[name] for name in FILTERS if name in sent.address},
        reading=reading,
        sample=sample,
        rulings=rulings,
        counts=Counter(row.outcome for row in rulings.rows),
        afterwards=Counter((each.state, each.reason) for each in verdicts),
        begin=[_begins(each.not_before, reading.now) for each in verdicts if each.state in ("ready", "waiting")],
        preview=watch.preview(rulings.rows, offset),
        to_agree=digest(sent.answers_id),
        address={"id": blocker, "form": request.query_params["form"]},
    )


def _begins(not_before: datetime | None, now: datetime) -> datetime:
    return max(not_before or now, now)


def _members(request: Browser, sent: Sent) -> list[str]:
    ledger, only = service_of(request).ledger, narrowing_of(request, sent.address)
    cases = lists.queue(ledger, ledger.clock(), blocker=sent.address["id"])
    return [each.action for each in cases if only.admits(each.owner, each.workflow, each.next)]


def _sample(request: Browser, sent: Sent, cases: list[str]) -> Sample | None:
    """None if the blocker is clear by now."""

    def draw(case: Case, version: ContractVersion) -> Sample:
        first = packet(case, version, ledger.clock(), sent.by)
        do_not = opening(case.standing(version, first.now), first)[0].do_not
        setting = setting_of(request, case, first, bulk=True)
        step = setting.step(None)
        return Sample(for_many(form_as_sent(setting, sent)), do_not, step.payload if step else None)

    ledger = service_of(request).ledger
    return ledger.ask(cases[0], draw) if cases else None


def _decide(request: Browser, reading: Reading, sample: Sample | None, check: CaseCheck, dry_run: bool) -> Rulings:
    decider, sent = decider_of(request), reading.sent
    if CHOICES[sent.choice].readback:
        reading.text("looked", "Say when you looked. A look counts only for what had arrived by then.")
    draft = replace(read_draft(reading, decider, sample.payload if sample else None), event_id=sent.event_id())
    if not reading.is_settled:
        return Rulings()
    try:
        decided = blocker_decisions.decide_all(
            decider.ledger,
            sent.address["id"],
            sent.address.get("seen", ""),
            draft,
            dry_run=dry_run,
            only=narrowing_of(request, sent.address),
            check=partial(check, decider.ledger.contract_version()),
        )
    except StoreError:
        raise
    except UnreadableError as error:
        return Rulings(error=None if reading.errors else str(error))
    except LedgerError:
        return Rulings(error="this blocker holds none of those cases any more")
    return Rulings([Row(each, outcome_of(each)) for each in decided.results], decided.not_shown)
