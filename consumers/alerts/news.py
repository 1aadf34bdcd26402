"""Decides which alerts to send, by comparing the blockers with what has been announced. It does no I/O."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.contract.model import Contract
from projections.metrics.capacity import Pause
from projections.queries.blocker_summaries import BlockerSummary

Kind = Literal["blocker.opened", "blocker.handed_over", "blocker.escalated", "blocker.closed", "expansion.paused"]

# The subject of the alert about capacity. It cannot clash with a blocker's ID, which always has an @.
EXPANSION = "pause_expansion"
_HAND_OVERS: dict[int, Kind] = {1: "blocker.handed_over", 2: "blocker.escalated"}


class Alert(Struct, frozen=True):
    kind: Kind
    time: datetime
    cause: BlockerSummary | None = None
    reasons: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.cause.id if self.cause else EXPANSION


Announced = Mapping[str, Alert]
"""The last alert about each subject that is still open."""


def alerts_for(
    before: Announced, blockers: Iterable[BlockerSummary], pause: Pause | None, contract: Contract, now: datetime
) -> tuple[list[Alert], Announced]:
    """The alerts to send, and what will then have been announced. `pause` is None if capacity was not checked."""
    current = {blocker.id: blocker for blocker in blockers}
    alerts, after = [], dict(before)

    def announce(alert: Alert) -> None:
        alerts.append(alert)
        after[alert.subject] = alert

    for subject, last in before.items():
        if last.cause and _is_over(last, current.get(subject), contract, now):
            alerts.append(Alert("blocker.closed", now, replace(last.cause, count=0)))
            del after[subject]
    for blocker in current.values():
        previous = after.get(blocker.id)
        if previous is None or previous.cause is None:
            if _needs_a_person(blocker, contract, now):
                announce(Alert("blocker.opened", now, blocker))
        elif blocker.stage > previous.cause.stage:
            announce(Alert(_HAND_OVERS[blocker.stage], now, blocker))
        elif blocker.stage < previous.cause.stage and blocker.clock >= previous.time:
            # The time to respond has started again, as after `assign`, so its hand-overs will be announced again.
            # With an older `clock`, the stage fell only because the oldest case left and the next took its place.
            after[blocker.id] = replace(previous, cause=blocker)
    if pause is not None and not pause.value:
        after.pop(EXPANSION, None)
    elif pause is not None and EXPANSION not in before:
        announce(Alert("expansion.paused", now, reasons=tuple(pause.reasons)))
    return alerts, after


def _needs_a_person(blocker: BlockerSummary, contract: Contract, now: datetime) -> bool:
    """A worker usually clears an unknown outcome by reading back. It gets the lease and the settle time to do so."""
    destination = contract.destination(blocker.destination)
    return blocker.next != "reconcile" or now - blocker.oldest > destination.lease + destination.settle


def _is_over(last: Alert, blocker: BlockerSummary | None, contract: Contract, now: datetime) -> bool:
    # A busy destination always has some fresh timeout, so its blocker never empties. If that kept the alert open,
    # the next case to get stuck there would raise no new one.
    return blocker is None or (blocker.oldest > last.time and not _needs_a_person(blocker, contract, now))
