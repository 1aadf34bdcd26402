"""When the reasons apply that only a caller's `controls`, or their like in the contract, bring about.

`assess.py` skips these checks for a step where they cannot apply, so a new one needs a condition there too.
"""

from datetime import datetime

from ledger.rules import reasons
from ledger.rules.assessment.conditions import DONE, TRIED, gives, readback_or_decision
from ledger.rules.assessment.view import View
from ledger.rules.contract.model import Contract
from ledger.rules.entry import Entry
from ledger.rules.events.types import Data, SharedReference
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.intents import Given
from ledger.rules.state.step import Step, listing_order
from ledger.rules.state.step_summary import StepSummary
from ledger.rules.verdict import Verdict


@gives(reasons.SHARED_REFERENCE, steps=(DONE,))
def shared_reference(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if view.known.shared_references and references_of_others(view, step):
        return reasons.SHARED_REFERENCE.verdict(step.name)
    return None


def references_of_others(view: View, step: Step) -> list[SharedReference]:
    """The step's references that another step had first, and that nobody has accepted."""
    return [
        each.data
        for each in view.known.references_shared_by(step)
        if not each.data.had_it_first and view.unaccepted(reasons.SHARED_REFERENCE, each.n, step)
    ]


@gives(reasons.PAYLOAD_CHANGED)
def payload_changed(view: View) -> Verdict | None:
    if not view.known.intents:
        return None
    steps = (step for name in view.known.intents if (step := view.known.plan.steps.get(name)))
    first = min((step for step in steps if open_changes(view, step)), key=listing_order, default=None)
    return reasons.PAYLOAD_CHANGED.verdict(first.name) if first else None


def open_changes(view: View, step: Step) -> list[Given]:
    """The changed payloads that a person has still to keep out or take, oldest first."""
    intents = view.known.intents.get(step.name)
    changes = intents.changes(step) if intents and not view.known.stopped else ()
    return [each for each in changes if view.unaccepted(reasons.PAYLOAD_CHANGED, each.n)]


@gives(reasons.RESOURCE_BUSY)
def resource_busy(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    holder = view.known.resource_holder
    if holder is None or holder == view.known.action or step.undoes:
        return None
    reason = reasons.RESOURCE_BUSY
    return Verdict(reason, reason.state, reason.code, reason.next, step.name, waits_for=holder)


@gives(reasons.ABSENCE_UNPROVEN, steps=(TRIED,))
def absence_unproven(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if _must_be_asked(view, step, summary) and _last_answer(view, step, summary) not in (None, "absent"):
        return readback_or_decision(view, step, summary, reasons.ABSENCE_UNPROVEN, True)
    return None


@gives(reasons.ASK_FIRST)
def ask_first(view: View, step: Step, summary: StepSummary) -> Verdict | None:
    if not _must_be_asked(view, step, summary):
        return None
    if _last_answer(view, step, summary) == "absent" and step.evidence and step.evidence.last_readback:
        terms = view.terms(step)
        if not view.reached(step.evidence.last_readback[0] + terms.lease + terms.settle):
            return None
    return reasons.ASK_FIRST.verdict(step.name)


def _must_be_asked(view: View, step: Step, summary: StepSummary) -> bool:
    """A step that is in doubt has a reason of its own, and is sent again only where its key makes that safe."""
    if not view.terms(step).ask_first or summary.done or summary.in_doubt or view.known.imported:
        return False
    evidence = step.evidence
    # A statement's absence is weeks old, so it says nothing of an attempt that the store may have forgotten since.
    if evidence and evidence.cleared_by and not getattr(evidence.cleared_by.data, "statement", None):
        return not _counts(view, step, evidence.cleared_by, evidence.absent_by_person, summary)
    return True


def answers_relied_on(known: ActionState, contract: Contract, step: Step) -> list[Entry[Data]]:
    """The records that may let the step past `ask_first`, and that no known restore has set aside."""
    evidence = step.evidence
    if not (evidence and evidence.last_readback and contract.destination(step.destination).ask_first):
        return []
    answers = (evidence.cleared_by, evidence.last_readback[1])
    return [each for each in answers if each and each.n > known.restored_after]


def _last_answer(view: View, step: Step, summary: StepSummary) -> str | None:
    if step.evidence and step.evidence.last_readback:
        asked, readback = step.evidence.last_readback
        return step.evidence.last_result if _counts(view, step, readback, asked, summary) else None
    return None


def _counts(view: View, step: Step, readback: Entry[Data], asked: datetime, summary: StepSummary) -> bool:
    """One from before a restore, or before the contract asked for it, may lack the attempt that followed it."""
    if readback.n <= view.known.restored_after:
        return False
    return asked >= summary.ended and readback.contract_version.contract.destination(step.destination).ask_first
