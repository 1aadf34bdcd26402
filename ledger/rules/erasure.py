"""What may be erased, what is kept of it, and what an erased action answers."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ledger.rules.assessment.view import Verdict
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.entry import DROPPED, Entry, Ruling
from ledger.rules.events.times import NEVER, stamp
from ledger.rules.events.types import Data, Decision, Erased, Prepared, Requested
from ledger.rules.state.action_state import ActionState
from ledger.rules.timeline import Span

if TYPE_CHECKING:
    from ledger.rules.case import Case

ERASED = Ruling("erased", "this action was erased, and its ID stays used; new work needs a new ID")
_DROPPED = Ruling(DROPPED, "this action was erased, so nothing more is kept about it")


def judge_erasure(case: Case, version: ContractVersion, now: datetime, actor: str, why: str) -> Erased | Ruling:
    """An open action still needs its evidence: without it, nobody could say whether a retry is safe."""
    span = case.standing(version, now).span
    verdict, prepared = span.verdict, case.known.prepared
    if not verdict.closed:
        return Ruling("not_closed", f"it is {verdict.state} ({verdict.reason}), and only a closed action can be erased")
    return Erased(
        actor=actor,
        why=why,
        state=verdict.state,
        reason=verdict.reason,
        workflow=prepared.workflow,
        priority=prepared.priority,
        opened=case.spans[0].start,
        closed=span.since,
        breaches=tuple(breach.name for breach in case.breaches()),
        duplicated=next((each.start for each in case.spans if each.verdict.row == 1), None),
    )


def ruling_after(data: Data) -> Ruling:
    """Nothing is recorded after an erasure: a redelivered event would bring the personal data back."""
    return ERASED if isinstance(data, Requested | Decision) else _DROPPED


def remains(action: str, entry: Entry[Erased]) -> tuple[ActionState, Span]:
    """A plan with no steps, and the final verdict, which no clock and no contract will change."""
    data, known = entry.data, ActionState(action)
    plan = Prepared(workflow=data.workflow, priority=data.priority, steps=(), open=True)
    known.plan.prepare(replace(entry, data=plan))  # type: ignore[arg-type]
    known.plan.sealed, known.records = data.closed, entry.n
    known.stopped = None if data.state == "completed" else "cancel"
    return known, Span(
        start=data.closed,
        n=entry.n,
        by="record",
        verdict=Verdict(25 if data.state == "completed" else 23, data.state, data.reason, "none"),
        contract_version=entry.contract_version,
        destination="default",
        since=data.closed,
        stalled=False,
        assignee=None,
        clock=data.closed,
        escalated=False,
        until=NEVER,
    )


def explain_erasure(entry: Entry[Erased]) -> str:
    data, when = entry.data, stamp(entry.time.replace(microsecond=0))
    return f"its events were erased by {data.actor} at {when} ({data.why}), and its final verdict stands"
