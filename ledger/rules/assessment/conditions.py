"""When each reason applies. The checks run in the order of the table in `reasons.py`, and the first verdict wins.

`controls.py`, `failed_runs.py` and `reversals.py` have more of them.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from ledger.rules import reasons
from ledger.rules.assessment.view import OpenException, View
from ledger.rules.contract.model import Destination
from ledger.rules.events.times import LONG_AGO, TICK, in_utc, later
from ledger.rules.events.types import Readback
from ledger.rules.refusals import OWN_WORDS
from ledger.rules.state.attempts import error_of, retry_at
from ledger.rules.state.step import Step, listing_order
from ledger.rules.state.step_summary import StepSummary
from ledger.rules.verdict import Reason, Stage, Verdict

# A check takes a view. In the stages "evidence" and "readiness" it also takes a step and that step's summary.
Check = Callable[..., Verdict | None]
C = TypeVar("C", bound=Check)
DONE, TRIED, UNTRIED = "done", "tried, and not done", "untried"


class Condition(NamedTuple):
    check: Check
    gives: tuple[Reason, ...]
    steps: tuple[str, ...]


CONDITIONS: list[Condition] = []


def gives(*given: Reason, steps: tuple[str, ...] = (DONE, TRIED, UNTRIED)) -> Callable[[C], C]:
    """Registers the check for these reasons. To save time, it runs only on steps whose progress is in `steps`."""

    def register(check: C) -> C:
        CONDITIONS.append(Condition(check, given, steps))
        return check

    return register


def checks(stage: Stage, wanted: Callable[[Reason], Any] = bool, *, step: str = DONE) -> tuple[Check, ...]:
    """The checks of a stage in the order of rank, for the reasons that are `wanted`."""
    of_stage = (each for each in CONDITIONS if each.gives[0].stage == stage and step in each.steps)
    in_order = sorted(of_stage, key=lambda each: reasons.REASONS.index(each.gives[0]))
    return tuple(each.check for each in in_order if any(map(wanted, each.gives)))


@gives(reasons.DUPLICATE_EFFECT, steps=(DONE,))
def duplicate_effect(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done and (n := view.duplicate_n(step)) and view.unaccepted(reasons.DUPLICATE_EFFECT, n, step):
        return reasons.DUPLICATE_EFFECT.verdict(step.name)
    return None


@gives(reasons.WRONG_EFFECT, steps=(DONE,))
def wrong_effect(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    wrong = summary.wrong_n and view.unaccepted(reasons.WRONG_EFFECT, summary.wrong_n, step)
    return reasons.WRONG_EFFECT.verdict(step.name) if wrong and not view.compensation_of(step) else None


@gives(reasons.EVIDENCE_CONFLICT, steps=(DONE,))
def evidence_conflict(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not summary.done or summary.retracted is summary.denied is LONG_AGO:  # Nothing speaks against it.
        return None
    denied = summary.retracted >= summary.last_sign or summary.denied >= summary.last_sign + view.terms(step).settle
    if denied and (compensation := view.compensation_of(step)):  # Whoever ordered it knew of no later statement.
        assert step.evidence
        denied = step.evidence.missing >= summary.last_sign and step.evidence.missing_n > compensation.defined_n
    return reasons.EVIDENCE_CONFLICT.verdict(step.name) if denied else None


@gives(reasons.UNAUTHORIZED_STEP)
def unauthorized_step(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    allowed = view.workflow.allowed_destinations
    if step.planned:
        n = step.defined_n if allowed is not None and step.destination not in allowed else 0
    else:
        n = summary.newest_n
    if n and view.unaccepted(reasons.UNAUTHORIZED_STEP, n, step) and (view.known.plan.prepared or step.undoes):
        return reasons.UNAUTHORIZED_STEP.verdict(step.name)
    return None


@gives(reasons.POSSIBLE_DUPLICATE, steps=(DONE,))
def possible_duplicate(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not (summary.several and summary.done and step.evidence):
        return None
    authoritative = view.terms(step).lookup == "authoritative"
    counted = max(summary.denied, step.evidence.seen_by_person, step.evidence.listed if authoritative else LONG_AGO)
    if counted >= summary.settles or (view.extras_undone(step) and _each_has_a_reference(view, step, summary)):
        return None
    return readback_or_decision(view, step, summary, reasons.POSSIBLE_DUPLICATE, authoritative)


def _each_has_a_reference(view: View, step: Step, summary: StepSummary) -> bool:
    """Whether every possible effect is a success with a reference of its own, so that none is left to count."""
    assert step.evidence
    given = {facts.success.data.reference for facts in step.evidence.attempts if facts.success}
    named = len(given & view.references(step).keys())
    return named >= summary.possible and not (summary.in_doubt or summary.unexplained)


@gives(reasons.ATTEMPT_RUNNING, steps=(TRIED,))
def attempt_running(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.silent and not summary.done and view.in_flight(summary):
        return reasons.ATTEMPT_RUNNING.verdict(step.name, summary.silent.end)
    return None


@gives(reasons.CANNOT_VERIFY, steps=(TRIED,))
def cannot_verify(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done or not summary.in_doubt or not step.evidence:
        return None
    lookup, result = view.terms(step).lookup, step.evidence.last_result
    no_answer = result == "inconclusive" or (result == "absent" and lookup != "authoritative")
    if lookup == "none" or (no_answer and _last_asked(step) >= summary.settles):
        return reasons.CANNOT_VERIFY.verdict(step.name)
    return None


@gives(reasons.UNCONFIRMED_ATTEMPT, steps=(TRIED,))
def unconfirmed_attempt(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not summary.done and (summary.in_doubt or earlier_key_unchecked(step, summary)):
        return readback_or_decision(view, step, summary, reasons.UNCONFIRMED_ATTEMPT, True)
    return None


def earlier_key_unchecked(step: Step, summary: StepSummary) -> bool:
    """Whether the step has a new, unused key, and the readback of its earlier attempts was inconclusive.

    The destination takes a new key for a new request. If an attempt that it refused had an effect after all,
    sending now would make a second one.
    """
    evidence = step.evidence
    if summary.done or not (step.revised_n and summary.attempts and evidence and evidence.last_readback):
        return False
    if step.key in evidence.key_first_used or evidence.voided_n > step.revised_n:
        return False
    last = evidence.last_readback[1]
    unanswered = isinstance(last.data, Readback) and last.data.result == "inconclusive"
    return unanswered and last.n > step.revised_n and last.format > 1


def settles(view: View, step: Step, summary: StepSummary) -> datetime:
    """From when `confirm_absent` is allowed. While an earlier key is unchecked, a clean failure must settle too."""
    if earlier_key_unchecked(step, summary):
        return max(summary.settles, summary.ended + view.terms(step).settle)
    return summary.settles


@gives(reasons.UNVERIFIED, steps=(DONE,))
def unverified(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done and not summary.found and view.terms(step).verify and not view.compensation_of(step):
        return readback_or_decision(view, step, summary, reasons.UNVERIFIED, view.terms(step).lookup != "none")
    return None


def readback_or_decision(view: View, step: Step, summary: StepSummary, reason: Reason, can_ask: bool) -> Verdict:
    """Asks for a readback where the destination can answer, and otherwise for a person's decision."""
    if not can_ask:
        return replace(reason.verdict(step.name), next="decide")
    asked = _last_asked(step)
    again = max(summary.settles, asked + view.terms(step).backoff) if LONG_AGO < asked >= summary.ended else None
    return reason.verdict(step.name, again)


def _last_asked(step: Step) -> datetime:
    return step.evidence.last_readback[0] if step.evidence and step.evidence.last_readback else LONG_AGO


@gives(reasons.UNREADABLE_EVENT)
def unreadable_event(view: View) -> Verdict | None:
    # A dead letter has no date, so it is left out when an earlier attempt is judged for a breach.
    if (n := view.known.dead_letter_n) and not view.before_attempt and view.unaccepted(reasons.UNREADABLE_EVENT, n):
        return reasons.UNREADABLE_EVENT.verdict()
    return None


@gives(reasons.UNEXPLAINED_EFFECT)
def unexplained_effect(view: View) -> Verdict | None:
    plan = view.known.plan.prepared
    if plan and plan.data.statement and view.unaccepted(reasons.UNEXPLAINED_EFFECT, plan.n):
        return reasons.UNEXPLAINED_EFFECT.verdict()
    return None


@gives(reasons.PLAN_MISSING)
def plan_missing(view: View) -> Verdict | None:
    return reasons.PLAN_MISSING.verdict() if view.known.plan.prepared is None else None


@gives(reasons.PLAN_CHANGED)
def plan_changed(view: View) -> Verdict | None:
    n = view.known.plan.changed_n
    return reasons.PLAN_CHANGED.verdict() if n and view.unaccepted(reasons.PLAN_CHANGED, n) else None


@gives(reasons.HELD, reasons.ACTION_FULL)
def held_or_full(view: View) -> Verdict | None:
    if view.known.held:
        return reasons.HELD.verdict()
    return reasons.ACTION_FULL.verdict() if view.known.is_full() and not view.before_attempt else None


@gives(reasons.POLICY_EXCEPTION)
def policy_exception(view: View) -> Verdict | None:
    if not view.known.exceptions:
        return None
    return _exception_verdict(view, reasons.POLICY_EXCEPTION, lambda it: it.category == "policy")


@gives(reasons.EXCEPTION_LACKS_INFORMATION, reasons.INFORMATION_REQUESTED)
def awaiting_information(view: View) -> Verdict | None:
    if not view.known.exceptions:
        return None
    return _exception_verdict(view, reasons.EXCEPTION_LACKS_INFORMATION, lambda it: bool(it.missing))


@gives(reasons.OTHER_EXCEPTION)
def other_exception(view: View) -> Verdict | None:
    if not view.known.exceptions:
        return None
    return _exception_verdict(view, reasons.OTHER_EXCEPTION, lambda it: True)


def _exception_verdict(view: View, reason: Reason, counts: Callable[[OpenException], bool]) -> Verdict | None:
    """The verdict for the earliest open exception that counts."""
    if not (counted := list(filter(counts, view.open_exceptions()))):
        return None
    first = min(counted, key=lambda it: it.entry)
    step = first.entry.data.step
    if first.category == "request":
        return replace(reasons.INFORMATION_REQUESTED.verdict(step), raised_as="business")
    clash_format = first.entry.format if first.code.lower() in OWN_WORDS else 0
    return replace(reason.verdict(step), reason=first.code, raised_as=first.category, clash_format=clash_format)


@gives(reasons.PERMISSION_DENIED, reasons.POLICY_DENIED, steps=(TRIED,))
def denied(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    error = _last_error(summary)
    if error == "permission":
        return reasons.PERMISSION_DENIED.verdict(step.name)
    return reasons.POLICY_DENIED.verdict(step.name) if error == "policy" else None


@gives(reasons.REJECTED_INPUT, reasons.CONFLICT, reasons.NOT_FOUND, steps=(TRIED,))
def rejected(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    error = _last_error(summary)
    if error == "invalid":
        return reasons.REJECTED_INPUT.verdict(step.name)
    # A conflict that is in doubt often means that the destination is still busy with our key. A resend is safe then.
    if error == "conflict" and not summary.in_doubt:
        return reasons.CONFLICT.verdict(step.name)
    if summary.last_ruled_out and view.terms(step).on_absent == "decide":
        return reasons.NOT_FOUND.verdict(step.name)
    return None


def _last_error(summary: StepSummary) -> str | None:
    return error_of(summary.last.failure.data) if summary.last and summary.last.failure else None


@gives(reasons.BUDGET_EXHAUSTED, reasons.DEADLINE_PASSED)
def out_of_budget(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.spent:
        terms = view.terms(step)
        if summary.spent >= terms.max_attempts or view.reached(summary.first_start + terms.retry_for):
            return reasons.BUDGET_EXHAUSTED.verdict(step.name)
    if step.undoes:
        return None
    most_calls = view.workflow.max_model_calls
    if most_calls is not None and view.known.model_calls - step.excused_calls > most_calls:
        return reasons.BUDGET_EXHAUSTED.verdict(step.name)
    return reasons.DEADLINE_PASSED.verdict(step.name) if deadline_passed(view, step) else None


def deadline_passed(view: View, step: Step) -> bool:
    known, deadline = view.known, view.known.prepared.deadline
    if deadline is None or (known.deadline_lifted and step.name not in known.deadline_stays_on):
        return False
    return view.reached(in_utc(deadline))


@gives(reasons.RESOURCE_LIMIT, reasons.INPUTS_CHANGED, reasons.APPROVAL_REQUIRED, reasons.APPROVAL_EXPIRED)
def awaiting_approval(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    approval, lifetime = view.known.approval, view.workflow.approval_lifetime
    if (over_limit := view.known.over_limit) and not step.undoes and (approval is None or approval.n < over_limit.n):
        return reasons.RESOURCE_LIMIT.verdict(step.name)
    if not step.undoes and view.known.inputs_changed():
        return reasons.INPUTS_CHANGED.verdict(step.name)
    terms = view.terms(step)
    if not (terms.approval or (step.spec and step.spec.approval) or (terms.approval_over and field_over(terms, step))):
        return None
    if approval is None or approval.n < max(step.defined_n, step.revised_n):
        return reasons.APPROVAL_REQUIRED.verdict(step.name)
    expired = lifetime is not None and view.reached(approval.time + lifetime)
    return reasons.APPROVAL_EXPIRED.verdict(step.name) if expired else None


def field_over(terms: Destination, step: Step) -> str | None:
    """The first field of `approval_over` that is not known to be within its limit. A debit may be written negative."""
    for name, limit in (terms.approval_over or {}).items():
        amount = step.payload.get(name)
        if type(amount) not in (int, Decimal) or not -(most := Decimal(str(limit))) <= amount <= most:  # type: ignore[operator]
            return name
    return None


@gives(reasons.PAUSED, reasons.SCHEDULED, reasons.BACKOFF)
def waiting(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    terms = view.terms(step)
    if terms.paused:
        return reasons.PAUSED.verdict(step.name)
    if not (step.not_before is view.known.not_before is LONG_AGO):
        start = step.not_before if step.undoes else later(step.not_before, view.known.not_before)
        if not view.reached(start):
            return reasons.SCHEDULED.verdict(step.name, start)
    if last := summary.last:
        until = last.end + _delay(view.known.action, step.name, summary.spent, terms)
        until = max(until, retry_at(last.failure)) if last.failure else until
        if not view.reached(until):
            return reasons.BACKOFF.verdict(step.name, until)
    return None


def _delay(action: str, step: str, n: int, terms: Destination) -> timedelta:
    """Exponential backoff with jitter. The jitter comes from a hash, so a replay gives the same delay."""
    full = min(terms.max_backoff // TICK, (terms.backoff // TICK) << min(n - 1, 64))
    draw = int.from_bytes(sha256(f"{action}\0{step}\0{n}".encode()).digest()[:8])
    return (full - draw % (full // 2 + 1)) * TICK


@gives(reasons.FIRST_ATTEMPT, reasons.SAFE_RETRY)
def ready(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    return (reasons.SAFE_RETRY if summary.attempts else reasons.FIRST_ATTEMPT).verdict(step.name)


@gives(reasons.EFFECTS_STANDING)
def effects_standing(view: View) -> Verdict | None:
    steps = view.known.stopped and unaccepted_effects(view)
    return reasons.EFFECTS_STANDING.verdict(steps[0].name) if steps else None


def unaccepted_effects(view: View) -> list[Step]:
    steps = _standing_effects(view) if view.known.stopped else ()
    return [step for step in steps if view.unaccepted(reasons.EFFECTS_STANDING, view.summary(step).effect_n, step)]


def _standing_effects(view: View) -> list[Step]:
    """The done steps that changed something outside and have not been undone."""
    done = (step for step in view.known.plan.steps.values() if not step.undoes and view.summary(step).done)
    changing = (step for step in done if step.effect not in ("none", "read"))
    standing = (step for step in changing if not ((undo := view.compensation_of(step)) and view.summary(undo).done))
    return sorted(standing, key=listing_order)


@gives(reasons.COMPENSATED, reasons.CANCELLED, reasons.REJECTED)
def stopped(view: View) -> Verdict | None:
    if not view.known.stopped:
        return None
    if any(view.summary(step).done and not step.undoes_reference for step in view.known.plan.compensations):
        return _closed(view, reasons.COMPENSATED)
    return _closed(view, reasons.REJECTED if view.known.stopped == "reject" else reasons.CANCELLED)


@gives(reasons.PLAN_OPEN)
def plan_open(view: View) -> Verdict | None:
    # Any step still left at this stage is stuck: it waits for a step that the plan lacks, or two wait for each other.
    plan, unconfirmed = view.known.plan, view.known.cache.unconfirmed
    if plan.open and view.known.not_before is not LONG_AGO and not view.reached(view.known.not_before):
        return reasons.SCHEDULED.verdict(None, view.known.not_before)
    if plan.open or (unconfirmed and any(map(view.is_left, unconfirmed.values()))):
        return reasons.PLAN_OPEN.verdict()
    return reasons.PLAN_OPEN.verdict() if plan.names_missing_step() else None


@gives(reasons.CONFIRMED, reasons.ACCEPTED)
def completed(view: View) -> Verdict | None:
    return _closed(view, reasons.CONFIRMED)


def _closed(view: View, reason: Reason) -> Verdict:
    unconfirmed = view.known.cache.unconfirmed
    skipped = unconfirmed and any(step.skipped for step in unconfirmed.values())
    if skipped or (view.known.accepted and _has_accepted_effect(view)):
        return replace(reason.verdict(), reason=reasons.ACCEPTED.code)
    return reason.verdict()


def _has_accepted_effect(view: View) -> bool:
    flawed = any(_is_flawed(view, step) for step in view.known.plan.steps.values())
    return flawed or bool(view.known.prepared.statement or (view.known.stopped and _standing_effects(view)))


def _is_flawed(view: View, step: Step) -> bool:
    return bool(view.duplicate_n(step) or (view.summary(step).wrong_n and not view.compensation_of(step)))
