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
    """Free text. PostgreSQL takes no NUL; names cannot hold one."""
    return value.replace("\0", "\ufffd")
