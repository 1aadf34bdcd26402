"""The decision packet: all that a person who has never seen a case needs in order to act on it."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.controls import open_changes
from ledger.rules.assessment.explain import explain
from ledger.rules.assessment.view import OpenException
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.erasure import explain_erasure
from ledger.rules.events.times import in_utc
from ledger.rules.events.types import Decision, FromStatement, Provided, Readback, Unreadable
from ledger.rules.events.values import Fields, natural
from ledger.rules.offers import Offer, Prohibition, Suggestion, offers, prohibitions, suggestions
from ledger.rules.owners import blocker_id, owners_of
from ledger.rules.state.attempts import Attempt, error_of
from ledger.rules.state.reruns import unsent_payloads
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import outcome_of


class Tried(Struct, frozen=True, kw_only=True):
    attempt: str
    permitted: bool
    started: datetime
    ended: datetime
    """Its result's time, else the end of its lease."""
    settles: datetime
    outcome: str
    """`succeeded`, `no_effect`, `in_flight`, `in_doubt` or `ruled_out`."""
    error: str | None
    message: str | None
    reference: str | None


class Asked(Struct, frozen=True):
    time: datetime
    result: str
    references: list[str]
    observed: Fields | None
    by: str
    """The event's source, or the person who looked."""
    statement: FromStatement | None = None


class Shared(Struct, frozen=True):
    """A reference that a step of another action, or of this one, has too."""

    reference: str
    action: str
    step: str | None
    """Null if that action had been erased."""


class StepPacket(Struct, frozen=True, kw_only=True):
    name: str
    state: str
    reason: str
    next: str
    not_before: datetime | None
    planned: bool
    destination: str
    effect: str
    key: str | None
    payload: Fields
    earlier_keys: dict[str, Fields]
    """The other keys that an attempt has used, or with `ask_first` may have, each with its payload."""
    other_payloads: list[Fields]
    """What reruns asked for instead, oldest first. None of them is sent."""
    changed_payload: Fields | None
    """The one that a person must keep out or take, where `same` is declared. Of several, the first."""
    undoes: str | None
    undoes_reference: str | None
    """For a compensation of one duplicate, the effect that it undoes."""
    attempts: int
    references: list[str]
    struck_references: list[str]
    """Those that a person has struck out, and that nothing has given again."""
    shared_references: list[Shared]
    tries: list[Tried]
    readbacks: list[Asked]


class ExceptionPacket(Struct, frozen=True):
    code: str
    time: datetime
    missing: tuple[str, ...]
    message: str | None = None
    evidence: Any = None
    impact: Any = None
    recommendation: str | None = None


class Packet(Struct, frozen=True, kw_only=True):
    action: str
    state: str
    reason: str
    next: str
    step: str | None
    not_before: datetime | None
    why: str
    now: datetime
    seen: int
    contract: int
    workflow: str
    priority: str
    intent: Any
    input: Any
    link: str | None
    statement: FromStatement | None
    """The row that the action stands for, if it is one that no step explains."""
    deadline: datetime | None
    resource: str | None
    resource_holder: str | None
    """The action that has the resource, if that is this one or the one that it waits for."""
    sources: dict[str, str]
    open: bool
    since: datetime
    category: str | None
    blocker: str | None
    stalled: bool
    owner: str | None
    backup: str | None
    escalate_to: str | None
    due: datetime | None
    steps: list[StepPacket]
    exceptions: list[ExceptionPacket]
    provided: Fields
    dead_letters: list[str]
    breaches: list[str]
    refusals: list[str]
    prohibited: list[Prohibition]
    choices: list[str]
    offers: list[Offer]
    suggestions: list[Suggestion]
    erased: datetime | None
    """When its events were erased. Only the final verdict, the workflow and the breaches are left."""


def packet(case: Case, version: ContractVersion, now: datetime, actor: str | None = None) -> Packet:
    """With `actor`, it offers only what that person may decide."""
    standing = case.standing(version, now)
    span, view, duty, known = standing.span, standing.view, standing.duty, case.known
    verdict, prepared, owners = span.verdict, known.prepared, owners_of(span)
    asked = _readbacks(case)
    steps = [_step(view, step, asked.get(step.name, [])) for step in known.plan.listed()]
    erased, prohibited = case.erased, prohibitions(view)
    why = explain_erasure(erased) if erased else explain(view, verdict)
    # These come last: they may assess a closed case under a newer contract, and `view` must not be used after that.
    offered, suggested = offers(case, version, standing.now, actor), suggestions(case, version, standing.now, actor)
    return Packet(
        action=case.action,
        state=verdict.state,
        reason=verdict.reason,
        next=verdict.next,
        step=verdict.step,
        not_before=verdict.not_before,
        now=standing.now,
        seen=case.entries[-1].n,
        contract=span.contract_version.number,
        workflow=prepared.workflow,
        priority=prepared.priority,
        intent=prepared.intent,
        input=prepared.input,
        link=prepared.link,
        statement=prepared.statement,
        deadline=prepared.deadline and in_utc(prepared.deadline),
        resource=known.resource,
        resource_holder=known.resource_holder if duty else None,
        sources=known.sources(),
        open=known.plan.open,
        since=span.since,
        category=verdict.category if duty else None,
        blocker=blocker_id(span, prepared.workflow) if span.queued else None,
        stalled=span.stalled,
        owner=duty.owner(standing.now) if duty else None,
        backup=owners.backup if duty else None,
        escalate_to=owners.escalate_to if duty else None,
        due=duty.due(standing.now) if duty else None,
        provided=provided_fields(case),
        dead_letters=[entry.data.error for entry in case.entries if isinstance(entry.data, Unreadable)],
        breaches=list(erased.data.breaches) if erased else [breach.name for breach in case.breaches()],
        refusals=[entry.ruling for entry in case.entries if entry.refused],
        choices=list(dict.fromkeys(offer.choice for offer in offered)),
        offers=offered,
        suggestions=suggested,
        why=why,
        steps=steps,
        exceptions=list(map(_exception, sorted(view.open_exceptions(), key=lambda each: each.entry))),
        prohibited=prohibited,
        erased=erased.time if erased else None,
    )


def _step(view: Assessment, step: Step, asked: list[Asked]) -> StepPacket:
    verdict, summary, evidence = view.verdict_of(step), view.summary(step), step.evidence
    tries = [
        _tried(view, step, attempt, facts.permit is not None and not place, facts.last_success_n > evidence.voided_n)
        for facts in (evidence.attempts if evidence else ())
        for place, attempt in enumerate(facts.attempts(view.terms(step)))
        if evidence
    ]
    shared = [each.data for each in view.known.references_shared_by(step)]
    return StepPacket(
        name=step.name,
        state=verdict.state,
        reason=verdict.reason,
        next=verdict.next,
        not_before=verdict.not_before,
        planned=step.planned,
        destination=step.destination,
        effect=step.effect,
        key=step.key or None,
        payload=step.payload,
        earlier_keys=step.keys_to_ask(view.terms(step)),
        other_payloads=unsent_payloads(view.known, step),
        changed_payload=next((each.data.payload for each in open_changes(view, step)), None),
        undoes=step.undoes.name if step.undoes else None,
        undoes_reference=step.undoes_reference,
        attempts=summary.attempts,
        references=sorted(view.references(step), key=natural),
        struck_references=sorted(filter(evidence.is_struck, evidence.struck), key=natural) if evidence else [],
        shared_references=[Shared(each.reference, each.action, each.its_step) for each in shared],
        tries=sorted(tries, key=lambda tried: tried.started),
        readbacks=sorted(asked, key=lambda each: each.time),
    )


def _tried(view: Assessment, step: Step, attempt: Attempt, permitted: bool, success_stands: bool) -> Tried:
    assert step.evidence
    summary = view.summary(step)
    failure = attempt.failure.data if attempt.failure else None
    outcome = outcome_of(attempt, step.evidence.denied_for(attempt.n, summary.denied), success_stands)
    return Tried(
        attempt=attempt.name,
        permitted=permitted,
        started=attempt.start,
        ended=attempt.end,
        settles=attempt.settles,
        outcome="in_flight" if outcome == "in_doubt" and not failure and view.now < attempt.end else outcome,
        error=error_of(failure) if failure else None,
        message=failure.message if failure else None,
        reference=attempt.success.data.reference if attempt.success else None,
    )


def _readbacks(case: Case) -> dict[str, list[Asked]]:
    asked: dict[str, list[Asked]] = {}
    for entry in case.entries:
        data = entry.data
        if isinstance(data, Readback):
            readback, by = data, data.callback.source if data.callback else entry.source
        elif isinstance(data, Decision) and not entry.refused and data.readback:
            readback, by = data.readback, data.actor
        else:
            continue
        found = Asked(
            entry.own_time, readback.result, list(readback.matches), readback.observed, by, readback.statement
        )
        asked.setdefault(readback.step, []).append(found)
    return asked


def _exception(raised: OpenException) -> ExceptionPacket:
    data, code, time = raised.entry.data, raised.code, raised.entry.time
    if isinstance(data, Decision):  # A `request_information`.
        return ExceptionPacket(code, time, raised.missing, data.reason)
    return ExceptionPacket(code, time, raised.missing, data.message, data.evidence, data.impact, data.recommendation)


def provided_fields(case: Case) -> Fields:
    provided = sorted(entry for entry in case.entries if isinstance(entry.data, Provided))
    return {name: value for entry in provided for name, value in entry.data.fields.items() if value is not None}
