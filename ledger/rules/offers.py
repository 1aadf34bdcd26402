"""What may be decided now, and what must not be done. Both are found by putting trial requests to the real rules."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.assessment.assess import Assessment
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES, Choice, ChoiceName
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.types import Decision, Started, StepSpec
from ledger.rules.reasons import SHARED_REFERENCE
from ledger.rules.requests.decisions import DecisionContext, acceptable_now, judge_decision, retriable_now
from ledger.rules.requests.permits import judge_permit
from ledger.rules.state.step import Step

# No real name has a control character, so this stands for "something new" in a trial decision.
_NEW = "\0"
_TRIAL_VALUES: dict[str, dict[str, Any]] = {
    "fields": {"fields": {_NEW: _NEW}},
    "needs": {"needs": (_NEW,)},
    "with": {"with_": StepSpec(name=_NEW)},
}


class Offer(Struct, frozen=True, kw_only=True):
    """A decision that would be granted now."""

    choice: ChoiceName
    step: str | None
    code: str | None
    needs: str | None
    """The field that the decider must fill in."""
    does: str


class Prohibition(Struct, frozen=True, kw_only=True):
    step: str
    do_not: str
    why: str


def offers(case: Case, version: ContractVersion, now: datetime, actor: str | None = None) -> list[Offer]:
    """For `actor`, or for anyone whom the contract authorises."""
    if case.erased:
        return []
    context = case.decision_context(Decision(actor=actor or _NEW, choice="hold", reason=_NEW), version, now)
    contract = version.contract
    return [
        Offer(choice=choice.name, step=trial.step, code=trial.code, needs=choice.requires, does=choice.does)
        for choice in CHOICES.values()
        if not contract.roles or any(choice.name in role.may for role in contract.roles.values())
        for trial in _trials(context, choice)
        if judge_decision(replace(context, decision=trial), anyone=actor is None).granted
    ]


def _trials(context: DecisionContext, choice: Choice) -> Iterator[Decision]:
    """A decision for each step or code that the choice could be about."""
    view, actor = context.view, context.decision.actor
    fields = _TRIAL_VALUES.get(choice.requires, {choice.requires: _NEW}) if choice.requires else {}
    if choice.name == "amend" and (amendable := context.authority.amendable_by(actor)):
        fields = {"fields": {amendable[0]: _NEW}}
    trial = Decision(actor=actor, choice=choice.name, reason=_NEW, **fields)
    if choice.one_step:
        yield from (replace(trial, step=step.name) for step in view.known.plan.listed())
    elif choice.name == "resolve":
        yield from (replace(trial, code=code) for code in sorted({each.code for each in view.open_exceptions()}))
    elif choice.name == "accept":
        for code, steps in sorted(acceptable_now(view).items()):
            yield from _one_step_each(replace(trial, code=code), steps)
    elif choice.name == "retry":
        yield from _one_step_each(trial, retriable_now(view))
    else:
        yield trial


def _one_step_each(trial: Decision, steps: list[str]) -> list[Decision]:
    """One trial for each step if there are several. A decision that names no step would cover them all at once."""
    return [replace(trial, step=name) for name in steps] if len(steps) > 1 else [trial]


def prohibitions(view: Assessment) -> list[Prohibition]:
    return [each for step in view.known.plan.listed() for each in _prohibited(view, step)]


def _prohibited(view: Assessment, step: Step) -> Iterator[Prohibition]:
    summary, name = view.summary(step), step.name
    permit = judge_permit(view, Started(step=name, attempt=_NEW))
    if permit.name == SHARED_REFERENCE.code and summary.done:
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
