"""Instants: how they are read and written. Every instant in the ledger is an aware datetime in UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec

LONG_AGO = datetime.min.replace(tzinfo=UTC)
NEVER = datetime.max.replace(tzinfo=UTC)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The bound leaves room to add any of a contract's durations without overflow.
_LAST = datetime(9000, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)

Zoned = Annotated[datetime, msgspec.Meta(tz=True)]


def in_utc(time: datetime) -> datetime:
    """The same instant in UTC, brought within the years 1970 to 9000."""
    return time.astimezone(UTC) if EPOCH < time < _LAST else min(max(time, EPOCH), _LAST).astimezone(UTC)


def later(one: datetime, other: datetime) -> datetime:
    """As `max`, in under half the time. It is for code that runs on every record."""
    return other if other > one else one


def parse_time(text: str) -> datetime:
    try:
        return in_utc(msgspec.convert(text, Zoned))
    except msgspec.ValidationError:
        raise ValueError(f"{text!r} is not an RFC 3339 time with a zone, such as 2026-03-02T09:00:00Z") from None


def parse_bound(text: str) -> datetime:
    """One end of a period. A date means its midnight in UTC, the zone in which all times are printed."""
    is_date = re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text)
    try:
        return parse_time(f"{text}T00:00:00Z" if is_date else text)
    except ValueError:
        forms = "a date such as 2026-03-02, or an RFC 3339 time with a zone, such as 2026-03-02T09:00:00Z"
        raise ValueError(f"there is no such day as {text}" if is_date else f"{text!r} is not {forms}") from None


def stamp(time: datetime) -> str:
    """RFC 3339 in UTC."""
    return time.isoformat().replace("+00:00", "Z")


def stamp_rounded_up(time: datetime) -> str:
    """Rounded up to a second, so that someone who is told "look again from then" never looks too early."""
    return stamp(time + TICK * (-time.microsecond % 1_000_000))


def micros(time: datetime) -> int:
    """An instant as a table stores it, so that SQL can do arithmetic on it. `instant` reads it back."""
    return (time - EPOCH) // TICK


def instant(value: int) -> datetime:
    return EPOCH + value * TICK
