"""The report's charts, as labelled bars. templates/report_parts.html draws them, with each value in text."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from ledger.rules.events.times import instant
from projections.metrics import series
from projections.metrics.capacity import staff_hours
from projections.metrics.figures import duration, number
from projections.metrics.history import DAY, SECOND
from projections.metrics.series import HOUR, Stay

_WAITS = {
    600: "Up to 10 min",
    3_600: "10 min to 1 hour",
    14_400: "1 to 4 hours",
    86_400: "4 hours to 1 day",
    259_200: "1 to 3 days",
    math.inf: "Over 3 days",
}
_FARTHEST_LIMIT = 2  # A limit higher than this many times the tallest bar would flatten the bars, so it is not drawn.


class Bar(Struct, frozen=True):
    label: str
    tick: str
    """A shorter label, for the foot of a column."""
    value: float


class Chart(Struct, frozen=True):
    bars: list[Bar]
    caption: str
    unit: str
    """In the singular."""
    limit: float | None = None

    @property
    def highest(self) -> float:
        return max(bar.value for bar in self.bars)

    @property
    def draws_limit(self) -> bool:
        return self.limit is not None and self.limit <= _FARTHEST_LIMIT * self.highest

    def percent(self, value: float) -> float:
        """How far up the scale a value is."""
        top = max(self.highest, (self.limit or 0) if self.draws_limit else 0)
        return round(100 * value / top, 1) if top else 0

    def over(self, value: float) -> bool:
        return self.limit is not None and value > self.limit

    def unit_of(self, value: float) -> str:
        return self.unit if number(value) == "1" else f"{self.unit}s"


def backlog_chart(stays: Sequence[Stay], start: int, end: int, limit: int | None) -> Chart:
    edges = series.buckets(start, end)
    caption = f"The most cases that waited at once, {_in_each(edges)}."
    return Chart(_bars(edges, series.peak_backlog(stays, edges)), caption, "case", limit)


def oldest_chart(stays: Sequence[Stay], start: int, end: int, limit: float | None) -> Chart:
    """`limit` is in seconds."""
    edges = series.buckets(start, end)
    ages = [age // SECOND for age in series.peak_age(stays, edges)]
    size, unit = (86_400, "day") if max(ages) > 259_200 else (3_600, "hour") if max(ages) > 7_200 else (60, "minute")
    caption = f"How many {unit}s the oldest case had waited, {_in_each(edges)}."
    return Chart(_bars(edges, [age / size for age in ages]), caption, unit, limit and limit / size)


def staff_chart(arrivals: Sequence[int], minutes: float, start: int, end: int, limit: float | None) -> Chart:
    """`arrivals` are the times at which reviews began, and `minutes` is the mean work for one."""
    edges = series.buckets(start, end, least=DAY)
    hours = [staff_hours(reviews, minutes) for reviews in series.count_per_day(arrivals, edges)]
    days = max(series.calendar_days(*bucket) for bucket in pairwise(edges))
    caption = f"The hours of work that new reviews brought, at {duration(minutes * 60)} each: "
    caption += (
        "each day\N{RIGHT SINGLE QUOTATION MARK}s total." if days == 1 else f"the daily average {_in_each(edges)}."
    )
    return Chart(_bars(edges, hours, by_day=True), caption, "hour", limit)


def decision_chart(seconds: Sequence[float]) -> Chart:
    bounds, counts = list(_WAITS), [0] * len(_WAITS)
    for each in seconds:
        counts[bisect_left(bounds, each)] += 1
    bars = [Bar(label, label, count) for label, count in zip(_WAITS.values(), counts, strict=True)]
    return Chart(bars, "The reviews decided in this period, by how long they had waited.", "review")


def _in_each(edges: Sequence[int]) -> str:
    if _by_hour(edges):
        hours = max((end - 1) // HOUR - start // HOUR + 1 for start, end in pairwise(edges))
        return "in each hour (UTC)" if hours == 1 else f"in each span of up to {hours} hours (UTC)"
    days = max(series.calendar_days(*bucket) for bucket in pairwise(edges))
    return "on each day" if days == 1 else f"in each span of up to {days:,} days"


def _by_hour(edges: Sequence[int]) -> bool:
    return edges[-1] - edges[0] < DAY or any(edge % DAY for edge in edges[1:-1])


def _bars(edges: Sequence[int], values: Sequence[float], *, by_day: bool = False) -> list[Bar]:
    by_hour, several_years = _by_hour(edges) and not by_day, edges[-1] - edges[0] > 365 * DAY
    day = ("{0.day} {0:%b %Y}" if several_years else "{0.day} {0:%b}").format
    bars, previous = [], None
    for (start, end), value in zip(pairwise(edges), values, strict=True):
        first, last = instant(start), instant(end - 1)
        if by_hour:
            tick = f"{first:%H:%M}" + (f" {day(first)}" if first.date() != previous else "")
            bars.append(Bar(f"{day(first)}, {first:%H:%M}", tick, value))
        else:
            label = day(first) if first.date() == last.date() else f"{day(first)} to {day(last)}"
            bars.append(Bar(label, day(first), value))
        previous = first.date()
    return bars
