"""All that the upper half of a case's page says: the packet, in plain words and with what they need beyond it."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.assessment.explain import is_tool_call
from ledger.rules.case import Case, Standing
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import in_utc
from ledger.rules.events.types import OverLimit, Unreadable
from projections.case.opening import opening
from projections.case.packet import ExceptionPacket, Packet, StepPacket
from projections.case.words.openings import Opening


class Reading(Struct, frozen=True, kw_only=True):
    packet: Packet
    opening: Opening
    facts: list[str]
    next_owner: str | None
    """Who gets the case if its owner does not act in time."""
    steps: list[StepPacket]
    """The step that the verdict is about comes first, and so does its exception."""
    exceptions: list[ExceptionPacket]
    undone: dict[str, list[str]]
    """For each step, the references of duplicates that have been undone, or are to be."""
    scheduled: datetime | None
    dead_letters: dict[str, str]
    """What is wrong with each, by its ID."""
    others: tuple[str, ...]
    """The actions that put this one beyond its resource's limit."""
    is_tool_call: bool


def reading(case: Case, version: ContractVersion, shown: Packet) -> Reading:
    standing, known = case.standing(version, shown.now), case.known
    view, controls = standing.view, known.prepared.controls
    words, facts = opening(standing, shown)
    letters = (each.data for each in case.entries if isinstance(each.data, Unreadable))
    over = known.over_limit.data if known.over_limit else None
    return Reading(
        packet=shown,
        opening=words,
        facts=facts,
        next_owner=_next_owner(standing),
        steps=sorted(shown.steps, key=lambda each: each.name != shown.step),
        exceptions=sorted(shown.exceptions, key=lambda each: each.code != shown.reason),
        undone={step.name: list(view.extras_undone(step)) for step in known.plan.listed() if step.compensations},
        scheduled=in_utc(controls.not_before) if controls and controls.not_before else None,
        dead_letters={letter.sha256[:16]: letter.error for letter in letters},
        others=over.others if isinstance(over, OverLimit) else (),
        is_tool_call=any(is_tool_call(view, step) for step in known.plan.listed()[:1]),
    )


def _next_owner(standing: Standing) -> str | None:
    duty = standing.duty
    if duty is None or not standing.span.queued:
        return None
    then = duty.owner(duty.due(standing.now))
    return then if then != duty.owner(standing.now) else None
