"""A case's timeline: the verdicts that it has had, and those that it will have if nothing more is recorded."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import Struct

from ledger.rules import reasons
from ledger.rules.assessment.assess import Assessment
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import NEVER, later
from ledger.rules.state.action_state import ActionState
from ledger.rules.verdict import Verdict

QUEUED = ("decide", "reconcile", "provide_information")


class Span(Struct, frozen=True, kw_only=True, gc=False):
    """A stretch of time with one verdict. It lasts until the next span starts."""

    start: datetime
    n: int
    """How many records the case had."""
    by: str
    """What caused the change: "record", "clock" or "contract"."""
    verdict: Verdict
    contract_version: ContractVersion
    destination: str = "default"
    since: datetime
    """When the verdict's reason began."""
    stalled: bool = False
    assignee: str | None = None
    clock: datetime
    """When the owner's time to respond began."""
    escalated: bool = False
    until: datetime = NEVER
    """Without a new record or contract, the verdict cannot change before this."""

    @property
    def queued(self) -> bool:
        return self.stalled or (self.verdict.next in QUEUED and self.verdict.state != "ready")


def next_span(
    known: ActionState, last: Span | None, version: ContractVersion, at: datetime, latest: datetime, by: str
) -> Span:
    """The span that starts at `at`. If the reason is still that of `last`, it keeps the owner and their clock."""
    view = Assessment(known, version.contract, at)
    verdict = view.verdict()
    kept = last if last is not None and last.verdict.cause == verdict.cause else None
    since = kept.since if kept and kept.since <= at else at
    step = known.plan.steps.get(verdict.step) if verdict.step else None
    idle_from = None
    if verdict.next == "attempt" or verdict.kind.stalls:
        idle_from = later(since, latest)
    elif verdict.kind is reasons.ATTEMPT_RUNNING and step and (running := view.summary(step).silent):
        idle_from = running.start
    stalled = idle_from is not None and view.reached(idle_from + view.workflow.stall_after)
    return Span(
        start=at,
        n=known.records,
        by=by,
        verdict=verdict,
        contract_version=version,
        destination=step.destination if step else "default",
        since=since,
        stalled=stalled,
        assignee=kept.assignee if kept else None,
        clock=kept.clock if kept and kept.clock <= at else at,
        escalated=kept.escalated if kept else False,
        until=view.until,
    )


def later_spans(
    known: ActionState, span: Span, versions: Sequence[ContractVersion], latest: datetime, before: datetime = NEVER
) -> Iterator[Span]:
    """The changes that the clock and these newer contracts bring after `span`. A closed action has none."""
    waiting = [*reversed(versions)] if versions else []
    while waiting or span.until < before:
        if span.verdict.closed:
            return
        if waiting and (applied := later(waiting[-1].applied, span.start)) <= span.until:
            at, version, by = applied, waiting.pop(), "contract"
        else:
            at, version, by = span.until, span.contract_version, "clock"
        if at >= before:
            return
        last, span = span, next_span(known, span, version, at, latest, by)
        if differs(last, span):
            yield span


def differs(one: Span, other: Span) -> bool:
    return (
        one.verdict != other.verdict
        or one.stalled != other.stalled
        or one.destination != other.destination
        or one.contract_version is not other.contract_version
    )
