"""What changes when a person has looked at the destination, and confirms or corrects a step's evidence."""

from ledger.rules.entry import Entry
from ledger.rules.events.types import Decision
from ledger.rules.state.evidence import Evidence
from ledger.rules.state.remains import remains_of
from ledger.rules.state.reversals import UNNAMED, Reversals
from ledger.rules.state.step import Step


def fold_look(step: Step, entry: Entry[Decision]) -> None:
    decision, evidence = entry.data, step.evidence_to_change()
    if decision.choice == "confirm_as_planned":
        evidence.as_planned_n = entry.n
    elif decision.choice == "strike_reference":
        evidence.strike(decision.reference or "", entry.n)
    else:
        assert decision.readback
        if decision.reference in evidence.other_names() and not (evidence.reversals and evidence.reversals.reported):
            evidence.apart |= {decision.reference or ""}
        if decision.choice == "confirm_absent":
            _nothing_stands(step, evidence, entry.n)
        elif evidence.reversals:
            _an_effect_stands(step, evidence, evidence.reversals, entry)
        evidence.add_readback(entry, decision.readback, by_person=True)
    step.invalidate_summary()


def _nothing_stands(step: Step, evidence: Evidence, n: int) -> None:
    reversals = evidence.reversals
    is_reversed = evidence.reversed_n > max(evidence.voided_n, step.restart_n) or evidence.may_show_reversed_effect()
    for compensation in step.compensations:  # It would undo an effect that is not there.
        if is_reversed or compensation.undoes_reference or evidence.missing_n > compensation.defined_n:
            compensation.given_up = True
    if reversals and is_reversed:
        gone = dict.fromkeys([*evidence.references, *filter(None, reversals.reported)], n)
        reversals.gone |= gone
        reversals.answered |= gone | {UNNAMED: n}
        reversals.keys = frozenset([*evidence.key_first_used, *(each.key for each in step.versions())])
        reversals.identified = any(facts.success and facts.success.data.reference for facts in evidence.attempts)
        reversals.confirmed_n, reversals.revived, reversals.unplaced = n, False, False
    if reversals:
        reversals.answer(n)


def _an_effect_stands(step: Step, evidence: Evidence, reversals: Reversals, entry: Entry[Decision]) -> None:
    """If the effect that stands is another than the one reported, that one was reversed."""
    seen, remains = entry.data.reference, remains_of(step, entry.contract_version.contract)
    if reversals.reported:  # The extra effect may be the one that came back, or the only one that is left.
        for compensation in step.compensations:
            compensation.given_up = compensation.given_up or compensation.undoes_reference is not None
    standing = (*reversals.vouched, seen) if seen else ()
    unseen = [each for each in remains.others if each not in standing] if seen and remains.unplaced else []
    if len(unseen) > 1 and seen not in reversals.vouched:  # Any of them may be the one that came back.
        reversals.vouched = standing
        return
    if _may_be_the_gone_effect(evidence, reversals):
        reversals.answered, reversals.revived = {}, True
    unknown = reversals.reported.keys() - evidence.references.keys() if evidence.references else ()
    named = reversals.reported if entry.covers.extra_reversed or seen else unknown
    for reference in (each for each in (*named, *unseen) if each not in (*standing, UNNAMED)):
        reversals.gone.setdefault(reference, entry.n)
        evidence.drop_reference(reference)
        if reference in reversals.reported and evidence.has_lost(reference):
            reversals.answered[reference] = entry.n
    if not (seen or evidence.references):  # Nothing tells the effect that stands from one that is gone.
        reversals.answered = {}
    for reference in (*evidence.references, *standing, UNNAMED):
        reversals.gone.pop(reference, None)
        reversals.answered.pop(reference, None)
    reversals.stands_n, reversals.unplaced = entry.n, reversals.unplaced or (remains.unplaced and not unseen)
    reversals.answer(entry.n)


def _may_be_the_gone_effect(evidence: Evidence, reversals: Reversals) -> bool:
    if reversals.confirmed_n <= reversals.stands_n:
        return False
    return evidence.may_show_reversed_effect() or all(facts.n < reversals.confirmed_n for facts in evidence.attempts)
