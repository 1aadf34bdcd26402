"""Applies the table: to each step, and to the action as a whole."""

from datetime import datetime
from operator import itemgetter

from ledger.rules.assessment import conditions
from ledger.rules.assessment.view import Verdict, View
from ledger.rules.contract.model import Contract
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.plan import Step
from ledger.rules.state.step_summary import StepSummary
from ledger.rules.state.verdict_cache import Ranked, VerdictCache

_END = itemgetter(1)


class Assessment(View):
    """The verdicts at one instant. It is good until the next record is folded."""

    __slots__ = ("_cache", "_halt", "_number")

    def __init__(
        self, known: ActionState, contract: Contract, now: datetime, past: tuple[Step, StepSummary] | None = None
    ):
        View.__init__(self, known, contract, now)
        self.past = past
        self._refresh()

    def verdict(self) -> Verdict:
        """The action's: that of the first row that holds."""
        cache = self._current()
        if cache.own:
            first = min(cache.own.values())[3]
            return first if first.row not in (7, 8) else self._first_in_doubt(cache, first)
        verdict = self._halt or (
            min(cache.due.values())[3] if cache.due else _first_of_action(conditions.ENDINGS, self)
        )
        assert verdict
        return verdict

    def verdict_of(self, step: Step) -> Verdict:
        cache, name = self._current(), step.name
        if name in cache.own:
            return self._or_resend(step, cache.own[name][3])
        if name not in cache.unconfirmed:
            return Verdict(0, "confirmed", "confirmed", "none", name)
        if step.skipped:
            return Verdict(0, "skipped", "skipped", "none", name)
        if self.is_stopped(step):
            return Verdict(0, "stopped", "stopped", "none", name)
        if self._halt and not step.undoes:
            return self._halt
        return cache.due[name][3] if name in cache.due else Verdict(0, "pending", "pending", "wait", name)

    def _current(self) -> VerdictCache:
        """The memo is shared, and another assessment may have moved it to another time or contract."""
        if self.known.cache.assessments != self._number:
            self._refresh()
        return self._cache

    def _refresh(self) -> None:
        known, now = self.known, self.now
        if known.cache.contract is not self.contract:
            known.cache.contract = self.contract
            known.invalidate_all()
        cache = self._cache = known.cache
        self._number = cache.assessments = cache.assessments + 1
        for name, (since, until) in cache.windows.items():
            if not since <= now < until:
                cache.stale[name] = known.plan.steps[name]
        if cache.stale:
            # Evidence first, since whose turn it is depends on what is confirmed.
            for step in list(cache.stale.values()):
                self._weigh(cache, step)
            for name, step in cache.stale.items():
                if name in cache.unconfirmed and name not in cache.own:
                    self._schedule(cache, step)
            cache.stale.clear()
        if cache.hold_is_stale:
            cache.hold = _first_of_action(conditions.HOLDS[:1] if known.stopped else conditions.HOLDS, self)
            cache.hold_is_stale = False
        worst = min(cache.own.values()) if cache.own else None
        self._halt = worst[3] if worst and worst[0] <= 4 else cache.hold
        self.until = min(map(_END, cache.windows.values())) if cache.windows else NEVER

    def _weigh(self, cache: VerdictCache, step: Step) -> None:
        name, summary = step.name, self.summary(step)
        before = (cache.unconfirmed.pop(name, None) is None, cache.own.pop(name, None) is None)
        self._begin(cache, name)
        rows = (
            conditions.EVIDENCE_OF_DONE
            if summary.done
            else conditions.EVIDENCE_OF_UNDONE
            if step.evidence
            else conditions.OF_UNTRIED
        )
        verdict = _first(rows, self, step, summary)
        if verdict:
            self._keep(cache, cache.own, step, verdict)
        confirmed = summary.done and not verdict
        if not confirmed:
            cache.unconfirmed[name] = step
        if before != (confirmed, not verdict) and name in cache.waiters:
            cache.invalidate_waiters(name)

    def _schedule(self, cache: VerdictCache, step: Step) -> None:
        self._begin(cache, step.name)
        if self.is_left(step) and self._has_turn(step):
            self._keep(cache, cache.due, step, self._readiness(step))

    def _begin(self, cache: VerdictCache, name: str) -> None:
        cache.due.pop(name, None)
        cache.windows.pop(name, None)
        self.since, self.until = LONG_AGO, NEVER

    def _keep(self, cache: VerdictCache, verdicts: dict[str, Ranked], step: Step, verdict: Verdict) -> None:
        verdicts[step.name] = (verdict.row, step.position, step.name, verdict)
        if self.since is not LONG_AGO or self.until is not NEVER:
            cache.windows[step.name] = (self.since, self.until)

    def _first_in_doubt(self, cache: VerdictCache, first: Verdict) -> Verdict:
        """A resend is something for a worker to do, and must not hide a step that needs a person or a readback."""
        steps = self.known.plan.steps
        resend = self._or_resend(steps[first.step or ""], first)
        if resend is first:
            return first
        in_doubt = ((steps[name], own) for row, _, name, own in sorted(cache.own.values()) if row <= 8)
        return next((own for step, own in in_doubt if self._or_resend(step, own) is own), resend)

    def is_left(self, step: Step) -> bool:
        """Whether the action still means to carry this step out."""
        return step.planned and not step.skipped and not self.is_stopped(step) and not self.summary(step).done

    def _readiness(self, step: Step) -> Verdict:
        held = _first_of_action(conditions.HOLDS_ON_COMPENSATIONS, self) if step.undoes else None
        verdict = held or _first(conditions.READINESS, self, step, self.summary(step))
        assert verdict
        return verdict

    def _has_turn(self, step: Step) -> bool:
        """Every step before it is confirmed, or skipped once its own are."""
        cache, waiting_for, looked_at = self._cache, list(step.after), set()
        while waiting_for:
            name = waiting_for.pop()
            cache.waiters.setdefault(name, {})[step.name] = step
            before = self.known.plan.steps.get(name)
            if before is None or not before.planned:
                return False
            if name in cache.unconfirmed and name not in looked_at:
                if not before.skipped or name in cache.own:
                    return False
                looked_at.add(name)
                waiting_for += before.after
        return True

    def _or_resend(self, step: Step, own: Verdict) -> Verdict:
        """A destination that remembers keys turns a second send into the first one's answer, until it forgets."""
        terms, summary = self.terms(step), self.summary(step)
        if own.row not in (7, 8) or not terms.resend_unknown or not step.evidence:
            return own
        if not (summary.doubts and summary.doubts_used_key) or summary.unexplained:
            return own
        if not self.is_left(step) or not self._has_turn(step) or (self._halt and not step.undoes):
            return own
        if self.reached(step.evidence.first_under[step.key] + terms.key_lifetime - terms.lease - terms.settle):
            return own
        otherwise = self._readiness(step)
        if otherwise.row < 20:
            return own
        return Verdict(own.row, own.state, "safe_resend", otherwise.next, step.name, otherwise.not_before)


def _first(rows: tuple[conditions.StepRow, ...], view: View, step: Step, summary: StepSummary) -> Verdict | None:
    for row in rows:
        if verdict := row(view, step, summary):
            return verdict
    return None


def _first_of_action(rows: tuple[conditions.ActionRow, ...], view: View) -> Verdict | None:
    for row in rows:
        if verdict := row(view):
            return verdict
    return None
