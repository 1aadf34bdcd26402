"""What a step's evidence shows, given its destination's settings. Nothing here depends on the clock."""

from bisect import bisect_right
from datetime import datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.contract.model import Destination
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.values import Fields, same
from ledger.rules.state.attempts import Attempt, AttemptFacts
from ledger.rules.state.evidence import Evidence, Sighting


class StepSummary(Struct, kw_only=True, gc=False):
    """A field that ends in `_n` is a record's number, or 0. A decision covers the records numbered below its own."""

    attempts: int = 0
    newest_n: int = 0
    ended: datetime = LONG_AGO
    # Since the step's last restart.
    spent: int = 0  # Attempts that count against `max_attempts`.
    first_start: datetime = NEVER
    last: Attempt | None = None
    last_ruled_out: bool = False
    # Attempts in doubt.
    silent: Attempt | None = None  # Of those that have no result, the one whose lease ends last.
    doubts: int = 0
    doubts_used_key: bool = True  # They all used the step's present key.
    first_doubt: int | None = None  # An index into `Evidence.attempts`.
    pending: bool = False  # A readback said `pending`, and that has not been ruled out.
    # Possible effects: the attempts that succeeded or are in doubt.
    possible: int = 0
    possible_n: int = 0
    possible_from: datetime = NEVER
    shared_key: str | None = None  # Their key, if they all used the same one.
    reference: str | None = None
    unexplained: bool = False
    """A readback showed an effect, or work under way, from before any attempt that could have caused it."""
    several: bool = False  # There may be more than one effect.
    settles: datetime = LONG_AGO
    # Signs that it is done, and signs against.
    done_n: int = 0  # The first record that showed the effect.
    found: bool = False
    last_sign: datetime = LONG_AGO  # The latest success, `found` or `mismatch`.
    wrong_n: int = 0  # The last record that showed an effect other than the planned one.
    sent_wrong: bool = False  # An attempt's own key or payload shows that, and not only a readback.
    retracted: datetime = LONG_AGO
    """The latest `missing`, or failure without effect that was reported for an attempt after its success."""
    denied: datetime = LONG_AGO  # The latest authoritative `absent`.
    # What it all amounts to.
    done: bool = False
    in_doubt: bool = False  # Also true while an attempt is in flight.

    @property
    def effect_n(self) -> int:
        """The last record that told of a new effect. One that reports a known effect again does not count."""
        return max(self.done_n, self.possible_n)


NO_EVIDENCE = StepSummary()


def outcome_of(attempt: Attempt, denied: datetime, success_stands: bool) -> str:
    if attempt.clean:
        return "no_effect"
    if attempt.success:
        return "succeeded" if success_stands else "ruled_out"
    return "in_doubt" if denied < attempt.settles else "ruled_out"


def states_other_request(key: str | None, payload: Fields | None, step_key: str, step_payload: Fields) -> bool:
    """Whether an attempt states another key or payload than its step's. It need not state either."""
    return (key is not None and key != step_key) or (payload is not None and not same(payload, step_payload))


def wrong_sightings(evidence: Evidence, payload: Fields) -> list[Sighting]:
    """Those that show another effect than the planned one, and that no person has found to be mistaken."""
    standing = (each for each in evidence.sightings.values() if each.last_n > evidence.as_planned_n)
    return [each for each in standing if each.mismatch or each.differing(payload)]


class Summarizer(Struct, eq=False, gc=False):
    """Sums up a step's evidence as it grows. It is replaced when the step or its destination's settings change."""

    evidence: Evidence
    terms: Destination
    planned: bool
    key: str
    payload: Fields
    restart_n: int
    _totals: list[StepSummary] = []
    """The running total after each attempt, so that news of the latest one does not mean adding them all up again."""
    _sightings_compared: int = 0
    _wrong_sighting_n: int = 0

    def summarize(self, first: int) -> StepSummary:
        """The summary of all the readbacks, and of as many attempts as `first` says, from the earliest."""
        evidence, totals = self.evidence, self._totals
        denied = evidence.absent_by_person
        if self.terms.lookup == "authoritative" and evidence.absent > denied:
            denied = evidence.absent
        del totals[evidence.unchanged :]
        if totals and totals[-1].denied != denied and totals[-1].first_doubt is not None:
            del totals[totals[-1].first_doubt :]  # The new absence may rule these out.
        while (place := len(totals)) < first:
            total, facts = replace(totals[-1] if totals else NO_EVIDENCE, denied=denied), evidence.attempts[place]
            for attempt in facts.attempts(self.terms):
                self._add_attempt(total, attempt, facts, place)
            totals.append(total)
        evidence.unchanged = len(totals)
        summary = replace(totals[first - 1] if first else NO_EVIDENCE, denied=denied)
        if evidence.last_readback or evidence.missing_n:
            self._add_readbacks(summary)
        summary.several = self._may_be_several(summary)
        summary.done, summary.in_doubt = summary.done_n > 0, summary.doubts > 0 or summary.pending
        return summary

    def _add_attempt(self, total: StepSummary, attempt: Attempt, facts: AttemptFacts, place: int) -> None:
        # This runs on most records, and a comparison takes a fifth of the time of `min` or `max`.
        total.attempts += attempt.count
        if attempt.n > total.newest_n:
            total.newest_n = attempt.n
        if attempt.end > total.ended:
            total.ended = attempt.end
        if attempt.n > self.restart_n:
            total.spent += attempt.count
            if attempt.start < total.first_start:
                total.first_start = attempt.start
            if total.last is None or total.last.start <= attempt.start:
                total.last, total.last_ruled_out = attempt, False
        evidence = self.evidence
        denied = evidence.denied_for(attempt.n, total.denied) if evidence.voided_n else total.denied
        outcome = outcome_of(attempt, denied, facts.last_success_n > evidence.voided_n)
        if outcome == "succeeded":
            self._add_success(total, attempt, facts)
        elif outcome == "in_doubt":
            self._add_doubt(total, attempt, place)
        elif outcome == "ruled_out" and total.last is attempt:
            total.last_ruled_out = True

    def _add_success(self, total: StepSummary, attempt: Attempt, facts: AttemptFacts) -> None:
        assert attempt.success
        n, time, reference = facts.first_success_n, attempt.success.time, attempt.success.data.reference
        total.done_n = min(total.done_n, n) if total.done_n else n
        if time > total.last_sign:
            total.last_sign = time
        if attempt.last_clean_failure > time and not facts.further_starts():
            total.retracted = max(total.retracted, attempt.last_clean_failure)
        if self.planned and states_other_request(attempt.key, attempt.payload, self.key, self.payload):
            total.wrong_n = max(total.wrong_n, n, attempt.stated_n)
            total.sent_wrong = True
        if self.evidence.struck and self.evidence.is_struck(reference):
            reference = None
        if reference is not None and reference == total.reference:
            total.settles = max(total.settles, attempt.settles)
        else:
            total.reference = total.reference or reference
            _add_possible_effect(total, attempt)

    def _add_doubt(self, total: StepSummary, attempt: Attempt, place: int) -> None:
        total.doubts += attempt.count
        total.doubts_used_key = total.doubts_used_key and attempt.key == self.key
        if total.first_doubt is None:
            total.first_doubt = place
        if attempt.failure is None and (total.silent is None or total.silent.end < attempt.end):
            total.silent = attempt
        _add_possible_effect(total, attempt)

    def _add_readbacks(self, summary: StepSummary) -> None:
        pendings, settle = self.evidence.pendings, self.terms.settle
        summary.retracted = max(summary.retracted, self.evidence.missing)
        ruled_out = bisect_right(pendings, summary.denied, key=lambda time: time + settle) if pendings else 0
        if ruled_out < len(pendings):
            summary.pending = True
            summary.settles = max(summary.settles, pendings[-1] + settle)
            summary.unexplained = pendings[ruled_out] < summary.possible_from
        if seen := self.evidence.seen:
            summary.found = True
            summary.done_n = min(summary.done_n or seen.first_n, seen.first_n)
            summary.last_sign = max(summary.last_sign, seen.last)
            summary.wrong_n = max(summary.wrong_n, self._last_wrong_sighting())
            if seen.first < summary.possible_from:  # Something other than our attempts made this effect.
                summary.unexplained = True
                summary.settles = max(summary.settles, min(seen.last, summary.possible_from) + settle)

    def _last_wrong_sighting(self) -> int:
        """The last record whose readback showed a wrong effect, or 0. Each sighting is compared only once."""
        sightings, payload = self.evidence.sightings, self.payload
        if cleared_n := self.evidence.as_planned_n:  # Now a repeat counts too, and that is no new sighting.
            wrong = wrong_sightings(self.evidence, payload)
            return max((each.first_n if each.first_n > cleared_n else each.last_n for each in wrong), default=0)
        for each in islice(reversed(sightings.values()), len(sightings) - self._sightings_compared):
            if each.mismatch or (each.observed and each.differing(payload)):
                self._wrong_sighting_n = max(self._wrong_sighting_n, each.first_n)
        self._sightings_compared = len(sightings)
        return self._wrong_sighting_n

    def _may_be_several(self, summary: StepSummary) -> bool:
        if summary.unexplained:
            return summary.possible > 0
        if summary.possible < 2:
            return False
        key = summary.shared_key  # Attempts under one key make one effect, for as long as the destination knows it.
        return key is None or summary.settles > self.evidence.key_first_used[key] + self.terms.key_lifetime


def _add_possible_effect(total: StepSummary, attempt: Attempt) -> None:
    total.shared_key = attempt.key if not total.possible or total.shared_key == attempt.key else None
    total.possible += attempt.count
    if attempt.n > total.possible_n:
        total.possible_n = attempt.n
    if attempt.start < total.possible_from:
        total.possible_from = attempt.start
    if attempt.settles > total.settles:
        total.settles = attempt.settles
