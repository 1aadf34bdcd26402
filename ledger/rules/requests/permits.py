"""Whether an attempt may be made."""

from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.conditions import unauthorized_step
from ledger.rules.assessment.controls import open_changes, shared_reference
from ledger.rules.assessment.explain import differences, explain, why_not_undone
from ledger.rules.assessment.reversals import effect_reversed
from ledger.rules.entry import GRANTED, Covers, Ruling
from ledger.rules.events.types import Started
from ledger.rules.events.values import Fields
from ledger.rules.state.intents import Compared, compared, compared_in, gives_change, intent_of, is_change
from ledger.rules.state.reruns import stated_in
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import states_other_request


def judge_permit(view: Assessment, request: Started) -> Ruling:
    known = view.known
    step = known.plan.steps.get(request.step)
    if known.imported and not view.before_attempt:
        return Ruling("imported", "this action was imported, and only its own engine runs it")
    if view.is_stopped(step):
        if step and step.undoes and (bar := known.bar_to_undoing(step.undoes)):
            return Ruling("stopped", f"the step {step.undoes.name!r} must not be undone: {why_not_undone(bar)}")
        return Ruling("stopped", "a person stopped this work; to do it after all, start a new action")
    if known.plan.prepared is None and not (step and step.undoes):
        return Ruling("plan_missing", "publish the action's `action.prepared` first")
    if step is None or not step.planned:
        return Ruling("unauthorized_step", f"the plan has no step {request.step!r}")
    summary = view.summary(step)
    if unauthorized := unauthorized_step(view, step, summary):
        return Ruling("unauthorized_step", explain(view, unauthorized))
    stated = request.payload
    if stated is not None and step.spec and (fields := compared(step.spec, view.contract, stated_in(known, request))):
        if is_change(step, stated, fields):
            return Ruling("payload_changed", explain_change(view, step, stated, fields)[0])
        if intent_of(stated, fields) == intent_of(step.payload, fields):
            stated = None  # The other fields may differ.
    if summary.done:
        # If a plan with an earlier date came after the effect, the step's own payload is not the one that was sent.
        if (request.payload is None or step.defined_n > summary.done_n) and (
            refusal := _may_be_for_another_intent(view, step)
        ):
            return refusal
        if doubted := effect_reversed(view, step, summary) or shared_reference(view, step, summary):
            return Ruling(doubted.refusal, explain(view, doubted))
        return Ruling("already_done", f"the step {step.name!r} is done; go on to the next")
    if step.skipped:
        return Ruling("skipped", f"a person skipped the step {step.name!r}")
    verdict = view.verdict_of(step)
    if verdict.next != "attempt":
        return Ruling(verdict.refusal, explain(view, verdict))
    if step.evidence and request.attempt in step.evidence.by_name and not view.before_attempt:
        return Ruling("attempt_reused", f"the attempt {request.attempt!r} is taken; ask under a new name")
    if states_other_request(request.key, stated, step.key, step.payload):
        return Ruling("payload_changed", "send the recorded key and payload, or have a person `amend` the step")
    return Ruling(GRANTED, covers=Covers(lease=view.terms(step).lease))


def explain_change(view: Assessment, step: Step, payload: Fields, fields: Compared) -> tuple[str, bool]:
    """What the caller with another intent is told, and whether a person has still to decide on it."""
    intent = intent_of(payload, fields)
    is_open = any(intent_of(each.data.payload, fields) == intent for each in open_changes(view, step))
    what = f"the step {step.name!r} is recorded with another payload ({differences(step.payload, payload, fields)})"
    then = "a person will compare the two" if is_open else "the recorded one stands, so give this one a new action ID"
    return f"{what}, and the ledger has not let this one be sent; {then}", is_open


def _may_be_for_another_intent(view: Assessment, step: Step) -> Ruling | None:
    """`already_done` is a receipt. A request that states no payload may come from whoever has given another one."""
    intents = view.known.intents.get(step.name)
    if intents is None or view.before_attempt:
        return None
    last = [intents.last] if intents.last and gives_change(step, intents.last) else []
    for given in open_changes(view, step) or last:
        why, _ = explain_change(view, step, given.data.payload, compared_in(step, given))
        return Ruling("payload_changed", f"{why}. If yours is the recorded one, state it in the request")
    return None
