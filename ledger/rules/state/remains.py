"""What a step's open reversals leave of the effects that it is known to have."""

from msgspec import Struct

from ledger.rules.contract.model import Contract
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import StepSummary


class Remains(Struct, frozen=True, kw_only=True):
    """Each reference that counts is in one of the three lists."""

    undone: list[str] = []  # Their own compensation has worked, or may have.
    named: list[str] = []  # A reversal names them.
    others: list[str] = []
    unplaced: bool = False  # A reversal may be about any: it names none of them, or what may be another name for one.

    @property
    def needs_a_reference(self) -> bool:
        """Whether "an effect stands" would leave one on the books that may have come back."""
        if self.others:
            return self.unplaced and len(self.others) > 1
        return bool(self.named) and len(self.named) + len(self.undone) > 1


def remains_of(step: Step, contract: Contract) -> Remains:
    def summary(of: Step) -> StepSummary:
        return of.summary(contract.destination(of.destination))

    evidence, reversals = step.evidence, step.reversals
    if not (evidence and reversals and (reported := reversals.unanswered(summary(step).newest_n, step.restart_n))):
        return Remains()
    counted = evidence.readback_references if contract.destination(step.destination).verify else evidence.references
    worked = {each.undoes_reference for each in step.compensations if summary(each).done or summary(each).in_doubt}
    left = [each for each in counted if each not in worked]
    return Remains(
        undone=[each for each in counted if each in worked],
        named=[each for each in left if each in reported],
        others=[each for each in left if each not in reported],
        unplaced=any(each not in counted and not evidence.has_lost(each) for each in reported)
        or any(each in reported for each in evidence.other_names()),
    )
