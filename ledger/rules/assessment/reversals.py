"""When a reversal holds a step, and what keeps a compensation from undoing an effect that may be gone."""

from ledger.rules import reasons
from ledger.rules.assessment.conditions import DONE, TRIED, evidence_conflict, gives
from ledger.rules.assessment.view import View
from ledger.rules.state.remains import remains_of
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import StepSummary
from ledger.rules.verdict import Verdict


@gives(reasons.EFFECT_REVERSED, steps=(DONE, TRIED))
def effect_reversed(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    evidence = step.evidence
    if evidence is None or evidence.reversals is None:
        return None
    is_open = open_reversals(step, summary) or (summary.done and evidence.may_show_reversed_effect())
    return reasons.EFFECT_REVERSED.verdict(step.name) if is_open else None


def open_reversals(step: Step, summary: StepSummary) -> list[str]:
    """The references of the reversals that no person has answered. An empty one stands for a reversal without any."""
    return step.reversals.unanswered(summary.newest_n, step.restart_n) if step.reversals else []


def reversed_extras(view: View, step: Step) -> list[str]:
    """The references that open reversals name, if the step has others that stand."""
    references = view.references(step)
    named = sorted(references.keys() & open_reversals(step, view.summary(step)))
    undone = (name for name, each in view.extras_undone(step).items() if view.may_have_worked(each))
    return named if references.keys() - {*named, *undone} else []


def must_say_which(view: View, step: Step) -> bool:
    """Whether `confirm_done` needs a reference. Once the whole step has been undone, nothing is left to refund."""
    if step.reversals is None or ((whole := view.compensation_of(step)) and view.summary(whole).done):
        return False
    return bool(step.reversals.vouched) or remains_of(step, view.contract).needs_a_reference


@gives(reasons.REVERSAL_CONFIRMED, steps=(TRIED,))
def reversal_confirmed(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if step.reversals and step.reversals.confirmed_n > step.restart_n:
        return reasons.REVERSAL_CONFIRMED.verdict(step.name)
    return None


def halt_of(view: View, compensation: Step) -> Verdict | None:
    """Why a compensation must wait: its step's effect may be gone, or an earlier compensation may stand after all."""
    undone = compensation.undoes
    assert undone
    for step in (undone, *undone.compensations):
        if verdict := effect_reversed(view, step, view.summary(step)):
            return verdict
    if compensation.undoes_reference or (undone.evidence and undone.evidence.missing_n > compensation.defined_n):
        return evidence_conflict(view, undone, view.summary(undone))
    return None
