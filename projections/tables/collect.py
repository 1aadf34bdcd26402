"""What the read models keep of a case's records. It stays with the cached case, so each record is read once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from ledger.rules.case import Case
from ledger.rules.events import types as events
from ledger.rules.events.entry import NOT_REFUSALS, Entry
from ledger.rules.events.types import EFFECTS, AboutAttempt, Decision, Readback, StepSpec
from ledger.rules.events.values import to_json
from ledger.rules.state.attempts import had_no_effect
from ledger.rules.state.plan import key_of
from ledger.rules.timeline import Span
from projections.tables.columns import micros, text
from projections.tables.episodes import Course

KEY, REFERENCE = "key=", "reference="
REFUSAL, LABEL, AMENDED, REVIEW, RERUN = "refusal", "label", "amended", "review", "rerun"
# So many keys and references fit in the action's own row. Later ones are rows of `identifiers`.
IDENTIFIERS_INLINE = 16
_ON_ITS_WAY = (6, 20, 21, 24)
_RISK = {effect: place for place, effect in enumerate(EFFECTS)}
_ENDINGS = {"found": "found", "mismatch": "found", "absent": "absent"}


class Remark(Struct, gc=False):
    """A row of `remarks`: a refused permit, a `classify` label, an amended field, or an incident review as JSON.

    Or the name of a step that was given again, perhaps with another payload.
    """

    action: str
    n: int
    place: int
    time: int
    kind: str
    cause: str | None
    value: str


class Tally:
    """`remarks`, `overflow` and the course's ended rows hold only what the last `catch_up` found new."""

    def __init__(self, case: Case) -> None:
        self.action, self.spans = case.action, case.spans
        self.course = Course(case.action)
        self.records = self.passed = self.attempts = 0
        self.plan: Entry[Any] | None = None
        self.workflow = "default"
        self.risks: dict[str, int] = {}  # Each step's effect, as a place in `EFFECTS`.
        self.riskiest = -1
        self.destinations: dict[str, None] = {}
        self.bound_for: dict[str, str] = {}  # Each step's destination.
        self.given_again: set[str] = set()
        self.tried: dict[str, int] = {}
        self.may_have_breach = False  # Whether the rules need to be asked. Most cases plainly have none.
        self.identifiers: set[str] = set()
        self.inline = "\n"  # No name holds a line break, so one on each side makes a search exact.
        self.recommended: dict[str, str] = {}
        self.found: set[str] = set()
        self.remarks: list[Remark] = []
        self.overflow: list[tuple[str, int, str]] = []

    def catch_up(self, case: Case, first_new: int | None) -> None:
        """Reads the records not yet read. Those numbered below `first_new` already have their rows."""
        spans, touched, last = self.spans, set(), len(self.spans)
        for entry in case.entries[self.records :]:
            if entry.n == first_new and self.records:
                self.forget_rows()
            self.records = n = self.records + 1
            while self.passed < last and spans[self.passed].n < n:
                self._pass()
            data = entry.data
            if entry.ruling not in NOT_REFUSALS:
                self._refused(entry)
            elif isinstance(data, AboutAttempt):
                touched.add(data.step)
                self._attempt(entry, case)
            elif read := _READERS.get(type(data)):
                read(self, entry)
                if entry.covers.restarted:
                    self._identify_new_keys(entry, case)
            self._pass_record()
        if first_new is None:
            self.forget_rows()
        contract = case.span.contract_version.contract
        for name in touched:
            step = case.known.plan.steps[name]
            count = step.summary(contract.destination(step.destination)).attempts
            self.attempts += count - self.tried.get(name, 0)
            self.tried[name] = count

    def carried_through(self, forecast: Sequence[Span]) -> Course:
        course = self.course.fork()
        for span in forecast:
            self._follow(course, span)
        return course

    def forget_rows(self) -> None:
        self.remarks, self.overflow, self.course.episodes, self.course.stretches = [], [], [], []

    def _pass(self) -> None:
        span = self.spans[self.passed]
        self.passed += 1
        # Until an action first closes or joins the queue, a span that is on its way says nothing.
        if self.course.places or self.course.closed or span.stalled or span.verdict.row not in _ON_ITS_WAY:
            self._follow(self.course, span)

    def _pass_record(self) -> None:
        """Takes the span that the record being read brought, if it brought one."""
        span = self.spans[self.passed] if self.passed < len(self.spans) else None
        if span and span.n == self.records and span.by == "record":
            self._pass()

    def _follow(self, course: Course, span: Span) -> None:
        course.pass_into(span, self.workflow)
        if episode := course.episode:
            verdict = span.verdict
            episode.effect = max(episode.effect, self.risks.get(verdict.step or "", self.riskiest))
            if verdict.raised_as and episode.resolved is None:
                episode.recommendation = self.recommended.get(verdict.reason, episode.recommendation)

    def _remark(self, entry: Entry[Any], kind: str, value: str, place: int = 0) -> None:
        about = (micros(entry.time), kind, self.course.cause, text(value))
        self.remarks.append(Remark(self.action, self.records, place, *about))

    def _identify(self, identifier: str) -> None:
        if identifier not in self.identifiers:
            self.identifiers.add(identifier)
            if len(self.identifiers) <= IDENTIFIERS_INLINE:
                self.inline += identifier + "\n"
            else:
                self.overflow.append((self.action, len(self.identifiers), identifier))

    def _refused(self, entry: Entry[Any]) -> None:
        if isinstance(entry.data, events.Requested):
            self._remark(entry, REFUSAL, entry.ruling)

    def _prepared(self, entry: Entry[events.Prepared]) -> None:
        if self.plan is None or entry.precedes(self.plan):
            self.workflow, self.plan = entry.data.workflow, entry
        for place, spec in enumerate(entry.data.plan):
            self._define(entry, spec, place)

    def _step_added(self, entry: Entry[StepSpec]) -> None:
        self._define(entry, entry.data)

    def _rerun(self, entry: Entry[events.Rerun]) -> None:
        self._given_again(entry, entry.data.step)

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
        self.bound_for.setdefault(spec.name, spec.destination)
        self._identify(KEY + key_of(self.action, spec))

    def _identify_new_keys(self, decision: Entry[Any], case: Case) -> None:
        for name in decision.covers.restarted:
            for revision in case.known.plan.steps[name].revisions:
                if revision.n == decision.n:
                    self._identify(KEY + revision.key)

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
            self._answer(entry, data.step, "found", (data.reference,))
        elif isinstance(data, events.Failed):
            if had_no_effect(
                data, entry.contract_version.contract.destination(self.bound_for.get(data.step, "default"))
            ):
                self.course.known_n = self.records
                self._answer(entry, data.step, "absent")
            else:
                self._unclear(entry, data.step)
        elif isinstance(data, events.Started) and data.key:
            self._identify(KEY + data.key)

    def _readback(self, entry: Entry[Readback]) -> None:
        data = entry.data
        if ending := _ENDINGS.get(data.result):
            self._answer(entry, data.step, ending, data.matches)
        elif data.result == "pending":
            self._unclear(entry, data.step)

    def _unclear(self, entry: Entry[Any], step: str) -> None:
        """The timeline names one step at a time, so a doubt that another step hides is taken from its record."""
        self._pass_record()
        span = self.spans[self.passed - 1]
        if span.verdict.row <= 8 and span.verdict.step != step and step not in self.found:
            self.course.doubt(step, micros(max(entry.time, span.start)))

    def _answer(self, entry: Entry[Any], step: str, ending: str, references: Sequence[str | None] = ()) -> None:
        course = self.course
        for reference in references:
            if reference is not None:
                self._identify(REFERENCE + reference)
        if ending == "found":
            self.found.add(step)
        if ending != "absent":
            course.known_n = self.records
        if doubt := course.doubts.get(step):
            doubt.ending = "found" if ending == "absent" and step in self.found else ending
            self._pass_record()
            span = self.spans[self.passed - 1]
            if step in course.doubts and not (span.verdict.step == step and 5 <= span.verdict.row <= 8):
                course.settle(step, micros(max(entry.time, span.start)), self.records)

    def _raised(self, entry: Entry[events.Raised]) -> None:
        if entry.data.recommendation:
            self.recommended.setdefault(entry.data.code, entry.data.recommendation)

    def _provided(self, entry: Entry[events.Provided]) -> None:
        if episode := self.course.episode:
            episode.answered_n = episode.answered_n or self.records

    def _reviewed(self, entry: Entry[events.Review]) -> None:
        answers = {name: getattr(entry.data, name) for name in (*REVIEW_QUESTIONS, "follow_up")}
        self._remark(entry, REVIEW, to_json(answers).decode())

    def _erased(self, entry: Entry[events.Erased]) -> None:
        if entry.data.duplicated:  # Erasing must not be a way through the release gate.
            self.course.duplicated = micros(entry.data.duplicated)

    def _decided(self, entry: Entry[Decision]) -> None:
        decision, time, episode = entry.data, micros(entry.time), self.course.episode
        if episode:
            episode.resolve(decision.choice, time, self.records)
        self._carry_out(entry)
        self._pass_record()
        # A decision that puts the action in the queue, such as `hold`, is part of that episode but does not resolve it.
        if episode := episode or self.course.episode:
            episode.hold(decision, time)

    def _carry_out(self, entry: Entry[Decision]) -> None:
        decision = entry.data
        if decision.readback:
            self._answer(entry, decision.step_name, "person", decision.readback.matches)
            if decision.choice == "confirm_absent":
                self.found.discard(decision.step_name)
        elif decision.choice == "compensate" and decision.with_:
            self._define(entry, decision.with_)
        elif decision.choice == "resolve":
            self.recommended.pop(entry.covers.code or "", None)
        elif decision.choice == "classify":
            self._remark(entry, LABEL, decision.cause or "")
        elif decision.choice == "amend":
            for place, name in enumerate(decision.fields or ()):
                self._remark(entry, AMENDED, name, place)


REVIEW_QUESTIONS = (
    "expected",
    "detectable",
    "contained",
    "classified_correctly",
    "work_preserved",
    "evidence_visible",
    "target_met",
)
_READERS: dict[type[events.Data], Any] = {
    events.Prepared: Tally._prepared,
    StepSpec: Tally._step_added,
    events.Rerun: Tally._rerun,
    Readback: Tally._readback,
    events.Raised: Tally._raised,
    events.Provided: Tally._provided,
    events.Review: Tally._reviewed,
    events.Erased: Tally._erased,
    Decision: Tally._decided,
}
