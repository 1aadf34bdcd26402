"""An action at one instant under one contract, with the helpers that the checks in `conditions.py` use."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from operator import attrgetter
from typing import Any

from msgspec import Struct

from ledger.rules.contract.model import Contract, Destination
from ledger.rules.entry import Entry
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import NO_EVIDENCE, StepSummary
from ledger.rules.verdict import Reason

_TIME = attrgetter("time")
StepBefore = tuple[Step, StepSummary]  # A step, and its summary as it was before one of its attempts.


class OpenException(Struct, frozen=True):
    """An exception, or a request for information, that still halts the action."""

    entry: Entry[Any]
    code: str
    category: str
    missing: tuple[str, ...]


class View:
    __slots__ = ("_open", "before_attempt", "contract", "known", "now", "since", "until", "workflow")

    def __init__(self, known: ActionState, contract: Contract, now: datetime, before_attempt: StepBefore | None = None):
        self.known, self.contract, self.now = known, contract, now
        self.workflow = contract.workflow(known.prepared.workflow)
        self.since, self.until = LONG_AGO, NEVER  # The period in which every `reached` so far keeps its answer.
        self._open: list[OpenException] | None = None
        self.before_attempt = before_attempt  # Set only while an attempt is judged for a breach.

    def reached(self, instant: datetime) -> bool:
        """Whether it is `instant` or later.

        Rules must read the clock only through this. It notes in `until` when the answer will change, which is how the
        ledger knows in advance, with no timer, when a verdict will change.
        """
        if self.now >= instant:
            if instant > self.since:
                self.since = instant
            return True
        if instant < self.until:
            self.until = instant
        return False

    def terms(self, step: Step) -> Destination:
        """The contract's settings for the step's destination."""
        return self.contract.destination(step.destination)

    def summary(self, step: Step) -> StepSummary:
        if step.evidence is None:
            return NO_EVIDENCE
        if self.before_attempt is not None and self.before_attempt[0] is step:
            return self.before_attempt[1]
        return step.summary(self.contract.destination(step.destination))

    def in_flight(self, summary: StepSummary) -> bool:
        return summary.silent is not None and not self.reached(summary.silent.end)

    def unaccepted(self, reason: Reason, n: int, step: Step | None = None) -> bool:
        """Whether record `n` shows a problem that no later `accept` covers. An `n` of 0 means that there is none."""
        accepted, code = self.known.accepted, reason.code
        return n > accepted.get((code, None), 0) and (step is None or n > accepted.get((code, step.name), 0))

    def is_stopped(self, step: Step | None) -> bool:
        if step is None or step.undoes is None:
            return self.known.stopped is not None
        # A compensation that was given up may turn out to have worked. Its successor must stop, or it undoes twice.
        if step.undoes_reference:
            return step.given_up or self.extras_undone(step.undoes).get(step.undoes_reference) is not step
        return step.given_up or self.compensation_of(step.undoes, or_else=step) is not step

    def is_left(self, step: Step) -> bool:
        """Whether the action still means to carry this step out."""
        return step.planned and not step.skipped and not self.is_stopped(step) and not self.summary(step).done

    def compensation_of(self, step: Step, or_else: Step | None = None) -> Step | None:
        """The compensation that undoes this step as a whole, or is to undo it."""
        for compensation in self._covering(step):
            summary = self.summary(compensation)
            if not compensation.given_up or summary.done or summary.in_doubt:
                return compensation
        return or_else

    def may_be_undone(self, step: Step) -> bool:
        return any(map(self.may_have_worked, step.compensations))

    def may_have_worked(self, step: Step) -> bool:
        summary = self.summary(step)
        return summary.done or summary.in_doubt

    def extras_undone(self, step: Step) -> dict[str, Step]:
        """The references that a compensation undoes singly, or is to undo, each with that compensation.

        Those that may have worked come first. One that has not run counts only while it leaves another effect standing.
        """
        singly = [(each.undoes_reference, each) for each in step.compensations if each.undoes_reference]
        undone = {reference: each for reference, each in reversed(singly) if self.may_have_worked(each)}
        for reference, each in singly:
            standing = self.references(step).keys() - undone.keys()
            if not each.given_up and reference in standing and len(standing) > 1:
                undone[reference] = each
        return undone

    def standing_references(self, step: Step) -> dict[str, int]:
        """As `references`, without the extra effects that a compensation undoes."""
        references, undone = self.references(step), self.extras_undone(step) if step.compensations else ()
        return {name: n for name, n in references.items() if name not in undone} if undone else references

    def other_names(self, step: Step) -> list[str]:
        """Those of its `references` that may only be other names for rows of a statement."""
        return [each for each in step.evidence.other_names() if each in self.references(step)] if step.evidence else []

    def _covering(self, step: Step) -> list[Step]:
        """The compensations of the whole step that were ordered after its last effect was known."""
        whole = (each for each in step.compensations if not each.undoes_reference)
        return [each for each in whole if each.defined_n > self.summary(step).effect_n]

    def duplicate_n(self, step: Step) -> int:
        """The number of the last record that showed a duplicate, or 0. Undoing one step twice is a duplicate too."""
        references = self.standing_references(step)
        n = next(reversed(references.values())) if len(references) > 1 else 0
        return max(n, self._undone_twice_n(step, step.undoes)) if step.undoes else n

    def _undone_twice_n(self, compensation: Step, undone: Step) -> int:
        reference, own_n = compensation.undoes_reference, self.summary(compensation).done_n
        if reference:
            rivals = [each for each in undone.compensations if each.undoes_reference == reference]
        else:
            rivals = self._covering(undone)
        if len(done := [self.summary(each).done_n for each in rivals if self.summary(each).done]) > 1:
            return max(done)
        if own_n and (reversed_n := self.reversed_beside(compensation)):
            return max(own_n, reversed_n)
        return max(own_n, *self.references(undone).values()) if own_n and self.undid_the_last(compensation) else 0

    def reversed_beside(self, compensation: Step) -> int:
        """The decision that confirmed as reversed what this compensation undoes, or 0.

        A destination may call our own undoing of an extra effect a reversal, so there it must have come first.
        """
        if not (compensation.undoes and (reversals := compensation.undoes.reversals)):
            return 0
        if compensation.undoes_reference:
            n = reversals.gone.get(compensation.undoes_reference, 0)
            return n if n < self.summary(compensation).done_n else 0
        return reversals.confirmed_n if reversals.confirmed_n > compensation.defined_n else 0

    def undid_the_last(self, compensation: Step) -> bool:
        """Whether every effect of its step has been undone singly, as when one that was given up had worked."""
        assert compensation.undoes
        references, undone = self.references(compensation.undoes), self.extras_undone(compensation.undoes)
        is_all = all(name in undone and self.summary(undone[name]).done for name in references)
        return is_all and compensation.undoes_reference in references

    def references(self, step: Step) -> dict[str, int]:
        """Each reference, with the number of the record that first gave it. With `verify`, only readbacks count."""
        evidence = step.evidence
        if evidence is None:
            return {}
        return evidence.readback_references if self.terms(step).verify else evidence.references

    def open_exceptions(self) -> list[OpenException]:
        if self._open is None:
            self._open = list(self._open_exceptions())
        return self._open

    def _open_exceptions(self) -> Iterator[OpenException]:
        """Gives at most two of each kind: the earliest that still lacks information, and the earliest that has it."""
        for (code, category, needs), raised in self.known.exceptions.items():
            if category != "request":
                needs = tuple(dict.fromkeys(needs + self.contract.owners_of(category, code).needs))
            met = bisect_right(raised, self.known.provided_since(needs), key=_TIME) if needs else len(raised)
            if met < len(raised):
                last = raised[-1].time
                missing = tuple(name for name in needs if self.known.provided_since((name,)) < last)
                yield OpenException(raised[met], code, category, missing)
            if met and not (needs and category in ("invalid", "request")):
                yield OpenException(raised[0], code, category, ())
