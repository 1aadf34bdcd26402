"""The verdict table: one function a row, in order. `verdicts.py` says to which steps each group applies."""

from collections.abc import Callable
from datetime import datetime, timedelta
from hashlib import sha256

from ledger.rules.assessment.view import OpenException, Verdict, View
from ledger.rules.contract.model import Destination
from ledger.rules.events.times import LONG_AGO, in_utc
from ledger.rules.events.types import Readback
from ledger.rules.refusals import is_own_word
from ledger.rules.state.attempts import error_of, retry_at
from ledger.rules.state.plan import Step, listing_order
from ledger.rules.state.step_summary import StepSummary

# Rows 1 to 9: what a step's own evidence shows.


def duplicate_effect(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done and view.unaccepted("duplicate_effect", view.duplicate_n(step), step):
        return Verdict(1, "needs_decision", "duplicate_effect", "decide", step.name)
    return None


def wrong_effect(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.wrong_n and view.unaccepted("wrong_effect", summary.wrong_n, step) and not view.compensation_of(step):
        return Verdict(2, "needs_decision", "wrong_effect", "decide", step.name)
    return None


def evidence_conflict(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not summary.done:
        return None
    denied = summary.retracted >= summary.last_sign or summary.denied >= summary.last_sign + view.terms(step).settle
    if denied and not view.compensation_of(step):
        return Verdict(3, "needs_decision", "evidence_conflict", "decide", step.name)
    return None


def unauthorized_step(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    allowed = view.workflow.allowed_destinations
    if step.planned:
        n = step.defined_n if allowed is not None and step.destination not in allowed else 0
    else:
        n = summary.newest_n
    if n and view.unaccepted("unauthorized_step", n, step) and (view.known.plan.prepared or step.undoes):
        return Verdict(4, "blocked", "unauthorized_step", "decide", step.name)
    return None


def possible_duplicate(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not (summary.several and summary.done and step.evidence):
        return None
    authoritative = view.terms(step).lookup == "authoritative"
    counted = max(summary.denied, step.evidence.vouched, step.evidence.listed if authoritative else LONG_AGO)
    if counted >= summary.settles:
        return None
    return _ask(view, step, summary, Verdict(5, "outcome_unknown", "possible_duplicate", "decide"), authoritative)


def attempt_running(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.silent and not summary.done and view.in_flight(summary):
        return Verdict(6, "in_flight", "attempt_running", "wait", step.name, summary.silent.end)
    return None


def cannot_verify(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done or not summary.in_doubt or not step.evidence:
        return None
    lookup, result = view.terms(step).lookup, step.evidence.last_result
    no_answer = result == "inconclusive" or (result == "absent" and lookup != "authoritative")
    if lookup == "none" or (no_answer and _last_asked(step) >= summary.settles):
        return Verdict(7, "outcome_unknown", "cannot_verify", "decide", step.name)
    return None


def unconfirmed_attempt(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not summary.done and (summary.in_doubt or earlier_key_unchecked(view, step, summary)):
        return _ask(view, step, summary, Verdict(8, "outcome_unknown", "unconfirmed_attempt", "decide"), True)
    return None


def earlier_key_unchecked(view: View, step: Step, summary: StepSummary) -> bool:
    """The step is about to go out under a new key, and the readback for its earlier attempts got no answer.

    The destination cannot tell a new key from a new request, so a refusal that had an effect would be doubled.
    """
    evidence = step.evidence
    if summary.done or not (step.revised_n and summary.attempts and evidence and evidence.last_readback):
        return False
    if step.key in evidence.first_under or evidence.voided > step.revised_n:
        return False
    last = evidence.last_readback[1]
    unanswered = isinstance(last.data, Readback) and last.data.result == "inconclusive"
    return unanswered and last.n > step.revised_n and last.format > 1


def settles(view: View, step: Step, summary: StepSummary) -> datetime:
    """From when a person's look can rule the step out. A refusal that is in question needs its time to settle too."""
    if earlier_key_unchecked(view, step, summary):
        return max(summary.settles, summary.ended + view.terms(step).settle)
    return summary.settles


def unverified(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if summary.done and not summary.found and view.terms(step).verify and not view.compensation_of(step):
        verdict = Verdict(9, "awaiting_confirmation", "unverified", "decide")
        return _ask(view, step, summary, verdict, view.terms(step).lookup != "none")
    return None


def _ask(view: View, step: Step, summary: StepSummary, verdict: Verdict, destination_can_tell: bool) -> Verdict:
    """Sends the question to the destination where it can answer, and else leaves it with a person."""
    if not destination_can_tell:
        return Verdict(verdict.row, verdict.state, verdict.reason, "decide", step.name)
    asked = _last_asked(step)
    again = max(summary.settles, asked + view.terms(step).backoff) if LONG_AGO < asked >= summary.ended else None
    return Verdict(verdict.row, verdict.state, verdict.reason, "reconcile", step.name, again)


def _last_asked(step: Step) -> datetime:
    return step.evidence.last_readback[0] if step.evidence and step.evidence.last_readback else LONG_AGO


# Rows 10 to 15: what holds the whole action.


def unreadable_event(view: View) -> Verdict | None:
    # A dead letter has no date, so it is never among the records by which a past attempt is judged.
    if view.known.dead_letter_n and not view.past and view.unaccepted("unreadable_event", view.known.dead_letter_n):
        return Verdict(10, "needs_decision", "unreadable_event", "decide")
    return None


def plan_missing(view: View) -> Verdict | None:
    if view.known.plan.prepared is None:
        return Verdict(11, "awaiting_information", "plan_missing", "provide_information")
    return None


def plan_changed(view: View) -> Verdict | None:
    if view.known.plan.changed_n and view.unaccepted("plan_changed", view.known.plan.changed_n):
        return Verdict(12, "needs_decision", "plan_changed", "decide")
    return None


def held(view: View) -> Verdict | None:
    if view.known.held:
        return Verdict(12, "needs_decision", "held", "decide")
    if view.known.full and not view.past:
        return Verdict(12, "needs_decision", "action_full", "decide")
    return None


def policy_exception(view: View) -> Verdict | None:
    return _raised(view, 13, "blocked", "decide", lambda it: it.category == "policy") if view.known.exceptions else None


def awaiting_information(view: View) -> Verdict | None:
    if not view.known.exceptions:
        return None
    return _raised(view, 14, "awaiting_information", "provide_information", lambda it: bool(it.missing))


def other_exception(view: View) -> Verdict | None:
    return _raised(view, 15, "needs_decision", "decide", lambda it: True) if view.known.exceptions else None


def _raised(view: View, row: int, state: str, then: str, counts: Callable[[OpenException], bool]) -> Verdict | None:
    first = min(filter(counts, view.open_exceptions()), key=lambda it: it.entry, default=None)
    if first is None:
        return None
    if first.category == "request":
        return Verdict(row, state, first.code, then, first.entry.data.step, None, "business")
    clash_format = first.entry.format if is_own_word(first.code) else 0
    return Verdict(row, state, first.code, then, first.entry.data.step, None, first.category, clash_format)


# Rows 16 to 21: whether a step whose turn has come may be tried.


def denied(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if (error := _last_error(summary)) in ("permission", "policy"):
        return Verdict(16, "blocked", f"{error}_denied", "decide", step.name)
    return None


def rejected(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    error = _last_error(summary)
    if error == "invalid":
        return Verdict(17, "needs_decision", "rejected_input", "decide", step.name)
    # A conflict that is still in doubt is often the destination busy with this very key, and does not bar a resend.
    if error == "conflict" and not summary.in_doubt:
        return Verdict(17, "needs_decision", "conflict", "decide", step.name)
    if summary.last_ruled_out and view.terms(step).on_absent == "decide":
        return Verdict(17, "needs_decision", "not_found", "decide", step.name)
    return None


def _last_error(summary: StepSummary) -> str | None:
    return error_of(summary.last.failure.data) if summary.last and summary.last.failure else None


def out_of_budget(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    terms, known, most_calls = view.terms(step), view.known, view.workflow.max_model_calls
    if (
        summary.spent and (summary.spent >= terms.max_attempts or view.reached(summary.first_start + terms.retry_for))
    ) or (most_calls is not None and not step.undoes and known.model_calls - step.excused_calls > most_calls):
        return Verdict(18, "needs_decision", "budget_exhausted", "decide", step.name)
    if not step.undoes and deadline_passed(view, step):
        return Verdict(18, "needs_decision", "deadline_passed", "decide", step.name)
    return None


def deadline_passed(view: View, step: Step) -> bool:
    known, deadline = view.known, view.known.prepared.deadline
    if deadline is None or (known.deadline_lifted and step.name not in known.deadline_stays_on):
        return False
    return view.reached(in_utc(deadline))


def awaiting_approval(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    approval, lifetime = view.known.approval, view.workflow.approval_lifetime
    if not step.undoes and view.known.inputs_changed():
        reason = "inputs_changed"
    elif not (view.terms(step).approval or (step.spec and step.spec.approval)):
        return None
    elif approval is None or approval.n < max(step.defined_n, step.revised_n):
        reason = "approval_required"
    elif lifetime is not None and view.reached(approval.time + lifetime):
        reason = "approval_expired"
    else:
        return None
    return Verdict(19, "awaiting_approval", reason, "decide", step.name)


def waiting(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    terms = view.terms(step)
    if terms.paused:
        return Verdict(20, "waiting", "paused", "wait", step.name)
    if last := summary.last:
        until = last.end + _delay(view.known.action, step.name, summary.spent, terms)
        until = max(until, retry_at(last.failure)) if last.failure else until
        if not view.reached(until):
            return Verdict(20, "waiting", "backoff", "wait", step.name, until)
    return None


def _delay(action: str, step: str, n: int, terms: Destination) -> timedelta:
    """Between half the full delay and all of it: spread over actions, and the same each time for one."""
    tick = timedelta(microseconds=1)
    full = min(terms.max_backoff // tick, (terms.backoff // tick) << min(n - 1, 64))
    draw = int.from_bytes(sha256(f"{action}\0{step}\0{n}".encode()).digest()[:8])
    return (full - draw % (full // 2 + 1)) * tick


def ready(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    return Verdict(21, "ready", "safe_retry" if summary.attempts else "first_attempt", "attempt", step.name)


# Rows 22 to 25: how it ends, once no step has more to say.


def effects_standing(view: View) -> Verdict | None:
    for step in unaccepted_effects(view):
        return Verdict(22, "needs_decision", "effects_standing", "decide", step.name)
    return None


def unaccepted_effects(view: View) -> list[Step]:
    steps = _standing(view) if view.known.stopped else ()
    return [step for step in steps if view.unaccepted("effects_standing", view.summary(step).effect_n, step)]


def _standing(view: View) -> list[Step]:
    """The done steps that changed something outside and have not been undone."""
    done = (step for step in view.known.plan.steps.values() if not step.undoes and view.summary(step).done)
    changing = (step for step in done if step.effect not in ("none", "read"))
    return sorted(
        (step for step in changing if not ((undo := view.compensation_of(step)) and view.summary(undo).done)),
        key=listing_order,
    )


def stopped(view: View) -> Verdict | None:
    if not view.known.stopped:
        return None
    if any(view.summary(step).done for step in view.known.plan.compensations):
        return _closed(view, 23, "compensated", "compensated")
    return _closed(view, 23, "cancelled", "rejected" if view.known.stopped == "reject" else "cancelled")


def plan_open(view: View) -> Verdict | None:
    # A step that is left here waits for one that the plan lacks, or for one that waits for it in turn.
    left = (step for step in view.known.cache.unconfirmed.values() if step.planned and not step.skipped)
    if view.known.plan.open or any(left) or view.known.plan.names_missing_step():
        return Verdict(24, "waiting", "plan_open", "wait")
    return None


def completed(view: View) -> Verdict | None:
    return _closed(view, 25, "completed", "confirmed")


def _closed(view: View, row: int, state: str, reason: str) -> Verdict:
    known = view.known
    accepted = any(step.skipped for step in known.cache.unconfirmed.values()) or (
        bool(known.accepted)
        and (
            any(_is_flawed(view, step) for step in known.plan.steps.values()) or bool(known.stopped and _standing(view))
        )
    )
    return Verdict(row, state, "accepted" if accepted else reason, "none")


def _is_flawed(view: View, step: Step) -> bool:
    return bool(view.duplicate_n(step) or (view.summary(step).wrong_n and not view.compensation_of(step)))


StepRow = Callable[[View, Step, StepSummary], Verdict | None]
ActionRow = Callable[[View], Verdict | None]

EVIDENCE: tuple[StepRow, ...] = (
    duplicate_effect,  # 1
    wrong_effect,  # 2
    evidence_conflict,  # 3
    unauthorized_step,  # 4
    possible_duplicate,  # 5
    attempt_running,  # 6
    cannot_verify,  # 7
    unconfirmed_attempt,  # 8
    unverified,  # 9
)
HOLDS: tuple[ActionRow, ...] = (
    unreadable_event,  # 10
    plan_missing,  # 11
    plan_changed,  # 12
    held,  # 12
    policy_exception,  # 13
    awaiting_information,  # 14
    other_exception,  # 15
)
READINESS: tuple[StepRow, ...] = (
    denied,  # 16
    rejected,  # 17
    out_of_budget,  # 18
    awaiting_approval,  # 19
    waiting,  # 20
    ready,  # 21
)
ENDINGS: tuple[ActionRow, ...] = (
    effects_standing,  # 22
    stopped,  # 23
    plan_open,  # 24
    completed,  # 25
)
HOLDS_ON_COMPENSATIONS: tuple[ActionRow, ...] = (unreadable_event, held)
# So that a step is not put to rows that cannot hold for it.
_IF_UNDONE = (attempt_running, cannot_verify, unconfirmed_attempt)
EVIDENCE_OF_DONE = tuple(row for row in EVIDENCE if row not in _IF_UNDONE)
EVIDENCE_OF_UNDONE = (unauthorized_step, *_IF_UNDONE)
OF_UNTRIED = (unauthorized_step,)
