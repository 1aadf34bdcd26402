"""What a worker needs in order to go on: one step's orders, and the actions that are due."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.explain import explain
from ledger.rules.case import Case
from ledger.rules.contract.model import Contract, ContractVersion
from ledger.rules.events.times import instant, micros
from ledger.rules.events.types import Rerun
from ledger.rules.events.values import Fields, natural, same
from ledger.rules.reasons import PAYLOAD_CHANGED, STOPPED
from ledger.rules.requests.permits import explain_change
from ledger.rules.state.intents import compared, is_change
from ledger.rules.state.step import Step
from ledger.rules.verdict import PublicVerdict, Verdict
from projections.case.deciders import PersonsChoice, decision_behind, decision_on_changed_payload
from projections.case.packet import provided_fields
from projections.queries.lists import page_of


class Told(PublicVerdict, frozen=True):
    """A verdict, with its reason in words."""

    why: str
    decision: PersonsChoice | None = None
    """The decision that it rests on, if a person has caused it."""


class Sent(Struct, frozen=True):
    key: str
    payload: Fields


class StepProgress(Struct, frozen=True):
    """`key` and `payload` are the last attempt's. Until there is one, they are what it will send."""

    name: str
    state: str
    reason: str
    reference: str | None
    key: str
    payload: Fields
    attempts: int


class EarlierKey(Struct, frozen=True):
    key: str
    payload: Fields
    amended: bool
    """Whether the step has another payload now, so that an effect under this key is the wrong one."""


class StepOrders(Struct, frozen=True, kw_only=True):
    name: str
    verdict: Told
    destination: str
    key: str
    payload: Fields
    attempts: int
    permitted: str | None
    """The attempt that was granted last."""
    lease: float
    """In seconds: the lease of the last permit, or the destination's if none was granted."""
    renewable: bool
    """Whether a heartbeat can renew a permit."""
    result: Any
    """For a step that is done: the response of its success, or failing that a reference. Otherwise null."""
    earlier: list[EarlierKey]
    """The other keys that an attempt may have used. A readback of the step must ask under each of them too."""
    key_used: bool
    """Whether an attempt has used `key`."""
    silent: bool
    """Whether the last attempt has reported no result, so that its worker may still be calling."""
    same: bool
    """Whether the step or its destination declares `same`."""
    ask_first: bool
    unique_references: bool
    reference: str | None
    sent: Sent | None
    """What the last attempt sent, if the step has had a new key since."""


class Orders(Struct, frozen=True, kw_only=True):
    """An action that has no record yet has `seen` 0."""

    now: datetime
    """The ledger's clock. A readback that begins after this answer has arrived may state it as its time."""
    seen: int = 0
    verdict: Told | None = None
    workflow: str | None = None
    """Null until the plan has arrived."""
    open: bool = False
    stopped: bool = False
    imported: bool = False
    steps: list[str] = []
    compensations: dict[str, str] = {}
    """Each step that a person has ordered undone, and the step that undoes it.

    One that undoes only an extra effect is here until it has been done or given up.
    """
    extra_effects: dict[str, str] = {}
    """Each compensation that undoes only one of a step's effects, and that effect's reference."""
    exceptions: list[str] = []
    """The codes of those that are open."""
    step: StepOrders | None = None
    input: Any = None
    execution: Any = None
    provided: Fields = {}
    controls: bool = True
    """Says that this ledger reads `controls`. An older one would ignore them."""
    submitted: bool = False
    erased: bool = False
    restored: bool = False
    """The store is under the restore hold. Only a turn that has events or names a step is told."""
    progress: list[StepProgress] = []
    """Every step. Like `input`, it comes only with a turn that has no events and names no step."""


class Due(Struct, frozen=True):
    action: str
    workflow: str
    state: str
    reason: str
    next: str
    step: str | None
    since: datetime


def orders(
    case: Case, version: ContractVersion, now: datetime, step: str | None, *, inputs: bool, rerun: Rerun | None = None
) -> Orders:
    """Only the step named `step` is given in full. `input` and `provided` may be large, so they need `inputs`.

    `rerun` has the payload that this worker gave that step, if it has just sent one.
    """
    if not case.entries:
        return Orders(now=now)
    known, plan = case.known, case.known.plan
    view = case.assess(version, now) if case.span.contract_version is version else case.standing(version, now).view
    asked_for = plan.steps.get(step or "")
    return Orders(
        now=now,
        seen=case.entries[-1].n,
        verdict=_told(case, view, case.span.verdict if case.erased else view.verdict()),
        workflow=known.prepared.workflow if plan.prepared else None,
        open=plan.open,
        stopped=known.stopped is not None,
        imported=known.imported,
        steps=[each.name for each in plan.steps.values() if each.planned and not each.undoes],
        compensations=_compensations(view) if plan.compensations else {},
        extra_effects={each.name: each.undoes_reference for each in plan.compensations if each.undoes_reference},
        exceptions=list(dict.fromkeys(each.code for each in view.open_exceptions())),
        step=_step(case, view, asked_for, version.contract, rerun) if asked_for and asked_for.planned else None,
        input=known.prepared.input if inputs else None,
        execution=known.prepared.execution if inputs else None,
        provided=provided_fields(case) if inputs and known.provided else {},
        submitted=known.submitted,
        erased=case.erased is not None,
        progress=[_progress(view, each) for each in plan.listed() if each.planned] if inputs else [],
    )


def _compensations(view: Assessment) -> dict[str, str]:
    """Of several extra effects of a step, one is given at a time: the one that the action waits for, or the first."""
    ordered, due = view.known.plan.compensations, view.verdict().step
    whole = [each for each in ordered if not each.undoes_reference]
    extras = [each for each in ordered if each.undoes_reference and view.verdict_of(each).next != "none"]
    extras = sorted(extras, key=lambda each: (each.name == due, -each.defined_n))  # The last one wins.
    return {each.undoes.name: each.name for each in whole + extras if each.undoes}


def _told(case: Case, view: Assessment, verdict: Verdict) -> Told:
    why, decision = explain(view, verdict), decision_behind(case, verdict.kind, verdict.step)
    return Told(verdict.state, verdict.reason, verdict.next, verdict.step, verdict.not_before, why, decision)


def _progress(view: Assessment, step: Step) -> StepProgress:
    verdict, sent, attempts = view.verdict_of(step), _sent_under_earlier_key(step) or step, view.summary(step).attempts
    return StepProgress(
        step.name, verdict.state, verdict.reason, _reference(view, step), sent.key, sent.payload, attempts
    )


def _sent_under_earlier_key(step: Step) -> Sent | None:
    last = step.evidence.attempts[-1] if step.evidence and step.evidence.attempts else None
    return Sent(last.key, last.payload or {}) if last and last.key and last.key != step.key else None


def _reference(view: Assessment, step: Step) -> str | None:
    return min(view.standing_references(step), key=natural, default=None)


def _step(case: Case, view: Assessment, step: Step, contract: Contract, rerun: Rerun | None) -> StepOrders:
    """`contract` is the one in force. For a closed action, `view` has the one that it closed under."""
    assert step.spec
    fields, changed = compared(step.spec, contract, rerun), None
    if rerun and is_change(step, rerun.payload, fields):
        why, is_open = explain_change(view, step, rerun.payload, fields)
        state, then = (PAYLOAD_CHANGED.state, PAYLOAD_CHANGED.next) if is_open else (STOPPED.state, STOPPED.next)
        decision = None if is_open else decision_on_changed_payload(case)
        changed = Told(state, PAYLOAD_CHANGED.code, then, step.name, None, why, decision)
    terms, attempts = view.terms(step), step.evidence.attempts if step.evidence else []
    permit = next((facts.permit for facts in reversed(attempts) if facts.permit), None)
    return StepOrders(
        name=step.name,
        verdict=changed or _told(case, view, view.verdict_of(step)),
        destination=step.destination,
        key=step.key,
        payload=step.payload,
        attempts=view.summary(step).attempts,
        permitted=permit.data.attempt if permit else None,
        lease=((permit and permit.covers.lease) or terms.lease).total_seconds(),
        renewable=not terms.resend_unknown,
        result=None if changed else _result(view, step),
        earlier=[EarlierKey(key, sent, not same(sent, step.payload)) for key, sent in step.keys_to_ask(terms).items()],
        key_used=step.evidence is not None and step.key in step.evidence.key_first_used,
        silent=step.silent,
        same=bool(fields),
        ask_first=terms.ask_first,
        unique_references=terms.unique_references,
        reference=_reference(view, step),
        sent=_sent_under_earlier_key(step),
    )


def _result(view: Assessment, step: Step) -> Any:
    evidence = step.evidence
    if evidence is None or not view.summary(step).done:
        return None
    for facts in evidence.attempts:
        if facts.success and facts.last_success_n > evidence.voided_n:
            success = facts.success.data
            if success.reference and _is_gone(view, step, success.reference):
                continue
            if success.response is None and evidence.is_struck(success.reference):
                continue
            if success.response is not None or success.reference is not None:
                return success.reference if success.response is None else success.response
    return _reference(view, step)


def _is_gone(view: Assessment, step: Step, reference: str) -> bool:
    is_reversed = step.reversals is not None and reference in step.reversals.gone and reference not in step.references
    return is_reversed or reference in view.extras_undone(step)


def due(ledger: RecoveryLedger, now: datetime, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
    """The actions that a worker can move on now, by priority and then oldest first.

    That includes an open plan with no step left to run, because its worker may have died between two steps. It also
    includes an action that has stalled in line for a resource, because those before it may never use their turn.
    """
    moment = micros(now)
    statement = f"""SELECT action, workflow, state, reason, next, step, since FROM standings
        WHERE starts <= {moment} AND {moment} < ends AND imported = 0 AND COALESCE(not_before, 0) <= {moment}
            AND (next IN ('attempt', 'reconcile') OR (state = 'waiting' AND reason = 'plan_open')
                OR (state = 'waiting' AND reason = 'resource_busy' AND blocker IS NOT NULL))
            {"" if workflow is None else "AND workflow = ?"}
        ORDER BY priority DESC, since, action"""
    rows = page_of(ledger, statement, [] if workflow is None else [workflow], limit, 0)
    return [Due(*row[:6], instant(row[6])) for row in rows]  # type: ignore[call-arg]
