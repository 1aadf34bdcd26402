"""What a new contract would do to the open actions at once."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.reasons import ATTEMPT_RUNNING
from ledger.rules.verdict import BriefVerdict, Verdict


class ChangedVerdict(Struct, frozen=True):
    action: str
    old: BriefVerdict
    new: BriefVerdict


class FreedStep(Struct, frozen=True):
    """A step that no worker could have sent, and that one now may: at once, or after its backoff."""

    action: str
    step: str
    destination: str
    effect: str
    was: str
    """The reason that kept it back."""


class Impact(Struct):
    verdicts: list[ChangedVerdict] = []
    ready: list[FreedStep] = []

    def add(self, case: Case, old: ContractVersion, new: ContractVersion, now: datetime) -> None:
        (before, steps_before), (after, steps_after) = (_verdicts(case, version, now) for version in (old, new))
        if before != after:
            self.verdicts.append(ChangedVerdict(case.action, before, after))
        if case.known.imported:  # It gets no permit under any contract.
            return
        for step, was, is_now in zip(case.known.plan.listed(), steps_before, steps_after, strict=True):
            if _needs_nobody(is_now) and not _needs_nobody(was):
                self.ready.append(FreedStep(case.action, step.name, step.destination, step.effect, was.reason))


def _verdicts(case: Case, version: ContractVersion, now: datetime) -> tuple[BriefVerdict, list[Verdict]]:
    view = case.assess(version, now)
    verdict = view.verdict()
    steps = [view.verdict_of(step) for step in case.known.plan.listed()]
    return BriefVerdict(verdict.state, verdict.reason, verdict.next, verdict.step), steps


def _needs_nobody(verdict: Verdict) -> bool:
    """A worker may send the step now, or with no person's help once its time or its turn has come."""
    backing_off = verdict.next == "wait" and verdict.not_before and verdict.kind is not ATTEMPT_RUNNING
    return verdict.next == "attempt" or verdict.state == "ready" or bool(backing_off or verdict.waits_for)
