"""Whether an attempt may be made."""

from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.conditions import unauthorized_step
from ledger.rules.assessment.explain import explain
from ledger.rules.entry import GRANTED, Covers, Ruling
from ledger.rules.events.types import Started
from ledger.rules.state.step_summary import states_other_request


def judge_permit(view: Assessment, request: Started) -> Ruling:
    known = view.known
    step = known.plan.steps.get(request.step)
    if known.imported and not view.before_attempt:
        return Ruling("imported", "this action was imported, and only its own engine runs it")
    if view.is_stopped(step):
        return Ruling("stopped", "a person stopped this work; to do it after all, start a new action")
    if known.plan.prepared is None and not (step and step.undoes):
        return Ruling("plan_missing", "publish the action's `action.prepared` first")
    if step is None or not step.planned:
        return Ruling("unauthorized_step", f"the plan has no step {request.step!r}")
    summary = view.summary(step)
    if unauthorized := unauthorized_step(view, step, summary):
        return Ruling("unauthorized_step", explain(view, unauthorized))
    if summary.done:
        return Ruling("already_done", f"the step {step.name!r} is done; go on to the next")
    if step.skipped:
        return Ruling("skipped", f"a person skipped the step {step.name!r}")
    verdict = view.verdict_of(step)
    if verdict.next != "attempt":
        return Ruling(verdict.refusal, explain(view, verdict))
    if step.evidence and request.attempt in step.evidence.by_name and not view.before_attempt:
        return Ruling("attempt_reused", f"the attempt {request.attempt!r} is taken; ask under a new name")
    if states_other_request(request.key, request.payload, step.key, step.payload):
        return Ruling("payload_changed", "send the recorded key and payload, or have a person `amend` the step")
    return Ruling(GRANTED, covers=Covers(lease=view.terms(step).lease))
