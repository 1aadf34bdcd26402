"""Applies the table: to each step, and to the action as a whole."""

from collections.abc import Iterable
from datetime import datetime

from ledger.rules import table
from ledger.rules.contract import Contract
from ledger.rules.findings import UNTRIED, Finding
from ledger.rules.knowledge import Knowledge
from ledger.rules.plan import Step
from ledger.rules.view import Verdict, View


class Assessment(View):
    """The verdicts at one instant. It is good until the next record is folded."""

    __slots__ = ("_halt", "_own")

    def __init__(self, known: Knowledge, contract: Contract, now: datetime, past: tuple[Step, Finding] | None = None):
        super().__init__(known, contract, now)
        self.past = past
        self._own: dict[Step, Verdict] = {}
        for step in list(known.unconfirmed.values()):
            found = self.finding(step)
            if found is UNTRIED and self.workflow.allowed_destinations is None:
                continue
            if verdict := _first(table.EVIDENCE, self, step, found):
                self._own[step] = verdict
            elif found.done:
                del known.unconfirmed[step.name]
        self._halt = _earliest(self._own.items()) if self._own else None
        if self._halt is None or self._halt.row > 4:
            self._halt = _first_of_action(table.HOLDS[:1] if known.stopped else table.HOLDS, self)

    def verdict(self) -> Verdict:
        """The action's: that of the first row that holds."""
        if self._own:
            verdicts = [(step, self._or_resend(step, own)) for step, own in self._own.items()]
            # A resend is something for a worker to do, and must not hide a step that needs a person or a readback.
            return _earliest([each for each in verdicts if each[1].reason != "safe_resend"] or verdicts)
        if self._halt:
            return self._halt
        steps = self.known.unconfirmed.values()
        if due := [(step, self._readiness(step)) for step in steps if self.is_left(step) and self._has_turn(step)]:
            return _earliest(due)
        ending = _first_of_action(table.ENDINGS, self)
        assert ending
        return ending

    def verdict_of(self, step: Step) -> Verdict:
        if own := self._own.get(step):
            return self._or_resend(step, own)
        if step.name not in self.known.unconfirmed:
            return Verdict(0, "confirmed", "confirmed", "none", step.name)
        if step.skipped:
            return Verdict(0, "skipped", "skipped", "none", step.name)
        if self.is_stopped(step):
            return Verdict(0, "stopped", "stopped", "none", step.name)
        if not step.undoes and self._halt:
            return self._halt
        if not step.planned or not self._has_turn(step):
            return Verdict(0, "pending", "pending", "wait", step.name)
        return self._readiness(step)

    def is_left(self, step: Step) -> bool:
        """Whether the action still means to carry this step out."""
        return step.planned and not step.skipped and not self.is_stopped(step) and not self.finding(step).done

    def _readiness(self, step: Step) -> Verdict:
        held = _first_of_action(table.HOLDS_ON_COMPENSATIONS, self) if step.undoes else None
        verdict = held or _first(table.READINESS, self, step, self.finding(step))
        assert verdict
        return verdict

    def _has_turn(self, step: Step) -> bool:
        """Every step before it is confirmed, or skipped once its own are."""
        waiting_for, looked_at = list(step.after), set()
        while waiting_for:
            name = waiting_for.pop()
            before = self.known.plan.steps.get(name)
            if before is None or not before.planned:
                return False
            if name in self.known.unconfirmed and name not in looked_at:
                if not before.skipped or before in self._own:
                    return False
                looked_at.add(name)
                waiting_for += before.after
        return True

    def _or_resend(self, step: Step, own: Verdict) -> Verdict:
        """A destination that remembers keys turns a second send into the first one's answer, until it forgets."""
        terms, found = self.terms(step), self.finding(step)
        if own.row not in (7, 8) or not terms.resend_unknown or not step.evidence:
            return own
        if not (found.doubts and found.doubts_used_key) or found.unexplained:
            return own
        if not self.is_left(step) or not self._has_turn(step) or (self._halt and not step.undoes):
            return own
        if self.reached(step.evidence.first_under[step.key] + terms.key_lifetime - terms.lease - terms.settle):
            return own
        otherwise = self._readiness(step)
        if otherwise.row < 20:
            return own
        return Verdict(own.row, own.state, "safe_resend", otherwise.next, step.name, otherwise.not_before)


def _first(rows: tuple[table.StepRow, ...], view: View, step: Step, found: Finding) -> Verdict | None:
    for row in rows:
        if verdict := row(view, step, found):
            return verdict
    return None


def _first_of_action(rows: tuple[table.ActionRow, ...], view: View) -> Verdict | None:
    for row in rows:
        if verdict := row(view):
            return verdict
    return None


def _earliest(verdicts: Iterable[tuple[Step, Verdict]]) -> Verdict:
    return min(verdicts, key=lambda each: (each[1].row, each[0].position, each[0].name))[1]
