"""Dates as statements write them. The day is the one that is written, whatever the time and its zone."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache

from consumers.statements.cells import folded
from consumers.statements.findings import Findings, quoted

Readings = dict[str, date]
"""The day under each order of day and month that gives one."""

_ORDERS = ("dmy", "mdy")
_TIME = re.compile(
    r"(?:T|,?\s+(?:at |um |- )?)\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[ap]\.?m\.?)?"
    r"(?:\s*[a-z]{1,5})?(?:\s*[+-]\d\d(?::?\d\d)?)?$",
    re.I,
)
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d|(?<=\D)\d)\2(\d\d|(?<=\D)\d)(?:Z|[+-]\d\d:\d\d)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_SERIAL = re.compile(r"([2-7]\d{4})(?:[.,]\d+)?")
_UNIX = re.compile(r"([12]\d{9})(?:\d{3})?")
_TOKENS = re.compile(r"\d+|[^\W\d]+")
_FILLERS = {"de", "del", "of", "st", "nd", "rd", "th", "er"}


def read_dates(
    cells: Sequence[str], numbers: Sequence[int], stated: str | None, findings: Findings
) -> list[date | None] | None:
    """None if the order of day and month cannot be told, which is a flaw."""
    days = [_TIME.sub("", cell[:80]) for cell in cells]
    known = {day: _readings(day) for day in set(days)}
    shown = {order for each in known.values() if len(each) == 1 for order in each}
    in_doubt = {day for day, each in known.items() if len(set(each.values())) > 1}
    order = stated or (next(iter(shown)) if len(shown) == 1 else None)
    if order is None and not shown and all("." in day for day in in_doubt):
        order = "dmy"  # No country writes the month first with dots.
    if in_doubt and (order is None or shown - {order}):
        first = next(index for index, day in enumerate(days) if day in in_doubt)
        advice = "other dates do not fit --date-order" if stated else "give --date-order dmy or mdy"
        said = f"in {quoted(cells[first])} the day or the month could come first; {advice}"
        findings.flaw("date order", f"{findings.place(numbers[first])}: {said}")
        return None
    if in_doubt and order and not stated:
        findings.read_as["date_order"] = order
    settled = {day: each.get(order or "") or next(iter(each.values()), None) for day, each in known.items()}
    return [settled[day] for day in days]


def is_date(cell: str) -> bool:
    return bool(_readings(_TIME.sub("", cell[:80])))


def _readings(text: str) -> Readings:
    if found := _YEAR_LAST.fullmatch(text):
        both = {"dmy": _day(found[4], found[3], found[1]), "mdy": _day(found[4], found[1], found[3])}
        return {order: day for order, day in both.items() if day}
    if found := _YEAR_FIRST.fullmatch(text):
        day = _day(found[1], found[3], found[4])
    elif found := _SERIAL.fullmatch(text):
        day = date(1899, 12, 30) + timedelta(days=int(found[1]))
    elif found := _UNIX.fullmatch(text):
        day = date(1970, 1, 1) + timedelta(seconds=int(found[1]))
    else:
        day = _with_month_name(text)
    return dict.fromkeys(_ORDERS, day) if day else {}


def _with_month_name(text: str) -> date | None:
    tokens = [folded(token) for token in _TOKENS.findall(text)]
    digits = [token for token in tokens if token.isdecimal()]
    words = [token for token in tokens if not token.isdecimal() and token not in _FILLERS]
    if len(digits) != 2 or len(words) not in (1, 2) or (month := _months().get(words[-1])) is None:
        return None
    year, day = digits if len(digits[0]) == 4 else digits[::-1]
    return _day(year, str(month), day) if len(year) in (2, 4) and len(day) <= 2 else None


def _day(year: str, month: str, day: str) -> date | None:
    try:
        found = date(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        return None
    return found if 1900 < found.year < 2200 else None


@cache
def _months() -> dict[str, int]:
    from babel.dates import get_month_names

    months = {"mrz": 3}
    for language in ("en", "de", "fr", "es", "nl"):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months |= {folded(name): month for month, name in get_month_names(width, context, language).items()}
    return months
