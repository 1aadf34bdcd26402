"""One action's history: its records in the order of arrival, and the answers that follow from them."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from math import isqrt
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules import reasons, timeline
from ledger.rules.assessment.assess import Assessment
from ledger.rules.choices import CHOICES
from ledger.rules.contract.model import ContractVersion
from ledger.rules.entry import GRANTED, NOT_REFUSALS, Entry, Ruling
from ledger.rules.events import types as events
from ledger.rules.events.times import LONG_AGO, NEVER, later
from ledger.rules.events.types import AboutAttempt, Decision, Erased, Requested, Rerun
from ledger.rules.owners import Duty, duty
from ledger.rules.refusals import ERASED, RESTORED
from ledger.rules.requests import breaches
from ledger.rules.requests.breaches import Breach
from ledger.rules.requests.context import DecisionContext
from ledger.rules.requests.decisions import judge_decision
from ledger.rules.requests.permits import judge_permit
from ledger.rules.state.action_state import ActionState
from ledger.rules.timeline import Span

# A decision is not stale for having missed one of these.
_NO_NEWS = {events.Note, events.Review, events.Usage, events.Heartbeat, events.ResourceHolder}
_NO_NEWS |= {events.Submitted, events.RunStarted}
_OF_AN_ATTEMPT = {kind for kind in events.TYPES.values() if issubclass(kind, AboutAttempt)}
# These seldom change a verdict's cause. It is only a guess at where to look for a change, and no answer depends on it.
_QUIET = {*_NO_NEWS, Rerun}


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
        self.latest = LONG_AGO  # The latest time in the case. Refused requests and dead letters do not count.
        self.grants = 0
        self.erased: Entry[Erased] | None = None
        self._spans: list[Span] = []
        self._spans_are_whole = True  # Otherwise `add_history` has skipped the earlier ones.
        self._span: Span | None = None  # The last record's own span. It is in `spans` only if it was a change.
        self._news_n, self._news_time = 0, LONG_AGO
        self._breaches: list[Breach] | None = []  # None if they must be judged anew, as after a late fact.
        self._last_unpermitted = LONG_AGO  # When the latest attempt without a permit began.
        self._lone_unpermitted: tuple[str, str] | None = None  # Its step and name, unless another began then too.

    @property
    def span(self) -> Span:
        """Where the case stood after its last record."""
        assert self._span, "a case begins with its first record"
        return self._span

    @property
    def spans(self) -> list[Span]:
        """The timeline up to the latest record. Late facts only add to it.

        After `add_history`, the first use folds the whole case again.
        """
        if not self._spans_are_whole:
            again = Case(self.action)
            for entry in self.entries:
                again.add(entry)
            self._spans, self._spans_are_whole = again._spans, True
        return self._spans

    @property
    def opened(self) -> datetime:
        """When the timeline begins."""
        if self.erased:
            return self.erased.data.opened
        if self._spans_are_whole:
            return self._spans[0].start
        return min(self.entries[0].time, next(filter(_is_dated, self.entries)).time)  # See `_backdate_spans`.

    def add(self, entry: Entry[Any]) -> None:
        if type(entry.data) is Erased:  # Here and below, `isinstance` would be measurably slower.
            self._erase(entry)
            return
        dated = _is_dated(entry)
        # A refused request changes no verdict, unless it is the record that makes the action full.
        if not dated and entry.refused and self._span is not None and len(self.entries) != events.MAX_RECORDS:
            self._fold(entry, dated)
            return
        at = entry.time if dated and entry.time > self.latest else self.latest  # Where the timeline now stands.
        if at is LONG_AGO:
            at = self._span.start if self._span else entry.time
        elif self.latest is LONG_AGO and self._spans:
            self._backdate_spans(at)
        if (span := self._span) and (span.until < at or span.contract_version is not entry.contract_version):
            self._catch_up(span, entry.contract_version, at)
        self._fold(entry, dated)
        self._extend_timeline(entry, at)

    def add_history(self, entries: Sequence[Entry[Any]]) -> None:
        """Fills an empty case as `add` would, but works out only the end of the timeline if that is enough.

        A span takes over from the one before it only while the verdict's cause stays the same. So if the cause changes
        within the last few records, the spans before them have no bearing on where the case stands.
        """
        assert not self.entries, "only an empty case takes a history"
        if start := _tail_start(entries):
            if self._add_with_tail(entries[:start], entries[start:]):
                return
            Case.__init__(self, self.action)  # A fold cannot be undone, so it starts again.
        for entry in entries:
            self.add(entry)

    def _add_with_tail(self, head: Sequence[Entry[Any]], tail: Sequence[Entry[Any]]) -> bool:
        """Folds the head with no timeline, and the tail with one. Returns whether the case can be relied on."""
        self._spans_are_whole = False
        for entry in head:
            if type(entry.data) is Erased:
                return False
            self._fold(entry, _is_dated(entry))
        if self.latest is LONG_AGO:
            return False
        # This span has the right verdict, but does not know since when, or who owns the case.
        self._span = timeline.next_span(self.known, None, head[-1].contract_version, self.latest, self.latest, "record")
        cause = self._span.verdict.cause
        for entry in tail:
            self.add(entry)
        return self._spans_are_whole or any(span.verdict.cause != cause for span in self._spans)

    def _erase(self, entry: Entry[Erased]) -> None:
        """Forgets all that was folded, so that a case in memory equals one read from the erased records."""
        Case.__init__(self, self.action)
        data, known, closed = entry.data, self.known, entry.data.closed
        # What is left is a plan with no steps, and the final verdict, which no clock and no contract will change.
        plan = events.Prepared(workflow=data.workflow, priority=data.priority, steps=(), open=True)
        known.prepare(replace(entry, data=plan))  # type: ignore[arg-type]
        known.plan.sealed, known.records = closed, entry.n
        known.stopped = None if data.state == "completed" else "cancel"
        ending = reasons.CANCELLED if known.stopped else reasons.CONFIRMED
        verdict, version = replace(ending.verdict(), state=data.state, reason=data.reason), entry.contract_version
        self._span = Span(
            start=closed, n=entry.n, by="record", verdict=verdict, contract_version=version, since=closed, clock=closed
        )
        self.erased, self.entries, self._spans, self.latest = entry, [entry], [self._span], closed

    def _backdate_spans(self, at: datetime) -> None:
        """The spans so far were dated by when their records arrived. Moves them back to the case's first real date."""
        if self.span.start > at:
            self._spans = [replace(span, start=at, since=at, clock=at) for span in self._spans]
            self._span = self._spans[-1]

    def _catch_up(self, span: Span, version: ContractVersion, at: datetime) -> None:
        """Adds what the clock and newer contracts have changed since the last record."""
        for passed in timeline.later_spans(self.known, span, version.since(span.contract_version), self.latest, at):
            self._spans.append(passed)
            self._span = passed

    def _fold(self, entry: Entry[Any], dated: bool) -> None:
        """All that a record changes, apart from the timeline."""
        data, time = entry.data, entry.time
        entry.grants = self.grants
        if type(data) is Decision and data.choice == "approve":
            entry.sources = self.known.sources_digest()
        self.entries.append(entry)
        self.known.add(entry)
        if not dated:
            if not entry.refused:  # A dead letter.
                self._news_n = entry.n
            return
        if time <= self._last_unpermitted and not self._is_result_of_last_unpermitted(entry):
            self._breaches = None
        if entry.ruling == GRANTED:
            self.grants += 1
        elif type(data) in _OF_AN_ATTEMPT:
            self._watch_for_breach(entry)
        if type(data) not in _NO_NEWS and self._is_news(data):
            self._news_n = entry.n
            if time > self._news_time:
                self._news_time = time
        if time > self.latest:
            self.latest = time

    def _is_news(self, data: events.Data) -> bool:
        if type(data) is Rerun:
            if data.step in self.known.intents and self.known.intents[data.step].is_newest(data):
                return True
            # Of the others only the first is news, or a payload with the time in it would make every approval stale.
            reruns = (each.data for each in self.known.given_payloads[data.step] if isinstance(each.data, Rerun))
            return next(reruns) is data
        return type(data) is not Decision or CHOICES[data.choice].can_be_stale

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
        in_skipped_head = self._span is None and not self._spans_are_whole
        if self._breaches is None or entry.time < self.latest or in_skipped_head or self.known.has_corrections:
            self._breaches = None
        elif breach := breaches.judge_attempt(self.known, entry.data.step, facts, entry):
            self._breaches.append(breach)

    def _extend_timeline(self, entry: Entry[Any], at: datetime) -> None:
        last = self._span
        span = timeline.next_span(self.known, last, entry.contract_version, at, self.latest, "record")
        if type(entry.data) is Decision and entry.ruling == GRANTED and entry.data.choice in ("assign", "escalate"):
            if entry.data.choice == "assign":
                span = replace(span, assignee=entry.data.to, clock=span.start, escalated=False)
            else:
                span = replace(span, clock=span.start, escalated=True)
            self._spans.append(span)
        elif last is None or timeline.differs(last, span):
            self._spans.append(span)
        self._span = span

    def breaches(self) -> list[Breach]:
        if self._breaches is None:
            self._breaches = breaches.judge_all(self.known, self.entries)
        return sorted(self._breaches + breaches.shown_by_evidence(self.known), key=breaches.oldest_first)

    def forecast(self, version: ContractVersion, before: datetime = NEVER) -> list[Span]:
        """The timeline after the last record, if no other comes. A newer contract counts from when it was applied."""
        span = self.span
        newer = () if version is span.contract_version else version.since(span.contract_version)
        return list(timeline.later_spans(self.known, span, newer, self.latest, before))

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
        return Assessment(self.known, version.contract, later(now, self.latest))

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


def _is_dated(entry: Entry[Any]) -> bool:
    """A refused request or a dead letter does not move the case's time on."""
    return entry.ruling in NOT_REFUSALS and type(entry.data) is not events.Unreadable


def _tail_start(entries: Sequence[Entry[Any]]) -> int:
    """Where `add_history` should try to begin the timeline, or 0 if it should not try.

    The record before that place is no refused request, which would have no span of its own.
    """
    start = len(entries)
    earliest = max(2, start * 3 // 5)  # A longer tail would save too little to be worth the risk of folding twice.
    wanted = max(1, isqrt(start) // 2)  # Records that may change the cause. A long case has more to lose by a miss.
    while start > earliest:
        start -= 1
        if not entries[start].refused and type(entries[start].data) not in _QUIET:
            wanted -= 1
        if wanted <= 0 and not entries[start - 1].refused:
            return start
    return 0
