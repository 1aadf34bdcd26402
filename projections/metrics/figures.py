"""Ratios and percentiles, and how numbers and durations are formatted for people."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Self

from msgspec import Struct

NONE = "\N{EN DASH}"
_UNITS = ((86_400, "d"), (3_600, "h"), (60, "min"), (1, "s"))


class Ratio(Struct, frozen=True):
    value: float | None
    of: int
    total: int

    @classmethod
    def between(cls, of: int, total: int) -> Self:
        return cls(of / total if total else None, of, total)

    @classmethod
    def true_in(cls, answers: Iterable[object]) -> Self:
        truths = list(map(bool, answers))
        return cls.between(sum(truths), len(truths))


class Spread(Struct, frozen=True):
    """Percentiles of a duration in seconds, by the nearest-rank method."""

    p50: float | None
    p90: float | None
    max: float | None
    count: int

    @classmethod
    def over(cls, seconds: Iterable[float]) -> Self:
        ordered = sorted(seconds)
        if not (count := len(ordered)):
            return cls(None, None, None, 0)
        return cls(ordered[(count - 1) // 2], ordered[(9 * count - 1) // 10], ordered[-1], count)


def number(value: float | None) -> str:
    if value is None:
        return NONE
    digits = 0 if value >= 1_000 else 1 if value >= 10 else 2
    return f"{value:.1g}" if 0 < value < 0.01 else f"{round(value, digits):,.10g}"


def percent(ratio: Ratio) -> str:
    """Never rounds to 0% or 100%: it gives "<0.1%" or ">99.9%" instead."""
    if ratio.value is None:
        return NONE
    shown = f"{round(100 * ratio.value, 1):g}"
    return "<0.1%" if ratio.of and shown == "0" else ">99.9%" if ratio.value < 1 and shown == "100" else f"{shown}%"


def duration(seconds: float | None) -> str:
    """Its largest unit and the next, such as "2 d 4 h"."""
    if seconds is None:
        return NONE
    left = int(seconds)
    for (size, unit), (smaller, next_unit) in pairwise(_UNITS):
        if left >= size:
            rest = left % size // smaller
            return f"{left // size:,} {unit}" + (f" {rest} {next_unit}" if rest else "")
    return f"{round(seconds, 1):g} s"
