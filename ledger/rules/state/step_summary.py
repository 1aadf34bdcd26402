"""What a step's evidence shows, under its destination's terms. Nothing here depends on the clock."""

from __future__ import annotations

from bisect import bisect_right
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.contract.model import Destination
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.values import Fields, same
from ledger.rules.state.attempts import Attempt, AttemptFacts
from ledger.rules.state.evidence import Evidence, Sighting

if TYPE_CHECKING:
    from ledger.rules.state.plan import Step


class StepSummary(Struct, kw_only=True, gc=False):
    """Numbers that end in `_n` are record numbers, by which a decision knows what it covered. Zero is none."""

    attempts: int = 0
    newest_n: int = 0
    ended: datetime = LONG_AGO
    # Since the step's last restart.
    spent: int = 0
    first_start: datetime = NEVER
    last: Attempt | None = None
    last_ruled_out: bool = False
    # Of the attempts that have no result, the one whose lease ends last.
    silent: Attempt | None = None
    doubts: int = 0
    doubts_used_key: bool = True
    first_doubt: int | None = None
    pending: bool = False
    # Possible effects.
    possible: int = 0
    possible_n: int = 0
    possible_from: datetime = NEVER
    shared_key: str | None = None
    reference: str | None = None
    unexplained: bool = False
    """A readback showed an effect, or work under way, from before any attempt that could have caused it."""
    several: bool = False
    settles: datetime = LONG_AGO
    # Signs that it is done.
    done_n: int = 0
    found: bool = False
    last_sign: datetime = LONG_AGO
    retracted: datetime = LONG_AGO
    wrong_n: int = 0
    denied: datetime = LONG_AGO
    """The latest authoritative `absent`."""

    @property
    def done(self) -> bool:
        return self.done_n > 0

    @property
    def in_doubt(self) -> bool:
        """Also true while an attempt is in flight."""
        return self.doubts > 0 or self.pending

    @property
    def effect_n(self) -> int:
        """The last record that told of a new effect, as against a known one again."""
        return max(self.done_n, self.possible_n)


UNTRIED = StepSummary()


def summarise(step: Step, evidence: Evidence, destination: Destination, runs: int | None = None) -> StepSummary:
    """The finding from the step's first `runs` attempt names (default: all) and its readbacks.

    `step.tallies[i]` is the tally of the first i + 1 runs, so a fact about the latest attempt costs one addition
    however many came before.
    """
    denied = evidence.vouched_absent
    if destination.lookup == "authoritative":
        denied = max(denied, evidence.absent)
    tallies = step.tallies
    del tallies[evidence.unchanged :]
    if tallies and tallies[-1].denied != denied and tallies[-1].first_doubt is not None:
        del tallies[tallies[-1].first_doubt :]
    runs = len(evidence.attempt_facts) if runs is None else runs
    for place in range(len(tallies), runs):
        tally = replace(tallies[-1] if tallies else UNTRIED, denied=denied)
        for attempt in evidence.attempt_facts[place].attempts(destination):
            _count(tally, attempt, step)
            _weigh(tally, attempt, evidence.attempt_facts[place], place, step, evidence.voided)
        tallies.append(tally)
    evidence.unchanged = len(tallies)
    summary = replace(tallies[runs - 1] if runs else UNTRIED, denied=denied)
    _add_readbacks(summary, evidence, destination, step)
    summary.several = _several(summary, evidence, destination)
    return summary


def _count(tally: StepSummary, attempt: Attempt, step: Step) -> None:
    tally.attempts += attempt.count
    tally.newest_n = max(tally.newest_n, attempt.n)
    tally.ended = max(tally.ended, attempt.end)
    if attempt.n > step.restart_n:
        tally.spent += attempt.count
        tally.first_start = min(tally.first_start, attempt.start)
        if tally.last is None or tally.last.start <= attempt.start:
            tally.last, tally.last_ruled_out = attempt, False


def outcome_of(attempt: Attempt, denied: datetime, success_stands: bool) -> str:
    if attempt.clean:
        return "no_effect"
    if attempt.success:
        return "succeeded" if success_stands else "ruled_out"
    return "in_doubt" if denied < attempt.settles else "ruled_out"


def _weigh(tally: StepSummary, attempt: Attempt, facts: AttemptFacts, place: int, step: Step, voided: int) -> None:
    outcome = outcome_of(attempt, tally.denied, facts.last_success_n > voided)
    if outcome == "succeeded":
        _add_success(tally, attempt, facts, step)
    elif outcome == "in_doubt":
        _add_doubt(tally, attempt, place, step)
    elif outcome == "ruled_out" and tally.last is attempt:
        tally.last_ruled_out = True


def _add_success(tally: StepSummary, attempt: Attempt, facts: AttemptFacts, step: Step) -> None:
    assert attempt.success
    n, time, reference = facts.first_success_n, attempt.success.time, attempt.success.data.reference
    tally.done_n = min(tally.done_n or n, n)
    tally.last_sign = max(tally.last_sign, time)
    if attempt.last_clean_failure > time and not facts.further_starts():
        tally.retracted = max(tally.retracted, attempt.last_clean_failure)
    if step.planned and differs_from_plan(attempt.key, attempt.payload, step):
        tally.wrong_n = max(tally.wrong_n, n, attempt.stated_n)
    if reference is not None and reference == tally.reference:
        tally.settles = max(tally.settles, attempt.settles)
    else:
        tally.reference = tally.reference or reference
        _add_possible(tally, attempt)


def differs_from_plan(key: str | None, payload: Fields | None, step: Step) -> bool:
    return (key is not None and key != step.key) or (payload is not None and not same(payload, step.payload))


def _add_doubt(tally: StepSummary, attempt: Attempt, place: int, step: Step) -> None:
    tally.doubts += attempt.count
    tally.doubts_used_key = tally.doubts_used_key and attempt.key == step.key
    if tally.first_doubt is None:
        tally.first_doubt = place
    if attempt.failure is None and (tally.silent is None or tally.silent.end < attempt.end):
        tally.silent = attempt
    _add_possible(tally, attempt)


def _add_possible(tally: StepSummary, attempt: Attempt) -> None:
    tally.shared_key = attempt.key if not tally.possible or tally.shared_key == attempt.key else None
    tally.possible += attempt.count
    tally.possible_n = max(tally.possible_n, attempt.n)
    tally.possible_from = min(tally.possible_from, attempt.start)
    tally.settles = max(tally.settles, attempt.settles)


def _add_readbacks(summary: StepSummary, evidence: Evidence, destination: Destination, step: Step) -> None:
    pendings, settle = evidence.pendings, destination.settle
    if pendings and (standing := bisect_right(pendings, summary.denied, key=lambda time: time + settle)) < len(
        pendings
    ):
        summary.pending = True
        summary.settles = max(summary.settles, pendings[-1] + settle)
        summary.unexplained = pendings[standing] < summary.possible_from
    if seen := evidence.seen:
        summary.found = True
        summary.done_n = min(summary.done_n or seen.first_n, seen.first_n)
        summary.last_sign = max(summary.last_sign, seen.last)
        summary.wrong_n = max(summary.wrong_n, _wrong_sighting_n(evidence, step))
        if seen.first < summary.possible_from:
            summary.unexplained = True
            summary.settles = max(summary.settles, min(seen.last, summary.possible_from) + settle)


def _wrong_sighting_n(evidence: Evidence, step: Step) -> int:
    """Compares only those sightings with the payload that are new since the last time."""
    compared, n = step.compared
    for sighting in islice(reversed(evidence.sightings.values()), len(evidence.sightings) - compared):
        if _is_wrong(sighting, step):
            n = max(n, sighting.first_n)
    step.compared = len(evidence.sightings), n
    return n


def _is_wrong(sighting: Sighting, step: Step) -> bool:
    observed, payload = sighting.observed, step.payload
    return sighting.mismatch or any(name in payload and not same(observed[name], payload[name]) for name in observed)


def _several(summary: StepSummary, evidence: Evidence, destination: Destination) -> bool:
    if summary.unexplained:
        return summary.possible > 0
    if summary.possible < 2:
        return False
    key = summary.shared_key
    return key is None or summary.settles > evidence.first_under[key] + destination.key_lifetime
