"""The values of a camt part. The standard says how each is written, so any other way is refused."""

import re
from datetime import UTC, date, datetime, tzinfo
from decimal import Decimal

from consumers.statements.camt.parts import Part
from consumers.statements.findings import quoted
from ledger.rules.events.types import Direction
from ledger.rules.statements.rows import StatementError

_DECIMAL = re.compile(r"[+-]?([0-9]{1,20}(\.[0-9]{0,18})?|\.[0-9]{1,18})")
_DIRECTIONS: dict[str, Direction] = {"DBIT": "debit", "CRDT": "credit"}


def first(part: Part, *paths: str) -> str:
    for path in paths:
        if text := part.get(path):
            return text
    return ""


def size_of(text: str) -> Decimal:
    if not _DECIMAL.fullmatch(text):
        raise StatementError(f"its XML has {quoted(text)} where a number belongs; export it again")
    return Decimal(text).copy_abs()


def sum_of(text: str) -> Decimal:
    """Of an element that may be repeated."""
    return sum(map(size_of, text.split()), Decimal(0))


def direction_of(part: Part) -> Direction | None:
    return _DIRECTIONS.get(part.get("CdtDbtInd", "").upper())


def signed(size: Decimal, direction: Direction | None) -> Decimal:
    return -size if direction == "debit" else size


def is_true(text: str) -> bool:
    return text.lower() in ("true", "1")


def day_of(text: str) -> date | None:
    try:
        return date.fromisoformat(text[:10])
    except ValueError:
        return None


def time_of(text: str, zone: tzinfo = UTC) -> datetime | None:
    """One without a zone gets `zone`."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time.replace(tzinfo=time.tzinfo or zone) if 1900 < time.year < 2200 else None
