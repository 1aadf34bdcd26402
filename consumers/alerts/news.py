"""What to send. It is pure: what has been told and what holds now go in, and the alerts that follow come out."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.contract.model import Contract
from projections.metrics.capacity import Pause

Kind = Literal["blocker.opened", "blocker.handed_over", "blocker.escalated", "blocker.closed", "expansion.paused"]

# Every blocker's ID has an @, so this is none.
EXPANSION = "pause_expansion"
_HAND_OVERS: dict[int, Kind] = {1: "blocker.handed_over", 2: "blocker.escalated"}


class Cause(Struct, frozen=True, kw_only=True):
    """A blocker. All but `count` is its oldest case's."""

    id: str
    reason: str
    state: str
    next: str
    destination: str
    owner: str
    count: int
    oldest: datetime
    due: datetime
    clock: datetime
    """When the owner's time to respond began."""
    stage: int
    """0 with its owner, 1 with the backup, 2 escalated."""
    by_exception: bool = False
    """Whether `reason` is an exception's code, which may be any word."""


class Alert(Struct, frozen=True):
    kind: Kind
    time: datetime
    cause: Cause | None = None
    reasons: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.cause.id if self.cause else EXPANSION


Told = Mapping[str, Alert]
"""The last alert about each subject that is still open."""


def news(
    told: Told, causes: Iterable[Cause], pause: Pause | None, contract: Contract, now: datetime
) -> tuple[list[Alert], Told]:
    """The alerts to send, and what has been told once they are. `pause` is None if it was not looked at."""
    standing = {cause.id: cause for cause in causes}
    alerts, after = [], dict(told)
    for subject, last in told.items():
        if last.cause and _is_over(last, standing.get(subject), contract, now):
            alerts.append(Alert("blocker.closed", now, replace(last.cause, count=0)))
            del after[subject]
    for cause in standing.values():
        previous = after.get(cause.id)
        if previous is None or previous.cause is None:
            if _needs_a_person(cause, contract, now):
                after[cause.id] = Alert("blocker.opened", now, cause)
                alerts.append(after[cause.id])
        elif cause.stage > previous.cause.stage:
            after[cause.id] = Alert(_HAND_OVERS[cause.stage], now, cause)
            alerts.append(after[cause.id])
        elif cause.stage < previous.cause.stage and cause.clock >= previous.time:
            # A new clock, as after `assign`, has hand-overs of its own. An old one is only the next case in line.
            after[cause.id] = replace(previous, cause=cause)
    if pause is not None and not pause.value:
        after.pop(EXPANSION, None)
    elif pause is not None and EXPANSION not in told:
        after[EXPANSION] = Alert("expansion.paused", now, reasons=tuple(pause.reasons))
        alerts.append(after[EXPANSION])
    return alerts, after


def _needs_a_person(cause: Cause, contract: Contract, now: datetime) -> bool:
    """A worker clears a timeout by itself, but cannot rule an attempt out until it has settled."""
    destination = contract.destination(cause.destination)
    return cause.next != "reconcile" or now - cause.oldest > destination.lease + destination.settle


def _is_over(last: Alert, cause: Cause | None, contract: Contract, now: datetime) -> bool:
    # A busy destination always has a fresh timeout. Were that to keep the alert open, the next stuck case would be
    # taken for old news.
    return cause is None or (cause.oldest > last.time and not _needs_a_person(cause, contract, now))
