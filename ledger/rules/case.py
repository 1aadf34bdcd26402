"""One action's history: its records in the order of arrival, and the answers that follow from them."""

from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules import reasons, timeline
from ledger.rules.assessment.assess import Assessment
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import GRANTED, Entry, Ruling
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.types import AboutAttempt, Decision, Erased, Requested, Rerun
from ledger.rules.owners import Duty, duty
from ledger.rules.refusals import ERASED, RESTORED
from ledger.rules.requests import breaches
from ledger.rules.requests.breaches import Breach
from ledger.rules.requests.decisions import DecisionContext, judge_decision
from ledger.rules.requests.permits import judge_permit
from ledger.rules.state.action_state import ActionState
from ledger.rules.timeline import Span

# A decision is not stale for having missed one of these.
_NO_NEWS = {events.Note, events.Review, events.Usage, events.Heartbeat}


class Standing(Struct, frozen=True):
    now: datetime
    span: Span
    duty: Duty | None
    """None once the action is closed."""
    view: Assessment


class Case:
    def __init__(self, action: str) -> None:
        self.action = action
        self.known = ActionState.empty(action)
        self.entries: list[Entry[Any]] = []
        self.spans: list[Span] = []  # The timeline up to the latest record. Late facts only add to it.
        self.latest = LONG_AGO  # The latest time in the case. Refused requests and dead letters do not count.
        self.grants = 0
        self.erased: Entry[Erased] | None = None
        self._span: Span | None = None  # The last record's own span. It is in `spans` only if it was a change.
        self._news_n, self._news_time = 0, LONG_AGO
        self._breaches: list[Breach] | None = []  # None once a late fact means that they must be judged again.
        self._last_unpermitted = LONG_AGO  # When the latest attempt without a permit began.
        self._lone_unpermitted: tuple[str, str] | None = None  # Its step and name, unless another began then too.

    @property
    def span(self) -> Span:
        """Where the case stood after its last record."""
        assert self._span, "a case begins with its first record"
        return self._span

    def add(self, entry: Entry[Any]) -> None:
        if type(entry.data) is Erased:  # Here and below, `isinstance` would be measurably slower.
            self._erase(entry)
            return
        entry.grants = self.grants
        if type(entry.data) is Decision and entry.data.choice == "approve":
            entry.sources = self.known.sources_digest()
        self.entries.append(entry)
        # A refused request changes no verdict, unless it is the record that makes the action full.
        if entry.refused and self._span is not None and len(self.entries) != events.MAX_RECORDS + 1:
            self.known.add(entry)
            return
        # A refused request or a dead letter does not move the case's time on. `at` is where the timeline now stands.
        dated = not entry.refused and type(entry.data) is not events.Unreadable
        at = max(self.latest, entry.time) if dated else self.latest
        if at is LONG_AGO:
            at = self._span.start if self._span else entry.time
        elif self.latest is LONG_AGO and self.spans:
            self._backdate_spans(at)
        self._catch_up(entry.contract_version, at)
        self._fold(entry, dated)
        if dated:
            self.latest = at
        self._extend_timeline(entry, at)

    def _erase(self, entry: Entry[Erased]) -> None:
        """Forgets all that was folded, so that a case in memory equals one read from the erased records."""
        Case.__init__(self, self.action)
        data, known, closed = entry.data, self.known, entry.data.closed
        # What is left is a plan with no steps, and the final verdict, which no clock and no contract will change.
        plan = events.Prepared(workflow=data.workflow, priority=data.priority, steps=(), open=True)
        known.plan.prepare(replace(entry, data=plan))  # type: ignore[arg-type]
        known.plan.sealed, known.records = closed, entry.n
        known.stopped = None if data.state == "completed" else "cancel"
        ending = reasons.CANCELLED if known.stopped else reasons.CONFIRMED
        verdict, version = replace(ending.verdict(), state=data.state, reason=data.reason), entry.contract_version
        self._span = Span(
            start=closed, n=entry.n, by="record", verdict=verdict, contract_version=version, since=closed, clock=closed
        )
        self.erased, self.entries, self.spans, self.latest = entry, [entry], [self._span], closed

    def _backdate_spans(self, at: datetime) -> None:
        """The spans so far were dated by when their records arrived. Moves them back to the case's first real date."""
        if self.span.start > at:
            self.spans = [replace(span, start=at, since=at, clock=at) for span in self.spans]
            self._span = self.spans[-1]

    def _catch_up(self, version: ContractVersion, at: datetime) -> None:
        span = self._span
        if span is None or (span.until >= at and span.contract_version is version):
            return
        if passed := list(
            timeline.later_spans(self.known, span, version.since(span.contract_version), self.latest, at)
        ):
            self.spans += passed
            self._span = passed[-1]

    def _fold(self, entry: Entry[Any], dated: bool) -> None:
        data = entry.data
        if dated and entry.time <= self._last_unpermitted and not self._is_result_of_last_unpermitted(entry):
            self._breaches = None
        self.known.add(entry)
        if entry.refused:
            return
        if entry.ruling == GRANTED:
            self.grants += 1
        elif isinstance(data, AboutAttempt):
            self._watch_for_breach(entry)
        if self._is_news(data):
            self._news_n = entry.n
            self._news_time = max(self._news_time, entry.time) if dated else self._news_time

    def _is_news(self, data: events.Data) -> bool:
        if type(data) is Rerun:
            # Only a step's first rerun is news, or a payload with the time in it would make every approval stale.
            reruns = (each.data for each in self.known.given_payloads[data.step] if isinstance(each.data, Rerun))
            return next(reruns) is data
        return CHOICES[data.choice].can_be_stale if type(data) is Decision else type(data) not in _NO_NEWS

    def _is_result_of_last_unpermitted(self, entry: Entry[Any]) -> bool:
        """An attempt is judged without its own result, which often bears the same time as its start."""
        data = entry.data
        is_result = isinstance(data, events.Ended) and (data.step, data.attempt) == self._lone_unpermitted
        return is_result and entry.time == self._last_unpermitted

    def _watch_for_breach(self, entry: Entry[AboutAttempt]) -> None:
        evidence = self.known.plan.steps[entry.data.step].evidence
        assert evidence
        facts = evidence.by_name[entry.data.attempt]
        if facts.permit is not None or facts.n != entry.n:
            return
        self._lone_unpermitted = (entry.data.step, facts.name) if entry.time > self._last_unpermitted else None
        self._last_unpermitted = max(self._last_unpermitted, entry.time)
        if self._breaches is None or entry.time < self.latest:
            self._breaches = None
        elif breach := breaches.judge_attempt(self.known, entry.data.step, facts, entry):
            self._breaches.append(breach)

    def _extend_timeline(self, entry: Entry[Any], at: datetime) -> None:
        last = self._span
        span = timeline.next_span(self.known, last, entry.contract_version, at, self.latest, "record")
        choice = entry.data.choice if entry.ruling == GRANTED and type(entry.data) is Decision else None
        if choice == "assign":
            span = replace(span, assignee=entry.data.to, clock=span.start, escalated=False)
        elif choice == "escalate":
            span = replace(span, clock=span.start, escalated=True)
        if last is None or choice in ("assign", "escalate") or timeline.differs(last, span):
            self.spans.append(span)
        self._span = span

    def breaches(self) -> list[Breach]:
        if self._breaches is None:
            self._breaches = breaches.judge_all(self.known, self.entries)
        return sorted(self._breaches + breaches.shown_by_evidence(self.known), key=breaches.oldest_first)

    def forecast(self, version: ContractVersion, before: datetime = NEVER) -> list[Span]:
        """The timeline after the last record, if no other comes. A newer contract counts from when it was applied."""
        newer = version.since(self.span.contract_version)
        return list(timeline.later_spans(self.known, self.span, newer, self.latest, before))

    def outlook(self, version: ContractVersion) -> list[Span]:
        """As `forecast`, but with the last record's span, and as if the current contract had always been in force."""
        span = self.span
        if span.verdict.closed:
            return [span]
        spans = [span, *self.forecast(version)]
        if spans[-1].verdict.closed:
            return [replace(spans[-1], start=span.start)]
        if span.contract_version is not version:
            # Asked about a time before the current contract, an open action still answers under it.
            current = [each for each in spans if each.contract_version is version]
            early = timeline.next_span(self.known, span, version, span.start, self.latest, "contract")
            spans = [early, *timeline.later_spans(self.known, early, (), self.latest, current[0].start), *current]
        return [each for each, then in pairwise(spans) if then.start > each.start] + spans[-1:]

    def standing(self, version: ContractVersion, now: datetime) -> Standing:
        """Where the case stands at `now`, or at its last record if that is later."""
        span, now, ends = self.span, max(now, self.span.start), NEVER
        # Under one contract the future is worked out only as far as it is needed.
        unchanged = span.contract_version is version
        for each in timeline.later_spans(self.known, span, (), self.latest) if unchanged else self.outlook(version):
            if each.start > now:
                ends = each.start
                break
            span = each
        owned_by = None if span.verdict.closed else duty(span, ends)
        return Standing(now, span, owned_by, Assessment(self.known, span.contract_version.contract, now))

    def judge(
        self, request: Requested | Decision, version: ContractVersion, own_time: datetime, by_topic: bool
    ) -> Ruling:
        if self.erased:
            return ERASED
        if isinstance(request, Requested):
            return judge_permit(self.assess(version, own_time), request)
        return judge_decision(self.decision_context(request, version, own_time, by_topic=by_topic))

    def why_refused(self, entry: Entry[Any], by_topic: bool) -> str:
        """The wording of a refusal that is about to be folded. Only its name is stored, so it is judged again.

        The stored ruling always stands. If today's rules would rule otherwise, it gets no wording.
        """
        again = self.judge(entry.data, entry.contract_version, entry.own_time, by_topic)
        return next((each.why for each in (RESTORED, again) if each.name == entry.ruling), "")

    def assess(self, version: ContractVersion, now: datetime) -> Assessment:
        return Assessment(self.known, version.contract, max(now, self.latest))

    def decision_context(
        self, decision: Decision, version: ContractVersion, own_time: datetime, *, by_topic: bool = False
    ) -> DecisionContext:
        now = max(own_time, self.latest)
        last = self.standing(version, now).span if self._span else None
        closed = last if last and last.verdict.closed else None
        span = closed or timeline.next_span(self.known, last, version, now, self.latest, "record")
        return DecisionContext(
            decision=decision,
            own_time=own_time,
            by_topic=by_topic,
            authority=version.contract,
            view=self.assess(span.contract_version, now),
            span=span,
            news_n=self._news_n,
            news_time=self._news_time,
        )
