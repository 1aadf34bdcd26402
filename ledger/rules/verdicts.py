"""Applies the table: to each step, and to the action as a whole."""

from datetime import datetime
from operator import itemgetter

from ledger.rules import table
from ledger.rules.contract import Contract
from ledger.rules.findings import Finding
from ledger.rules.knowledge import Knowledge
from ledger.rules.memo import Memo, Ranked
from ledger.rules.plan import Step
from ledger.rules.times import LONG_AGO, NEVER
from ledger.rules.view import Verdict, View

_END = itemgetter(1)


class Assessment(View):
    """The verdicts at one instant. It is good until the next record is folded."""

    __slots__ = ("_halt", "_memo", "_number")

    def __init__(self, known: Knowledge, contract: Contract, now: datetime, past: tuple[Step, Finding] | None = None):
        View.__init__(self, known, contract, now)
        self.past = past
        self._refresh()

    def verdict(self) -> Verdict:
        """The action's: that of the first row that holds."""
        memo = self._current()
        if memo.own:
            first = min(memo.own.values())[3]
            return first if first.row not in (7, 8) else self._first_in_doubt(memo, first)
        verdict = self._halt or (min(memo.due.values())[3] if memo.due else _first_of_action(table.ENDINGS, self))
        assert verdict
        return verdict

    def verdict_of(self, step: Step) -> Verdict:
        memo, name = self._current(), step.name
        if name in memo.own:
            return self._or_resend(step, memo.own[name][3])
        if name not in memo.unconfirmed:
            return Verdict(0, "confirmed", "confirmed", "none", name)
        if step.skipped:
            return Verdict(0, "skipped", "skipped", "none", name)
        if self.is_stopped(step):
            return Verdict(0, "stopped", "stopped", "none", name)
        if self._halt and not step.undoes:
            return self._halt
        return memo.due[name][3] if name in memo.due else Verdict(0, "pending", "pending", "wait", name)

    def _current(self) -> Memo:
        """The memo is shared, and another assessment may have moved it to another time or contract."""
        if self.known.memo.assessments != self._number:
            self._refresh()
        return self._memo

    def _refresh(self) -> None:
        known, now = self.known, self.now
        if known.memo.contract is not self.contract:
            known.memo.contract = self.contract
            known.reconsider()
        memo = self._memo = known.memo
        self._number = memo.assessments = memo.assessments + 1
        for name, (since, until) in memo.windows.items():
            if not since <= now < until:
                memo.stale[name] = known.plan.steps[name]
        if memo.stale:
            # Evidence first, since whose turn it is depends on what is confirmed.
            for step in list(memo.stale.values()):
                self._weigh(memo, step)
            for name, step in memo.stale.items():
                if name in memo.unconfirmed and name not in memo.own:
                    self._schedule(memo, step)
            memo.stale.clear()
        if memo.hold_is_stale:
            memo.hold = _first_of_action(table.HOLDS[:1] if known.stopped else table.HOLDS, self)
            memo.hold_is_stale = False
        worst = min(memo.own.values()) if memo.own else None
        self._halt = worst[3] if worst and worst[0] <= 4 else memo.hold
        self.until = min(map(_END, memo.windows.values())) if memo.windows else NEVER

    def _weigh(self, memo: Memo, step: Step) -> None:
        name, found = step.name, self.finding(step)
        before = (memo.unconfirmed.pop(name, None) is None, memo.own.pop(name, None) is None)
        self._begin(memo, name)
        rows = table.EVIDENCE_OF_DONE if found.done else table.EVIDENCE_OF_UNDONE if step.evidence else table.OF_UNTRIED
        verdict = _first(rows, self, step, found)
        if verdict:
            self._keep(memo, memo.own, step, verdict)
        confirmed = found.done and not verdict
        if not confirmed:
            memo.unconfirmed[name] = step
        if before != (confirmed, not verdict) and name in memo.waiters:
            memo.wake(name)

    def _schedule(self, memo: Memo, step: Step) -> None:
        self._begin(memo, step.name)
        if self.is_left(step) and self._has_turn(step):
            self._keep(memo, memo.due, step, self._readiness(step))

    def _begin(self, memo: Memo, name: str) -> None:
        memo.due.pop(name, None)
        memo.windows.pop(name, None)
        self.since, self.until = LONG_AGO, NEVER

    def _keep(self, memo: Memo, verdicts: dict[str, Ranked], step: Step, verdict: Verdict) -> None:
        verdicts[step.name] = (verdict.row, step.position, step.name, verdict)
        if self.since is not LONG_AGO or self.until is not NEVER:
            memo.windows[step.name] = (self.since, self.until)

    def _first_in_doubt(self, memo: Memo, first: Verdict) -> Verdict:
        """A resend is something for a worker to do, and must not hide a step that needs a person or a readback."""
        steps = self.known.plan.steps
        resend = self._or_resend(steps[first.step or ""], first)
        if resend is first:
            return first
        in_doubt = ((steps[name], own) for row, _, name, own in sorted(memo.own.values()) if row <= 8)
        return next((own for step, own in in_doubt if self._or_resend(step, own) is own), resend)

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
        memo, waiting_for, looked_at = self._memo, list(step.after), set()
        while waiting_for:
            name = waiting_for.pop()
            memo.waiters.setdefault(name, {})[step.name] = step
            before = self.known.plan.steps.get(name)
            if before is None or not before.planned:
                return False
            if name in memo.unconfirmed and name not in looked_at:
                if not before.skipped or name in memo.own:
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
