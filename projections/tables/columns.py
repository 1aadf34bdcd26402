"""Values as the projections' columns hold them. Instants and durations are microseconds, for SQL's arithmetic."""

from datetime import datetime, timedelta

from ledger.rules.events.times import EPOCH

_TICK = timedelta(microseconds=1)


def micros(time: datetime) -> int:
    return (time - EPOCH) // _TICK


def ticks(duration: timedelta) -> int:
    return duration // _TICK


def instant(value: int) -> datetime:
    return EPOCH + value * _TICK


def text(value: str) -> str:
    """Replaces NUL, which PostgreSQL cannot store. Only free text needs this, since a name cannot contain one."""
    return value.replace("\0", "\ufffd")
