"""Puts a verdict into words: the `why` of its reason, or a special sentence where that one would mislead."""

from collections.abc import Callable
from functools import cache
from itertools import islice
from string import Formatter

from ledger.rules import reasons
from ledger.rules.assessment import evidence_words
from ledger.rules.assessment.conditions import field_over
from ledger.rules.assessment.controls import open_changes, references_of_others
from ledger.rules.assessment.failed_runs import last_failure, runner_gave_up
from ledger.rules.assessment.view import View
from ledger.rules.events.times import stamp_rounded_up
from ledger.rules.events.types import SharedReference
from ledger.rules.events.values import Fields, changed_fields, same, to_json
from ledger.rules.state.intents import Compared, compared_in
from ledger.rules.state.step import Step
from ledger.rules.verdict import Reason, Verdict

AMBIGUOUS_REVERSAL = "a callback says `reversed`, and names "  # How `explain_ambiguity` begins its dead letter.


def explain(view: View, verdict: Verdict) -> str:
    """Why the verdict is what it is, and what would move it on."""
    why = _explain(view, verdict)
    if verdict.next == "reconcile" and runner_gave_up(view):  # Its own reason would be hidden by this one.
        return f"{why}; no runner will ask, because the workflow's function keeps failing ({last_failure(view)})"
    if verdict.state == "ready" and view.known.submitted:
        return (
            f"{why}; if this lasts, see that a runner has the workflow {view.known.prepared.workflow!r}, with this step"
        )
    return why


def _explain(view: View, verdict: Verdict) -> str:
    if verdict.raised_as:
        return _explain_exception(view, verdict)
    step = view.known.plan.steps.get(verdict.step or "")
    if verdict.next == "attempt" and view.known.imported:
        return (
            f"the step {verdict.step!r} has had no effect so far; the action was imported, and its own engine runs it"
        )
    reason = verdict.kind if verdict.reason == verdict.kind.code else reasons.BY_CODE[verdict.reason]
    if reason is reasons.PLAN_OPEN and not view.known.plan.open:
        return "a step's `after` names one that the plan lacks, or that waits for it in turn; add that step, or cancel"
    if reason is reasons.PLAN_OPEN and view.known.submitted:
        what = f"the function of the workflow {view.known.prepared.workflow!r} has still to run to its end"
        return f"{what}; if this lasts, see that a runner has that workflow, and that the function runs a step"
    if reason is reasons.ACCEPTED and view.known.prepared.statement:
        return f"{_row(view)} shows an effect that no step made, and a person has accepted it"
    if reason is reasons.UNREADABLE_EVENT and view.known.dead_letter_error.startswith(AMBIGUOUS_REVERSAL):
        what = "a reversal names several steps, and one of them is this action's"
        return f"{what}; read the action's dead letters, give the step that it means a `reversed` readback, then accept"
    if step and (special := _special_case(view, reason, step) or _other_name(view, reason, step)):
        return special
    words = {}
    for name in _names_in(reason.why):
        words[name] = _WORDS[name](view, verdict, step)
    why = reason.why.format_map(words)
    if step and reason is reasons.DUPLICATE_EFFECT:
        return why + evidence_words.beside_a_duplicate(view, step)
    # Whatever it is asked for, one approval also lets the amount through.
    return why + _amount_over(view, step) if step and verdict.state == "awaiting_approval" else why


def _amount_over(view: View, step: Step) -> str:
    terms = view.terms(step)
    if (field := field_over(terms, step)) is None:
        return ""
    amount = to_json(step.payload[field]).decode()[:60] if field in step.payload else "missing"
    return f" ({field} is {amount}, and only a number up to {(terms.approval_over or {})[field]} needs no approval)"


@cache
def _names_in(sentence: str) -> tuple[str, ...]:
    return tuple(name for _, name, _, _ in Formatter().parse(sentence) if name)


# What each name in a reason's `why` stands for. Only those that it uses are worked out.
_WORDS: dict[str, Callable[[View, Verdict, Step | None], str]] = {
    "step": lambda view, verdict, step: f"the step {verdict.step!r}",
    "destination": lambda view, verdict, step: (
        repr(step.destination) if step and step.destination != "default" else "the destination"
    ),
    "settles": lambda view, verdict, step: stamp_rounded_up(view.summary(step).settles) if step else "",
    "references": lambda view, verdict, step: ", ".join(islice(view.standing_references(step), 10)) if step else "",
    "not_before": lambda view, verdict, step: stamp_rounded_up(verdict.not_before) if verdict.not_before else "",
    "when": lambda view, verdict, step: f" from {stamp_rounded_up(verdict.not_before)}" if verdict.not_before else "",
    "resource": lambda view, verdict, step: repr(view.known.resource),
    "holder": lambda view, verdict, step: f"the action {verdict.waits_for!r}",
    "shared": lambda view, verdict, step: _shared(view, step) if step else "",
    "changed": lambda view, verdict, step: _changed(view, step) if step else "",
    "over_limit": lambda view, verdict, step: _over_limit(view),
    "failure": lambda view, verdict, step: last_failure(view),
    "reversal": lambda view, verdict, step: evidence_words.reversal(view, step) if step else "",
    "row": lambda view, verdict, step: _row(view),
}


def _row(view: View) -> str:
    statement = view.known.prepared.statement
    assert statement
    return f"row {', '.join(map(str, statement.rows[:1])) or '?'} of the statement {statement.file[:255]!r}"


def _shared(view: View, step: Step) -> str:
    first = references_of_others(view, step)[0]
    whose = f"the step {first.its_step!r} of {first.action!r}" if first.its_step else f"the erased {first.action!r}"
    return f"the reference {first.reference!r}, which {whose} already had"


def why_not_undone(shared: SharedReference) -> str:
    if shared.undone:
        return f"{shared.action!r} was given its reference too, and may have undone it; if not, use a new action"
    return f"its effect belongs to {shared.action!r}, and can be undone only there"


def _changed(view: View, step: Step) -> str:
    first = open_changes(view, step)[0]
    return differences(step.payload, first.data.payload, compared_in(step, first))


def differences(recorded: Fields, asked: Fields, fields: Compared) -> str:
    def shown(payload: Fields, name: str) -> str:
        return to_json(payload[name]).decode()[:60] if name in payload else "missing"

    names = (name for name in changed_fields(recorded, asked) if fields is True or name in fields)
    return "; ".join(f"{name[:60]} is {shown(asked, name)}, not {shown(recorded, name)}" for name in islice(names, 3))


def _over_limit(view: View) -> str:
    assert view.known.over_limit
    over = view.known.over_limit.data
    others = ", ".join(map(repr, over.others))
    limit = f"{over.limit:,} in {over.period}"
    return f"the limit for actions on the resource {view.known.resource!r} is {limit}, and others include {others}"


def is_tool_call(view: View, step: Step) -> bool:
    """Nothing marks the call of an agent's tool, but the guard names its action and its one step in this way."""
    return step.name == "call" and view.known.action.startswith(f"{view.known.prepared.workflow}/")


def _may_be_refused_locally(view: View, step: Step) -> bool:
    """A tool checks its arguments before it calls the destination. Only a status shows that the call was made."""
    last = view.summary(step).last
    return is_tool_call(view, step) and not (last and last.failure and last.failure.data.status)


def _special_case(view: View, reason: Reason, step: Step) -> str | None:
    name = f"the step {step.name!r}"
    if reason is reasons.EFFECT_REVERSED:
        return evidence_words.which_stands(view, step)
    if reason is reasons.REJECTED_INPUT and _may_be_refused_locally(view, step):
        return "the tool's arguments were not accepted; amend them, or skip the step"
    if reason is reasons.PAYLOAD_CHANGED and view.summary(step).done:
        what = f"{name} is done, and was asked for again with another payload ({_changed(view, step)})"
        return f"{what}; accept that the second stays unsent, and give it a new action ID if it is wanted too"
    whole = (each for each in step.compensations if not each.undoes_reference)
    if reason is reasons.EFFECTS_STANDING and any(view.summary(each).done for each in whole):
        return f"{name} was undone, but another attempt of it came to light; if it had no effect, accept"
    if reason is reasons.EFFECTS_STANDING and (shared := view.known.bar_to_undoing(step)):
        return f"the action is stopped, and {name} cannot be compensated: {why_not_undone(shared)}; accept that"
    if reason is reasons.SHARED_REFERENCE and view.may_be_undone(step):
        what = f"{name} was given {_shared(view, step)}, and its compensation may have undone that step's effect"
        return f"{what}; check whether that was wanted, and whether it was undone twice, before you accept"
    if reason is reasons.DUPLICATE_EFFECT and step.undoes and len(view.references(step)) < 2:
        return f"{evidence_words.undone_twice(view, step, step.undoes)}; put that right, then accept"
    if reason is reasons.DUPLICATE_EFFECT and (step.undoes or view.compensation_of(step)):
        references = ", ".join(islice(view.standing_references(step), 10))
        return f"{name} took effect more than once ({references}); undo the extra one by other means, then accept"
    if reason is reasons.EVIDENCE_CONFLICT and (statement := evidence_words.lacking_statement(view, step)):
        return f"{name} was reported done, and {statement}; look for it, and confirm whether it is there"
    if reason is reasons.UNCONFIRMED_ATTEMPT and not view.summary(step).in_doubt:
        what = f"{name} has a new key, and the destination did not say whether an earlier one had an effect"
        return f"{what}; ask again, or have a person look and confirm"
    return _wrong_effect(view, step) if reason is reasons.WRONG_EFFECT else None


def _other_name(view: View, reason: Reason, step: Step) -> str | None:
    return evidence_words.duplicate_or_other_name(view, step) if reason is reasons.DUPLICATE_EFFECT else None


def _wrong_effect(view: View, step: Step) -> str | None:
    name, observed = f"the step {step.name!r}", evidence_words.observed_differences(step)
    callback = evidence_words.under_earlier_key(step)
    if any(not same(sent, step.payload) for sent in step.earlier_keys().values()):
        shown = observed or callback
        what = f"{name} took effect, but not with its present payload" + (f" ({shown})" if shown else "")
        return f"{what}; see what was sent under its earlier key, then compensate it, or accept it as it is"
    if callback and not observed:
        what = f"{name} has a new key, and {callback}, so it may have two; look under both keys"
        return f"{what}, then `confirm_as_planned` if just the planned one is there, or `confirm_done` each reference"
    if not observed:
        return None
    clear = "" if view.summary(step).sent_wrong else "; if the readback is mistaken, `confirm_as_planned`"
    return f"{name} took effect, but not as planned ({observed}); compensate it, or accept it as it is{clear}"


def _explain_exception(view: View, verdict: Verdict) -> str:
    raised = [each for each in view.open_exceptions() if each.code == verdict.reason]
    missing = ", ".join(dict.fromkeys(name for each in raised for name in each.missing))
    if raised[0].category == "request":
        return reasons.INFORMATION_REQUESTED.why.format(missing=missing)
    message = raised[0].entry.data.message
    cause = f"the workflow raised {verdict.reason}" + (f" ({message[:300]})" if message else "")
    return f"{cause}; provide {missing}" if missing else f"{cause}; its owner must resolve it, or stop the action"
