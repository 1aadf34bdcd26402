"""What workers did that the ledger had not permitted, or would not have."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from msgspec import Struct

from ledger.rules.attempts import Run, had_no_effect
from ledger.rules.entry import NOT_REFUSALS, Entry
from ledger.rules.events import Failed, Started, Unreadable
from ledger.rules.knowledge import Knowledge
from ledger.rules.permits import judge_permit
from ledger.rules.reruns import other_payloads
from ledger.rules.values import natural
from ledger.rules.verdicts import Assessment

# Too early, but harmless.
_EXCUSED = ("backoff", "safe_resend", "plan_missing")


class Breach(Struct, frozen=True, gc=False):
    name: str
    step: str
    attempt: str
    """Empty for a rerun, which makes no attempt."""
    time: datetime
    raised_as: str | None = None
    """If an exception forbade the attempt, its category."""


def judge_attempt(known: Knowledge, name: str, run: Run, first: Entry[Any]) -> Breach | None:
    """Judges an attempt that had no permit. `known` holds the records dated up to its first fact, and no later one."""
    contract = first.edition.contract
    step = known.touch(name)
    evidence = step.gather()
    before = step.finding(contract.destination(step.destination), evidence.place_of(evidence.by_name[run.name]))
    start = evidence.by_name[run.name].own_start()
    request = start.data if start else Started(step=name, attempt=run.name)
    known.memo.hold_is_stale = True
    view = Assessment(known, contract, first.time, past=(step, before))
    ruling = judge_permit(view, request)
    verdict = view.verdict_of(step)
    # What was just worked out leaves out this attempt and the dead letters, so it must not be kept.
    known.touch(name)
    known.memo.hold_is_stale = True
    for compensation in known.plan.compensations:
        known.touch(compensation.name)
    if ruling.granted or (ruling.name in _EXCUSED and not verdict.raised_as):
        return None
    if before.in_doubt and not before.done:
        return Breach("blind_retry", name, run.name, first.time)
    if ruling.name != verdict.refusal:
        return Breach(ruling.name, name, run.name, first.time)
    if verdict.clash_format and first.format == 1 and verdict.reason.lower() not in NOT_REFUSALS:
        # Format 1 set a code apart only where it read as a grant, and a breach keeps its name.
        return Breach(verdict.reason, name, run.name, first.time, verdict.raised_as)
    return Breach(ruling.name, name, run.name, first.time, verdict.raised_as)


def judge_all(known: Knowledge, entries: Sequence[Entry[Any]]) -> list[Breach]:
    """Folds the case again in the order of time, and judges each unpermitted attempt as its instant passes."""
    dated = sorted((each for each in entries if not isinstance(each.data, Unreadable)), key=lambda each: each.time)
    waiting = {(name, run.name): run for name, run in _runs(known) if run.permit is None}
    past, breaches = Knowledge(known.action), []
    for _, instant in groupby(dated, key=lambda each: each.time):
        begun = []
        for entry in instant:
            past.add(entry)
            attempt = (getattr(entry.data, "step", ""), getattr(entry.data, "attempt", ""))
            if not entry.refused and (run := waiting.pop(attempt, None)):
                begun.append((attempt[0], run, entry))
        breaches += [breach for name, run, first in begun if (breach := judge_attempt(past, name, run, first))]
    return breaches


def shown_by_evidence(known: Knowledge) -> list[Breach]:
    """The breaches that need no look at how the case stood at the time."""
    return [*_reuses(known), *_overruns(known), *_other_payments(known)]


def _overruns(known: Knowledge) -> Iterator[Breach]:
    for name, run in _runs(known):
        late = (each for each in _signs_after_permit(run, known.plan.steps[name].destination) if each.format > 1)
        if first := min(late, default=None):
            yield Breach("permit_overrun", name, run.name, first.time)


def _signs_after_permit(run: Run, destination: str) -> Iterator[Entry[Any]]:
    """The records that show a permitted call still running after its permit had expired."""
    if (
        run.permit is None
        or (lease := run.permit.covers.lease) is None
        or (run.ending and run.ending.data.within_permit)
    ):
        return
    expires = run.permit.time + lease
    for beat in sorted(run.beats):
        if beat.time > run.first_result:  # It was on its way when the call ended.
            break
        if beat.time > expires:
            yield beat
        elif not beat.edition.contract.destination(destination).resend_unknown:
            expires = max(expires, beat.time + lease)
    if (start := run.own_start()) and start.time > expires:
        yield start
    if (end := run.ending) and end.time > expires:
        # A worker that finds its permit expired says so afterwards, and has done just what it should.
        terms = end.edition.contract.destination(destination)
        if not (isinstance(end.data, Failed) and had_no_effect(end.data, terms)):
            yield end


def _other_payments(known: Knowledge) -> Iterator[Breach]:
    """The caller asked for one payment and was given the receipt of another."""
    for step in known.plan.steps.values():
        if step.effect == "payment":
            yield from (Breach("payload_changed", step.name, "", each.time) for each in other_payloads(known, step))


def _reuses(known: Knowledge) -> list[Breach]:
    return [
        Breach("attempt_reused", name, run.name, start.time)
        for name, run in _runs(known)
        if run.starts
        for start in run.further_starts()
    ]


def oldest_first(breach: Breach) -> Any:
    return breach.time, breach.step, natural(breach.attempt), breach.name == "attempt_reused", breach.name


def _runs(known: Knowledge) -> Iterator[tuple[str, Run]]:
    return ((step.name, run) for step in known.plan.steps.values() if step.evidence for run in step.evidence.runs)
