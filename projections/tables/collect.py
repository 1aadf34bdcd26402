"""Collects what the metrics' tables keep of a case's records."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import fields

from ledger.rules import reasons
from ledger.rules.case import Case
from ledger.rules.entry import NOT_REFUSALS, Entry
from ledger.rules.events import types as events
from ledger.rules.events.times import micros
from ledger.rules.events.types import EFFECTS, AboutAttempt, Decision, StepSpec
from ledger.rules.events.values import to_json
from ledger.rules.state.attempts import had_no_effect
from ledger.rules.state.step import key_of
from ledger.rules.timeline import Span
from projections.tables.ddl import text
from projections.tables.episodes import EpisodeFold

KEY, REFERENCE = "key=", "reference="
REFUSAL, LABEL, AMENDED, REVIEW, RERUN = "refusal", "label", "amended", "review", "rerun"
# This many keys and references fit in the action's own row. Later ones are rows of `identifiers`.
IDENTIFIERS_INLINE = 16
REVIEW_QUESTIONS = tuple(field.name for field in fields(events.Review) if field.type == bool | None)
_RISK = {effect: place for place, effect in enumerate(EFFECTS)}
_ENDINGS = {"found": "found", "mismatch": "found", "absent": "absent"}


class Remark(Struct, gc=False):
    """A row of `remarks`. Its `kind` says what `value` is.

    That is a permit's refusal, a `classify` label, an amended field, an incident review as JSON, or a rerun's step.
    """

    action: str
    n: int
    place: int
    time: int
    kind: str
    cause: str | None
    value: str


class Collector:
    """Reads the whole case when it is made."""

    def __init__(self, case: Case) -> None:
        self.action, self.spans, self.steps = case.action, case.spans, case.known.plan.steps
        self.fold = EpisodeFold(case.action)
        self.records = self.spans_read = 0
        self.plan: Entry[Any] | None = None
        self.workflow = "default"
        self.risks: dict[str, int] = {}  # Each step's effect, as an index into `EFFECTS`.
        self.riskiest = -1
        self.destinations: dict[str, None] = {}
        self.destination_of: dict[str, str] = {}  # Each step's destination.
        self.given_again: set[str] = set()
        self.tried: dict[str, int] = {}  # Each step's number of attempts.
        self.may_have_breach = False  # Looking for breaches is slow, and most cases clearly have none.
        self.identifiers: set[str] = set()
        self.inline = "\n"  # Line breaks surround each identifier. None contains one, so a search is exact.
        self.recommended: dict[str, str] = {}
        self.found: set[str] = set()
        self.remarks: list[Remark] = []
        self.overflow: list[tuple[str, int, str]] = []
        self._read_all(case)

    def add_forecast(self, forecast: Sequence[Span]) -> None:
        for span in forecast:
            self._fold_span(span)

    def _read_all(self, case: Case) -> None:
        spans, touched, last = self.spans, set(), len(self.spans)
        for entry in case.entries:
            self.records = n = self.records + 1
            while self.spans_read < last and spans[self.spans_read].n < n:
                self._read_span()
            data = entry.data
            if entry.ruling not in NOT_REFUSALS:
                if isinstance(data, events.Requested):
                    self._remark(entry, REFUSAL, entry.ruling)
            elif isinstance(data, AboutAttempt):
                touched.add(data.step)
                self._attempt(entry, case)
            else:
                self._read(entry, case)
            self._read_span_of_record()
        contract = case.span.contract_version.contract
        for name in touched:
            step = case.known.plan.steps[name]
            self.tried[name] = step.summary(contract.destination(step.destination)).attempts

    def _read_span(self) -> None:
        span = self.spans[self.spans_read]
        self.spans_read += 1
        # To save time, skip spans of ordinary progress. They matter only once the action has closed or been queued.
        if self.fold.places or self.fold.closed or span.stalled or not span.verdict.kind.on_its_way:
            self._fold_span(span)

    def _read_span_of_record(self) -> None:
        """Reads the span that the current record began, if it began one."""
        span = self.spans[self.spans_read] if self.spans_read < len(self.spans) else None
        if span and span.n == self.records and span.by == "record":
            self._read_span()

    def _fold_span(self, span: Span) -> None:
        self.fold.add_span(span, self.workflow)
        if episode := self.fold.episode:
            verdict = span.verdict
            episode.effect = max(episode.effect, self.risks.get(verdict.step or "", self.riskiest))
            if verdict.raised_as and episode.resolved is None:
                episode.recommendation = self.recommended.get(verdict.reason, episode.recommendation)

    def _remark(self, entry: Entry[Any], kind: str, value: str, place: int = 0) -> None:
        about = (micros(entry.time), kind, self.fold.cause, text(value))
        self.remarks.append(Remark(self.action, self.records, place, *about))

    def _add_identifier(self, identifier: str) -> None:
        if identifier not in self.identifiers:
            self.identifiers.add(identifier)
            if len(self.identifiers) <= IDENTIFIERS_INLINE:
                self.inline += identifier + "\n"
            else:
                self.overflow.append((self.action, len(self.identifiers), identifier))

    def _read(self, entry: Entry[Any], case: Case) -> None:
        match data := entry.data:
            case events.Prepared():
                if self.plan is None or entry.precedes(self.plan):
                    self.workflow, self.plan = data.workflow, entry
                for place, spec in enumerate(data.plan):
                    self._define(entry, spec, place)
            case StepSpec():
                self._define(entry, data)
            case events.Readback():
                self._read_back(entry)
            case Decision():
                self._decided(entry)
                self._add_new_keys(entry, case)
            case events.Rerun():
                self._given_again(entry, data.step)
            case events.Raised():
                if data.recommendation:
                    self.recommended.setdefault(data.code, data.recommendation)
            case events.Provided():
                if episode := self.fold.episode:
                    episode.answered_n = episode.answered_n or self.records
            case events.Review():
                answers = {name: getattr(data, name) for name in (*REVIEW_QUESTIONS, "follow_up")}
                self._remark(entry, REVIEW, to_json(answers).decode())
            case events.Erased():
                if data.duplicated:  # Kept, so that erasing a duplicate does not make the release gate pass.
                    self.fold.duplicated = micros(data.duplicated)
            case events.Sealed() | events.SourceChanged() | events.Usage() | events.Note() | events.Unreadable():
                pass
            case events.Own() | events.Submitted() | events.RunStarted() | events.RunFailed():
                pass
            case _:
                raise NotImplementedError(f"the metrics do not fold the event {data.TYPE}")

    def _read_back(self, entry: Entry[events.Readback]) -> None:
        """`missing` and `reversed` settle no doubt. A person does that."""
        data = entry.data
        if data.callback and data.callback.already_reversed:
            return
        if data.result == "pending":
            self._begin_hidden_doubt(entry, data.step)
        elif ending := _ENDINGS.get(data.result):
            self._note_result(entry, data.step, ending, data.matches)
        elif data.result == "reversed":
            for reference in data.matches:
                self._add_identifier(REFERENCE + reference)

    def _given_again(self, entry: Entry[Any], step: str, place: int = 0) -> None:
        if step not in self.given_again:
            self.given_again.add(step)
            self.may_have_breach = True
            self._remark(entry, RERUN, step, place)

    def _define(self, entry: Entry[Any], spec: StepSpec, place: int = 0) -> None:
        if spec.name in self.risks:
            self._given_again(entry, spec.name, place)
        risk = _RISK[spec.effect]
        self.risks.setdefault(spec.name, risk)
        self.riskiest = max(self.riskiest, risk)
        self.destinations[spec.destination] = None
        self.destination_of.setdefault(spec.name, spec.destination)
        self._add_identifier(KEY + key_of(self.action, spec))

    def _add_new_keys(self, decision: Entry[Any], case: Case) -> None:
        for name in decision.covers.restarted:
            for revision in case.known.plan.steps[name].revisions:
                if revision.n == decision.n:
                    self._add_identifier(KEY + revision.key)

    def _attempt(self, entry: Entry[AboutAttempt], case: Case) -> None:
        data = entry.data
        if isinstance(data, events.Requested):
            return
        if not self.may_have_breach:
            evidence = case.known.plan.steps[data.step].evidence
            assert evidence
            permit = evidence.by_name[data.attempt].permit
            in_time = permit and permit.covers.lease and entry.time <= permit.time + permit.covers.lease
            self.may_have_breach = isinstance(data, events.Started) or not in_time
        if isinstance(data, events.Succeeded):
            self._note_result(entry, data.step, "found", (data.reference,))
        elif isinstance(data, events.Failed):
            destination = self.destination_of.get(data.step, "default")
            if had_no_effect(data, entry.contract_version.contract.destination(destination)):
                self.fold.known_n = self.records
                self._note_result(entry, data.step, "absent")
            else:
                self._begin_hidden_doubt(entry, data.step)
        elif isinstance(data, events.Started) and data.key:
            self._add_identifier(KEY + data.key)

    def _begin_hidden_doubt(self, entry: Entry[Any], step: str) -> None:
        """The timeline names one step at a time. If it names another, this step's doubt must be begun here."""
        self._read_span_of_record()
        span = self.spans[self.spans_read - 1]
        if reasons.may_hide_doubt(span.verdict.kind) and span.verdict.step != step and step not in self.found:
            self.fold.begin_doubt(step, micros(max(entry.time, span.start)))

    def _note_result(self, entry: Entry[Any], step: str, ending: str, references: Sequence[str | None] = ()) -> None:
        fold = self.fold
        for reference in references:
            if reference is not None:
                self._add_identifier(REFERENCE + reference)
        if ending == "found":
            self.found.add(step)
        if ending != "absent":
            fold.known_n = self.records
        if doubt := fold.doubts.get(step):
            doubt.ending = "found" if ending == "absent" and step in self.found else ending
            self._read_span_of_record()
            span = self.spans[self.spans_read - 1]
            unsettled = span.verdict.kind.in_doubt or span.verdict.kind is reasons.ATTEMPT_RUNNING
            if step in fold.doubts and not (span.verdict.step == step and unsettled):
                fold.end_doubt(step, micros(max(entry.time, span.start)), self.records)

    def _decided(self, entry: Entry[Decision]) -> None:
        decision, time, episode = entry.data, micros(entry.time), self.fold.episode
        if episode:
            episode.resolve(decision.choice, time, self.records)
        self._carry_out(entry)
        self._read_span_of_record()
        # A decision that puts the action in the queue, such as `hold`, is part of that episode but does not resolve it.
        if episode := episode or self.fold.episode:
            episode.count_decision(decision, time)

    def _carry_out(self, entry: Entry[Decision]) -> None:
        decision = entry.data
        if entry.covers.extra_reversed:  # The reversal may have kept the duplicate off the timeline.
            self.fold.harmed, self.fold.duplicated = True, self.fold.duplicated or micros(entry.time)
        if decision.readback:
            self._note_result(entry, decision.step_name, "person", decision.readback.matches)
            if decision.choice == "confirm_absent":
                self.found.discard(decision.step_name)
        elif decision.choice == "compensate" and decision.with_:
            self._define(entry, self.steps[decision.with_.name].spec or decision.with_)
        elif decision.choice == "confirm_as_planned":
            self.fold.take_back_harm(decision.step_name)
        elif decision.choice == "resolve":
            self.recommended.pop(entry.covers.code or "", None)
        elif decision.choice == "classify":
            self._remark(entry, LABEL, decision.cause or "")
        elif decision.choice == "amend":
            for place, name in enumerate(decision.fields or ()):
                self._remark(entry, AMENDED, name, place)
