"""The blockers, with the details that alerts need."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.events.times import instant, micros
from ledger.store.base import Transaction
from projections.tables.sql_views import BLOCKER_ORDER, blockers_now


class BlockerSummary(Struct, frozen=True, kw_only=True):
    """All but `count` describe the blocker's oldest case. Stored alerts contain these fields, so keep their names."""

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


def blocker_summaries(tx: Transaction, now: datetime) -> list[BlockerSummary]:
    names = ("id", "reason", "state", "next", "destination", "owner", "count")
    rows = tx.rows(
        f"SELECT oldest, due, clock, waited, escalated, by_exception, {', '.join(names)}"
        f" FROM ({blockers_now(str(micros(now)))}) AS causes ORDER BY {BLOCKER_ORDER}"
    )
    return [
        BlockerSummary(
            **dict(zip(names, rest, strict=True)),
            oldest=instant(oldest),
            due=instant(due),
            clock=instant(clock),
            stage=2 if escalated else min(waited, 2),
            by_exception=bool(by_exception),
        )
        for oldest, due, clock, waited, escalated, by_exception, *rest in rows
    ]
