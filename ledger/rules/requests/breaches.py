"""What workers did that the ledger had not permitted, or would not have."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from msgspec import Struct

from ledger.rules.assessment.assess import Assessment
from ledger.rules.entry import NOT_REFUSALS, Entry
from ledger.rules.events.types import Failed, Started, Unreadable
from ledger.rules.events.values import natural
from ledger.rules.refusals import REFUSALS
from ledger.rules.requests.permits import judge_permit
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.attempts import AttemptFacts, had_no_effect
from ledger.rules.state.intents import compared_in
from ledger.rules.state.reruns import other_payloads

_EXCUSED = {code for code, refusal in REFUSALS.items() if refusal.excused}


class Breach(Struct, frozen=True, gc=False):
    name: str
    step: str
    attempt: str
    """Empty for a rerun, which makes no attempt."""
    time: datetime
    raised_as: str | None = None
    """If an exception forbade the attempt, its category."""


def judge_attempt(known: ActionState, name: str, facts: AttemptFacts, first: Entry[Any]) -> Breach | None:
    """Judges an attempt that had no permit. `known` has the records dated up to its first fact, and no later one."""
    contract = first.contract_version.contract
    step = known.invalidate_step(name)
    evidence = step.evidence_to_change()
    before = step.summary(contract.destination(step.destination), evidence.place_of(evidence.by_name[facts.name]))
    start = evidence.by_name[facts.name].own_start()
    request = start.data if start else Started(step=name, attempt=facts.name)
    known.cache.action_is_stale = True
    view = Assessment(known, contract, first.time, before_attempt=(step, before))
    ruling = judge_permit(view, request)
    verdict = view.verdict_of(step)
    # Those verdicts ignored this attempt and any dead letters, so they must not stay in the cache.
    known.invalidate_step(name)
    known.cache.action_is_stale = True
    for compensation in known.plan.compensations:
        known.invalidate_step(compensation.name)
    if ruling.granted or (ruling.name in _EXCUSED and not verdict.raised_as):
        return None
    if before.in_doubt and not before.done:
        return Breach("blind_retry", name, facts.name, first.time)
    if ruling.name != verdict.refusal:
        return Breach(ruling.name, name, facts.name, first.time)
    # In format 1 an exception's code got the prefix `exception_` only if it looked like a grant. Those names stay.
    unprefixed = verdict.clash_format and first.format == 1 and verdict.reason.lower() not in NOT_REFUSALS
    return Breach(verdict.reason if unprefixed else ruling.name, name, facts.name, first.time, verdict.raised_as)


def judge_all(known: ActionState, entries: Sequence[Entry[Any]]) -> list[Breach]:
    """Replays the records in the order of their dates, and judges each attempt without a permit as of its start."""
    dated = sorted((each for each in entries if not isinstance(each.data, Unreadable)), key=lambda each: each.time)
    waiting = {(name, facts.name): facts for name, facts in _attempts(known) if facts.permit is None}
    so_far, breaches = ActionState.empty(known.action), []
    for _, instant in groupby(dated, key=lambda each: each.time):
        begun = []
        for entry in instant:
            so_far.add(entry)
            attempt = (getattr(entry.data, "step", ""), getattr(entry.data, "attempt", ""))
            if not entry.refused and (facts := waiting.pop(attempt, None)):
                begun.append((attempt[0], facts, entry))
        breaches += [breach for name, facts, first in begun if (breach := judge_attempt(so_far, name, facts, first))]
    return breaches


def shown_by_evidence(known: ActionState) -> list[Breach]:
    """The breaches that the records show directly, with no need to work out an earlier verdict."""
    return [*_reuses(known), *_overruns(known), *_other_payments(known)]


def _overruns(known: ActionState) -> Iterator[Breach]:
    for name, facts in _attempts(known):
        late = (each for each in _signs_after_permit(facts, known.plan.steps[name].destination) if each.format > 1)
        if first := min(late, default=None):
            yield Breach("permit_overrun", name, facts.name, first.time)


def _signs_after_permit(facts: AttemptFacts, destination: str) -> Iterator[Entry[Any]]:
    """The records that show a permitted call still running after its permit had expired."""
    expires = facts.permit_expiry(destination)
    if expires is None or (facts.ending and facts.ending.data.within_permit):
        return
    # A heartbeat that is later than the result was on its way when the call ended.
    yield from (beat for beat in facts.beats if expires < beat.time <= facts.first_result)
    if (start := facts.own_start()) and start.time > expires:
        yield start
    if (end := facts.ending) and end.time > expires:
        # A late clean failure is no breach: a worker reports one if it finds its permit expired and does not call.
        terms = end.contract_version.contract.destination(destination)
        if not (isinstance(end.data, Failed) and had_no_effect(end.data, terms)):
            yield end


def _other_payments(known: ActionState) -> Iterator[Breach]:
    """A rerun asked for another payment and got the recorded one's result, so its caller may think it was paid."""
    for step in known.plan.steps.values():
        if step.effect == "payment":
            unchecked = (each for each in other_payloads(known, step) if not compared_in(step, each))
            yield from (Breach("payload_changed", step.name, "", each.time) for each in unchecked)


def _reuses(known: ActionState) -> Iterator[Breach]:
    for name, facts in _attempts(known):
        if facts.starts:
            yield from (Breach("attempt_reused", name, facts.name, start.time) for start in facts.further_starts())


def oldest_first(breach: Breach) -> Any:
    return breach.time, breach.step, natural(breach.attempt), breach.name == "attempt_reused", breach.name


def _attempts(known: ActionState) -> Iterator[tuple[str, AttemptFacts]]:
    for step in known.plan.steps.values():
        yield from ((step.name, facts) for facts in (step.evidence.attempts if step.evidence else ()))
