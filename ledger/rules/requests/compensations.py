"""Whether a person may have a step undone, or one of its duplicate effects."""

from itertools import islice

from ledger.rules.assessment import conditions, evidence_words
from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.explain import why_not_undone
from ledger.rules.entry import GRANTED, Covers, Ruling
from ledger.rules.requests.context import DecisionContext, key_taken, nothing, refuse_if_in_doubt, refuse_if_reversed
from ledger.rules.state.step import Step, as_compensation, key_of


def compensate(context: DecisionContext) -> Ruling:
    view, step, new, reference = context.view, context.step, context.decision.with_, context.decision.reference
    assert new
    if step is None or not view.summary(step).done:
        return Ruling("not_done", f"the step {context.decision.step_name!r} is not known to be done")
    if refusal := refuse_if_reversed(view, step):
        return refusal
    if len(step.references) < 2 and all(each == reference for each in step.references):
        reference = None  # To undo a step's only effect is to undo the step.
    if refusal := _refuse_one_effect(view, step, reference) if reference else _refuse_whole_step(view, step):
        return refusal
    if shared := view.known.bar_to_undoing(step):
        return Ruling("shared_reference", why_not_undone(shared))
    if step.undoes:
        return nothing("to undo a compensation, start a new action")
    if context.authority.destination(step.destination).unique_references and not step.references:
        why = "with no reference, its effect may be another step's; give that first, with `confirm_done --reference`"
        return Ruling("condition_unmet", why)
    steps = view.known.plan.steps
    if new.name in steps:
        return nothing(f"there is a step {new.name!r} already; give the compensation a new name")
    if never := [name for name in new.after or () if not _will_be_done(view, steps.get(name))]:
        return nothing(f"the compensation would wait for {', '.join(never)}, which will not be done")
    granted = Ruling(GRANTED, covers=Covers(one_effect=reference is not None))
    return key_taken(view, key_of(view.known.action, as_compensation(new, step))) or granted


def _refuse_whole_step(view: Assessment, step: Step) -> Ruling | None:
    summary, unfinished = view.summary(step), (each for each in step.compensations if _is_unfinished(view, each))
    if standing := view.compensation_of(step) or next(unfinished, None):
        return _undone_by(standing)
    if conditions.duplicate_effect(view, step, summary) or conditions.possible_duplicate(view, step, summary):
        why = "it may have had several effects; count them, and undo any extra one first, with `--reference`"
        return Ruling("outcome_unknown", why)
    if view.references(step) and not view.standing_references(step):
        return Ruling("already_compensated", "each of its effects has been undone already")
    return None


def _refuse_one_effect(view: Assessment, step: Step, reference: str) -> Ruling | None:
    if reference not in view.references(step):
        known = ", ".join(islice(view.references(step), 10)) or "none"
        return Ruling("not_done", f"the step {step.name!r} has no effect {reference!r}; it has {known}")
    for each in step.compensations:
        if each.undoes_reference in (None, reference) and (view.summary(each).done or _is_unfinished(view, each)):
            return _undone_by(each)
    if step.reversals and (gone := [each for each in view.standing_references(step) if each in step.reversals.gone]):
        why = f"{gone[0]!r} was reversed, and a later attempt may only have been answered with it again"
        return Ruling("outcome_unknown", f"{why}; if so, `strike_reference`")
    if view.standing_references(step).keys() <= {reference}:
        why = f"{reference!r} is the one effect that stands; to undo the step itself, give no reference"
        return Ruling("condition_unmet", why)
    if conditions.evidence_conflict(view, step, view.summary(step)):
        return Ruling("outcome_unknown", "later evidence denies the step; `confirm_done` or `confirm_absent` first")
    return _refuse_if_none_may_stand(view, step)


def _refuse_if_none_may_stand(view: Assessment, step: Step) -> Ruling | None:
    names = view.other_names(step)
    if not names or len(view.extras_undone(step)) + 1 < len(view.references(step)) - len(names):
        return None
    why = f"{evidence_words.may_be_other_names(names)}, so this may undo the last effect"
    return Ruling("condition_unmet", f"{why}; {evidence_words.SETTLE_THE_NAMES}")


def _undone_by(compensation: Step) -> Ruling:
    what = repr(compensation.undoes_reference) if compensation.undoes_reference else "it"
    return Ruling("already_compensated", f"the step {compensation.name!r} undoes {what} already")


def _is_unfinished(view: Assessment, compensation: Step) -> bool:
    if view.summary(compensation).done:
        return bool(refuse_if_reversed(view, compensation))
    return bool(view.is_left(compensation) or refuse_if_in_doubt(view, compensation))


def _will_be_done(view: Assessment, step: Step | None) -> bool:
    """Whether the step is done, or will still be carried out once the action is stopped."""
    return step is not None and step.planned and (view.summary(step).done or bool(step.undoes and view.is_left(step)))
