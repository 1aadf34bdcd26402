"""Reported attempts that the ledger would not have permitted."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Any

from msgspec import Struct

from ledger.rules.attempts import Run
from ledger.rules.entry import Entry
from ledger.rules.events import Started, Unreadable
from ledger.rules.knowledge import Knowledge
from ledger.rules.permits import judge_permit
from ledger.rules.values import natural
from ledger.rules.verdicts import Assessment

# Too early, but harmless.
_EXCUSED = ("backoff", "safe_resend", "plan_missing")


class Breach(Struct, frozen=True, gc=False):
    name: str
    step: str
    attempt: str
    time: datetime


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
    by_exception = view.verdict_of(step).raised_as is not None
    # What was just worked out leaves out this attempt and the dead letters, so it must not be kept.
    known.touch(name)
    known.memo.hold_is_stale = True
    for compensation in known.plan.compensations:
        known.touch(compensation.name)
    if ruling.granted or (ruling.name in _EXCUSED and not by_exception):
        return None
    return Breach("blind_retry" if before.in_doubt and not before.done else ruling.name, name, run.name, first.time)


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


def reuses(known: Knowledge) -> list[Breach]:
    return [
        Breach("attempt_reused", name, run.name, start.time)
        for name, run in _runs(known)
        if run.starts
        for start in run.further_starts()
    ]


def oldest_first(breach: Breach) -> Any:
    return breach.time, breach.step, natural(breach.attempt), breach.name == "attempt_reused"


def _runs(known: Knowledge) -> Iterator[tuple[str, Run]]:
    return ((step.name, run) for step in known.plan.steps.values() if step.evidence for run in step.evidence.runs)
