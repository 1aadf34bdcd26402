"""What may be decided, what is suggested and what must not be done. Each is found by trial requests to the rules."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.failed_runs import runner_gave_up
from ledger.rules.assessment.reversals import effect_reversed, must_say_which, reversal_confirmed
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES, Choice, ChoiceName
from ledger.rules.contract.model import Contract, ContractVersion
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.types import Decision, Started, StepSpec
from ledger.rules.reasons import SHARED_REFERENCE
from ledger.rules.requests.context import NEW, DecisionContext
from ledger.rules.requests.decisions import acceptable_now, judge_decision, retriable_now
from ledger.rules.requests.permits import judge_permit
from ledger.rules.state.attempts import Attempt, error_of
from ledger.rules.state.step import Step

_TAKEN = "taken"  # The destination's answer was no error.
_MOST_REFERENCES = 10  # Of one step, in offers.
_TRIAL_VALUES: dict[str, dict[str, Any]] = {
    "fields": {"fields": {NEW: NEW}},
    "needs": {"needs": (NEW,)},
    "with": {"with_": StepSpec(name=NEW)},
}


class Offer(Struct, frozen=True, kw_only=True):
    """A decision that would be granted now."""

    choice: ChoiceName
    step: str | None
    code: str | None
    needs: str | None
    """The field that the decider must fill in."""
    does: str
    reference: str | None = None
    """The one duplicate that a compensation would undo, or the effect that `confirm_done` would say stands."""


class Suggestion(Struct, frozen=True, kw_only=True):
    """The way forward for a step whose destination may keep giving an old answer for its key."""

    step: str
    why: str
    choice: ChoiceName | None = None
    """The decision to make now. Null while something else must come first, or if the reader may not make it."""
    new_key: bool = False


class Prohibition(Struct, frozen=True, kw_only=True):
    step: str
    do_not: str
    why: str


def offers(case: Case, version: ContractVersion, now: datetime, actor: str | None = None) -> list[Offer]:
    """For `actor`, or for anyone whom the contract authorises."""
    if case.erased:
        return []
    context = case.decision_context(Decision(actor=actor or NEW, choice="hold", reason=NEW), version, now)
    return [
        _offer(context, choice, trial)
        for choice in CHOICES.values()
        if _somebody_may(version.contract, choice.name)
        for trial in _trials(context, choice)
        if judge_decision(replace(context, decision=trial), anyone=actor is None).granted
    ]


def _offer(context: DecisionContext, choice: Choice, trial: Decision) -> Offer:
    reference = None if choice.requires == "reference" else trial.reference
    does = _does(context, choice, reference)
    return Offer(
        choice=choice.name, step=trial.step, code=trial.code, needs=choice.requires, does=does, reference=reference
    )


def _does(context: DecisionContext, choice: Choice, reference: str | None) -> str:
    if choice.name == "compensate" and reference:
        return "Adds a step that undoes this one effect. Another stands, and the action is not stopped."
    if choice.name == "confirm_done" and reference:
        return "Records that you saw this effect standing. The one that came back then no longer counts."
    if choice.name == "compensate":
        return "Stops the action, and adds a step that undoes this one."
    if choice.name == "retry" and runner_gave_up(context.view):
        return "Has the runners run the workflow's function again. It permits no call that is not permitted already."
    return choice.does


def _somebody_may(contract: Contract, choice: str) -> bool:
    return not contract.roles or any(choice in role.may for role in contract.roles.values())


def _trials(context: DecisionContext, choice: Choice) -> Iterator[Decision]:
    """A decision for each step or code that the choice could be about."""
    view, actor = context.view, context.decision.actor
    fields = _TRIAL_VALUES.get(choice.requires, {choice.requires: NEW}) if choice.requires else {}
    if choice.name == "amend" and (amendable := context.authority.amendable_by(actor)):
        fields = {"fields": {amendable[0]: NEW}}
    trial = Decision(actor=actor, choice=choice.name, reason=NEW, **fields)
    if choice.one_step:
        for step in view.known.plan.listed():
            yield from (replace(trial, step=step.name, reference=each) for each in _references(view, choice, step))
    elif choice.name == "resolve":
        yield from (replace(trial, code=code) for code in sorted({each.code for each in view.open_exceptions()}))
    elif choice.name == "accept":
        for code, steps in sorted(acceptable_now(view).items()):
            yield from _one_step_each(replace(trial, code=code), steps)
    elif choice.name == "retry":
        yield from _one_step_each(trial, retriable_now(view))
    else:
        yield trial


def _references(view: Assessment, choice: Choice, step: Step) -> list[str | None]:
    """The references to try. To strike one out, the decider says which, so one that may be struck is enough."""
    standing: list[str | None] = list(islice(view.standing_references(step), _MOST_REFERENCES))
    if choice.name == "strike_reference":
        return (standing or list(step.references))[:1]
    if choice.name == "confirm_done" and must_say_which(view, step):
        return list(islice(view.references(step), _MOST_REFERENCES))
    return [None, *standing] if choice.name == "compensate" and len(standing) > 1 else [None]


def _one_step_each(trial: Decision, steps: list[str]) -> list[Decision]:
    """One trial for each step if there are several. A decision that names no step would cover them all at once."""
    return [replace(trial, step=name) for name in steps] if len(steps) > 1 else [trial]


def suggestions(case: Case, version: ContractVersion, now: datetime, actor: str | None = None) -> list[Suggestion]:
    """Leads to `retry` with `new_key` where a destination may replay a reversed success, or a stored error."""
    listed = case.known.plan.listed()
    steps = [step for step in listed if step.reversals or (step.evidence and len(step.evidence.attempts) > 1)]
    if not steps:
        return []
    trial = Decision(actor=actor or NEW, choice="retry", new_key=True, reason=NEW)
    context = case.decision_context(trial, version, now)
    return [
        _suggestion(replace(context, decision=replace(trial, step=step.name)), step, replayed, anyone=actor is None)
        for step in steps
        if context.view.is_left(step) and (replayed := _replayed_answer(context.view, step))
    ]


def _suggestion(context: DecisionContext, step: Step, replayed: str, *, anyone: bool) -> Suggestion:
    view = context.view
    summary, verdict = view.summary(step), view.verdict_of(step)
    if summary.in_doubt:
        # Only the present key keeps a second effect out, so a new one is not even mentioned.
        look = f"look for the effect from {stamp_rounded_up(summary.settles)}, and confirm what you see"
        then = f"The step may have taken effect all the same. Unless a readback settles that, {look}"
        return Suggestion(step=step.name, why=f"{replayed}. {then}. Then read the case again")
    if verdict.kind.on_its_way:
        then = "Workers will go on under that key until the step stops for a decision. Read the case again then"
        return Suggestion(step=step.name, why=f"{replayed}. {then}")
    if not judge_decision(context, anyone=True).granted:
        return Suggestion(step=step.name, why=f"{replayed}. Read the case again once nothing else holds the step")
    why = f"{replayed}. No attempt is in doubt. If the cause is mended and the step is wanted, retry it under a new key"
    if _somebody_may(context.authority, "retry") and judge_decision(context, anyone=anyone).granted:
        return Suggestion(step=step.name, why=why, choice="retry", new_key=True)
    return Suggestion(step=step.name, why=f"{why}. That takes a role that may `retry`")


def _replayed_answer(view: Assessment, step: Step) -> str | None:
    if effect_reversed(view, step, view.summary(step)):
        return None
    if reversal_confirmed(view, step, view.summary(step)):
        return f"the destination may answer the old key of the step {step.name!r} with the success that was reversed"
    return _replayed_error(view, step)


def _replayed_error(view: Assessment, step: Step) -> str | None:
    """Says so if the last two answers under the step's key are one error, at a destination that remembers keys.

    One such answer is not enough. Some destinations store only successes, and there the old key is the safer one.
    """
    terms = view.terms(step)
    if not (terms.key_lifetime and step.evidence):
        return None
    attempts = (each for facts in step.evidence.attempts for each in facts.attempts(terms) if each.key == step.key)
    answers = [answer for answer in map(_answer_to_key, attempts) if answer]
    times = len(list(takewhile(lambda answer: answer == answers[-1], reversed(answers))))
    if times < 2 or answers[-1] == _TAKEN:
        return None
    what = f"the destination remembers keys, and has given the step {step.name!r} the same error {times:,} times"
    return f"{what} under its key ({answers[-1]}), so it is probably replaying a stored answer"


def _answer_to_key(attempt: Attempt) -> str | None:
    """What the destination may have stored for the key. None if this attempt does not tell.

    A timeout brings no answer. A rate limit, a refused login, a busy key and a gateway's 502 or 503 say that the
    request was not taken up, so they are not its stored result.
    """
    if attempt.failure is None:
        return _TAKEN if attempt.success else None
    error, status = error_of(attempt.failure.data), attempt.failure.data.status
    if error == "invalid" or (error == "server_error" and status in (None, 500)):
        return f"HTTP {status}" if status else error
    return _TAKEN if error == "pending" else None


def prohibitions(view: Assessment) -> list[Prohibition]:
    return [each for step in view.known.plan.listed() for each in _prohibited(view, step)]


def _prohibited(view: Assessment, step: Step) -> Iterator[Prohibition]:
    summary, name = view.summary(step), step.name
    permit = judge_permit(view, Started(step=name, attempt=NEW))
    if effect_reversed(view, step, summary):
        why = "its effect may have been reversed, and nobody has confirmed what stands"
        yield Prohibition(step=name, do_not=f"take {name!r} for done, undo it, or run it again", why=why)
    elif permit.name == SHARED_REFERENCE.code and summary.done:
        why = "its reference is another step's, so it may have had no effect of its own"
        yield Prohibition(step=name, do_not=f"take {name!r} for done, or run it again", why=why)
    elif summary.done:
        yield Prohibition(step=name, do_not=f"run {name!r} again", why="it is done, so that makes a second effect")
    elif summary.in_doubt and permit.granted:
        yield Prohibition(step=name, do_not=f"send {name!r} under another key", why="only its own key makes that safe")
    elif summary.in_doubt:
        why = f"it may have taken effect, and an absence proves nothing before {stamp_rounded_up(summary.settles)}"
        if view.now >= summary.settles:
            why = "it may have taken effect, and nothing has ruled that out"
        yield Prohibition(step=name, do_not=f"retry {name!r}, or treat it as failed", why=why)
    elif not permit.granted:
        yield Prohibition(step=name, do_not=f"run {name!r}", why=permit.why)
