"""Works out the verdicts by running the checks of `conditions.py` in order: for each step, then for the action."""

from datetime import datetime
from operator import attrgetter

from msgspec.structs import replace

from ledger.rules import reasons
from ledger.rules.assessment import controls, failed_runs, reversals
from ledger.rules.assessment.conditions import DONE, TRIED, UNTRIED, Check, checks
from ledger.rules.assessment.view import StepBefore, View
from ledger.rules.contract.model import Contract
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.step import Step
from ledger.rules.state.verdict_cache import Ranked, VerdictCache
from ledger.rules.verdict import Verdict

_EVIDENCE = {step: checks("evidence", step=step) for step in (DONE, TRIED, UNTRIED)}
_OF_THE_ACTION = checks("action")
assert failed_runs.runner_gave_up in _OF_THE_ACTION, "importing its module registers it"
_OF_A_STOPPED_ACTION = checks("action", attrgetter("outlasts_stop"))
_OF_COMPENSATIONS = checks("action", lambda reason: reason.halts == "all steps and compensations")
_READINESS = {step: checks("readiness", step=step) for step in (TRIED, UNTRIED)}
_ENDINGS = checks("ending")
# The same, for the many cases to which none of the checks in `controls.py` can apply.
_PLAIN_EVIDENCE, _PLAIN_READINESS = (
    {step: tuple(check for check in own if check.__module__ != controls.__name__) for step, own in stage.items()}
    for stage in (_EVIDENCE, _READINESS)
)


class Assessment(View):
    """The verdicts at one instant. Do not use it after the case has taken another record."""

    __slots__ = ("_assessment_number", "_cache", "_halt", "_worst")

    def __init__(self, known: ActionState, contract: Contract, now: datetime, before_attempt: StepBefore | None = None):
        View.__init__(self, known, contract, now, before_attempt)
        self._refresh()

    def verdict(self) -> Verdict:
        """The action's verdict: of all the reasons that apply, the one with the lowest rank."""
        cache = self._current()
        if first := self._worst:
            return self._first_in_doubt(cache, first) if first.kind.resendable else first
        verdict = self._halt or (min(cache.readiness.values()).verdict if cache.readiness else _first(_ENDINGS, self))
        assert verdict
        return verdict

    def verdict_of(self, step: Step) -> Verdict:
        cache, name = self._current(), step.name
        if name in cache.evidence:
            return self._or_resend(step, cache.evidence[name].verdict)
        if name not in cache.unconfirmed:
            return reasons.STEP_CONFIRMED.verdict(name)
        if step.skipped:
            return reasons.SKIPPED.verdict(name)
        if self.is_stopped(step):
            return reasons.STOPPED.verdict(name)
        if self._halt and not step.undoes:
            return self._halt
        return cache.readiness[name].verdict if name in cache.readiness else reasons.PENDING.verdict(name)

    def _current(self) -> VerdictCache:
        """All assessments of a case share one cache. If another has used it since, it may be for another time."""
        if self.known.cache.assessments != self._assessment_number:
            self._refresh()
        return self._cache

    def _refresh(self) -> None:
        known, now = self.known, self.now
        if known.cache.contract is not self.contract:
            known.cache.contract = self.contract
            known.invalidate_all()
        cache = self._cache = known.cache
        self._assessment_number = cache.assessments = cache.assessments + 1
        if cache.windows:
            for name, (since, until) in cache.windows.items():
                if not since <= now < until:
                    cache.stale[name] = known.plan.steps[name]
        if cache.stale:
            # Evidence comes first: a step's turn comes only when the evidence confirms the steps before it.
            for step in list(cache.stale.values()):
                self._assess_evidence(cache, step)
            for name, step in cache.stale.items():
                if name in cache.unconfirmed and name not in cache.evidence:
                    self._assess_readiness(cache, step)
            cache.stale.clear()
        self.since, self.until = LONG_AGO, NEVER
        if cache.action_is_stale:
            cache.action = _first(_OF_A_STOPPED_ACTION if known.stopped else _OF_THE_ACTION, self)
            cache.action_is_stale = self.since is not LONG_AGO or self.until is not NEVER  # It read the clock.
        # Evidence reasons that halt all steps rank before the others, so if there is one, it is the first.
        worst = self._worst = min(cache.evidence.values()).verdict if cache.evidence else None
        self._halt = worst if worst and worst.kind.halts == "all steps" else cache.action
        if cache.windows:
            for _, until in cache.windows.values():
                if until < self.until:
                    self.until = until

    def _assess_evidence(self, cache: VerdictCache, step: Step) -> None:
        name, summary = step.name, self.summary(step)
        was_confirmed, had_verdict = cache.unconfirmed.pop(name, None) is None, cache.evidence.pop(name, None)
        self._forget_verdict(cache, name)
        verdict = None
        by_progress = _EVIDENCE if self.known.shared_references or self.contract.has_ask_first else _PLAIN_EVIDENCE
        for check in by_progress[DONE if summary.done else TRIED if step.evidence else UNTRIED]:
            if verdict := check(self, step, summary):
                self._cache_verdict(cache, cache.evidence, step, verdict)
                break
        confirmed = summary.done and not verdict
        if not confirmed:
            cache.unconfirmed[name] = step
        if name in cache.waiters and (was_confirmed, not had_verdict) != (confirmed, not verdict):
            cache.invalidate_waiters(name)

    def _assess_readiness(self, cache: VerdictCache, step: Step) -> None:
        self._forget_verdict(cache, step.name)
        if self.is_left(step) and (not step.after or self._has_turn(step)):
            self._cache_verdict(cache, cache.readiness, step, self._readiness(step))

    def _forget_verdict(self, cache: VerdictCache, name: str) -> None:
        cache.readiness.pop(name, None)
        cache.windows.pop(name, None)
        self.since, self.until = LONG_AGO, NEVER

    def _cache_verdict(self, cache: VerdictCache, verdicts: dict[str, Ranked], step: Step, verdict: Verdict) -> None:
        verdicts[step.name] = Ranked(verdict.kind.rank, step.position, step.name, verdict)
        if self.since is not LONG_AGO or self.until is not NEVER:
            cache.windows[step.name] = (self.since, self.until)

    def _first_in_doubt(self, cache: VerdictCache, first: Verdict) -> Verdict:
        """Prefers a step in doubt that cannot be resent. It needs a person or a readback, and a resend does not."""
        steps = self.known.plan.steps
        resend = self._or_resend(steps[first.step or ""], first)
        if resend is first:
            return first
        in_doubt = (each.verdict for each in sorted(cache.evidence.values()) if each.verdict.kind.resendable)
        return next((own for own in in_doubt if self._or_resend(steps[own.step or ""], own) is own), resend)

    def _readiness(self, step: Step) -> Verdict:
        if step.undoes and (halt := _first(_OF_COMPENSATIONS, self) or reversals.halt_of(self, step)):
            return halt
        summary = self.summary(step)
        by_progress = _READINESS if self.known.resource_holder or self.contract.has_ask_first else _PLAIN_READINESS
        for check in by_progress[TRIED if step.evidence else UNTRIED]:
            if verdict := check(self, step, summary):
                return verdict
        raise AssertionError("the last check of readiness always gives a verdict")

    def _has_turn(self, step: Step) -> bool:
        """Whether every step that it waits for is confirmed. For a skipped one, the steps before that must be."""
        cache, waiting_for, looked_at = self._cache, list(step.after), set()
        while waiting_for:
            name = waiting_for.pop()
            cache.waiters.setdefault(name, {})[step.name] = step
            before = self.known.plan.steps.get(name)
            if before is None or not before.planned:
                return False
            if name in cache.unconfirmed and name not in looked_at:
                if not before.skipped or name in cache.evidence:
                    return False
                looked_at.add(name)
                waiting_for += before.after
        return True

    def _or_resend(self, step: Step, own: Verdict) -> Verdict:
        """Turns `own` into `safe_resend` if the destination still remembers the key, and so would not act twice."""
        terms, summary = self.terms(step), self.summary(step)
        if not own.kind.resendable or not terms.resend_unknown or not step.evidence:
            return own
        if not (summary.doubts and summary.doubts_used_key) or summary.unexplained:
            return own
        if not self.is_left(step) or not self._has_turn(step) or (self._halt and not step.undoes):
            return own
        if self.reached(step.evidence.key_first_used[step.key] + terms.key_lifetime - terms.lease - terms.settle):
            return own
        otherwise = self._readiness(step)
        if not otherwise.kind.on_its_way or otherwise.waits_for:  # A readback need not wait for a resource.
            return own
        return replace(own, reason=reasons.SAFE_RESEND.code, next=otherwise.next, not_before=otherwise.not_before)


def _first(in_order: tuple[Check, ...], view: View) -> Verdict | None:
    for check in in_order:
        if verdict := check(view):
            return verdict
    return None
