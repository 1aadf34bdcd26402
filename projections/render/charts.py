"""The report's charts, as inline SVG with no style attribute and no script. report.css sets their type and colours."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from xml.etree import ElementTree

import leather
from markupsafe import Markup

from ledger.rules.events.times import instant
from projections.metrics.figures import number
from projections.metrics.history import DAY, SECOND
from projections.tables.episodes import Episode

_WIDTH, _HEIGHT = 460, 240
_SLICES = 120
_MOST_COLUMNS = 60
_HOUR = DAY // 24
_INK, _ALARM = "#2458a6", "#b42318"
_WAITS = {600: "10 min", 3_600: "1 h", 14_400: "4 h", 86_400: "1 d", 259_200: "3 d", math.inf: "longer"}

Points = list[tuple[float, float]]
Stay = tuple[int, int]


class _Exact(leather.Scale):  # type: ignore[misc]
    """A linear scale with exactly these ends. Leather's own widens them to round numbers, which suits no timestamp."""

    def __init__(self, start: float, end: float) -> None:
        self.start, self.end = start, end

    def contains(self, value: float) -> bool:
        return self.start <= value <= self.end

    def project(self, value: float, low: float, high: float) -> float:
        return round(low + (high - low) * (value - self.start) / (self.end - self.start), 1)


def backlog_chart(stays: Sequence[Stay], start: int, end: int, limit: int | None) -> Markup:
    peaks = peak_backlog(stays, start, end, _SLICES)
    return _over_time("Cases waiting, over time", _steps(peaks, start, end, 0), limit, number, whole=True)


def oldest_chart(stays: Sequence[Stay], start: int, end: int, limit: float | None) -> Markup:
    """`limit` is in seconds."""
    ages = [age / SECOND for age in peak_age(stays, start, end, _SLICES)]
    top = max(*ages, limit or 0)
    size, unit = (86_400, "d") if top > 259_200 else (3_600, "h") if top > 7_200 else (60, "min")
    points = _steps([age / size for age in ages], start, end, 0)
    return _over_time("The longest wait, over time", points, limit and limit / size, lambda y: f"{number(y)} {unit}")


def staff_chart(reviews: Sequence[Episode], minutes: float, start: int, end: int, limit: float | None) -> Markup:
    """One column for each day in UTC. In a long period, each column is the mean of several days."""
    start -= start % DAY
    days = math.ceil((end - start) / DAY / _MOST_COLUMNS)
    hours = [0.0] * math.ceil((end - start) / (days * DAY))
    for review in reviews:
        hours[min((review.began - start) // (days * DAY), len(hours) - 1)] += minutes / 60 / days
    points = _steps(hours, start, start + len(hours) * days * DAY, 0.12)
    return _over_time("Staff hours a day", points, limit, lambda y: f"{number(y)} h")


def decision_chart(seconds: Sequence[float]) -> Markup:
    bounds, counts = list(_WAITS), [0] * len(_WAITS)
    for each in seconds:
        counts[bisect_left(bounds, each)] += 1
    chart = leather.Chart()
    chart.add_columns(list(zip(_WAITS.values(), counts, strict=True)), fill_color=_INK)
    _add_y(chart, max(counts), number, whole=True)
    return _svg(chart, "Reviews, by how long their first decision took")


def peak_backlog(stays: Sequence[Stay], start: int, end: int, slices: int) -> list[int]:
    """The most cases waiting at once in each slice of the period. Sampling instead could miss a short outage."""
    changes = sorted([(began, 1) for began, _ in stays] + [(ended, -1) for _, ended in stays])
    peaks, level, passed = [], 0, 0
    for place in range(slices):
        begins, ends = (start + (end - start) * edge // slices for edge in (place, place + 1))
        peak = 0
        while passed < len(changes) and (change := changes[passed])[0] < ends:
            peak = max(peak, level) if change[0] > begins else 0
            level, passed = level + change[1], passed + 1
        peaks.append(max(peak, level))
    return peaks


def peak_age(stays: Sequence[Stay], start: int, end: int, slices: int) -> list[int]:
    """The greatest age that any stay reached in each slice."""
    ages, outlasted = [0] * slices, 0
    for began, ended in sorted(stays):
        if ended > start and began < end:
            ended = min(ended, end)
            first, last = (max(time - start, 0) * slices // (end - start) for time in (began, max(ended - 1, began)))
            ages[last] = max(ages[last], ended - began)
            for place in range(max(first, outlasted), last):  # An older stay has filled the slices before these.
                ages[place] = max(ages[place], start + (end - start) * (place + 1) // slices - began)
            outlasted = max(outlasted, last)
    return ages


def _steps(values: Sequence[float], start: int, end: int, gap: float) -> Points:
    """The outline of one column for each value, down to zero at both ends so that it can be filled."""
    width = (end - start) / len(values)
    points: Points = [(start, 0)]
    for place, value in enumerate(values):
        left, right = start + (place + gap) * width, min(start + (place + 1 - gap) * width, end)
        top = [(left, value), (right, value)]
        points += [(left, 0), *top, (right, 0)] if gap else top
    return [*points, (end, 0)]


def _over_time(
    title: str, points: Points, limit: float | None, label: Callable[[float], str], *, whole: bool = False
) -> Markup:
    start, end = int(points[0][0]), int(points[-1][0])
    chart = leather.Chart()
    chart.add_line(points, name="Measured", stroke_color=_INK, width=1)
    if limit is not None:
        name = f"Limit ({label(limit)})"
        chart.add_line([(start, limit), (end, limit)], name=name, stroke_color=_ALARM, stroke_dasharray="5 4")
    ticks, form = _time_ticks(start, end)
    chart.set_x_scale(_Exact(start, end))
    chart.add_x_axis(ticks, lambda x, *_: form.format(instant(int(x))))
    _add_y(chart, max(limit or 0, *(y for _, y in points)), label, whole=whole)
    return _svg(chart, title)


def _time_ticks(start: int, end: int) -> tuple[list[int], str]:
    least = (end - start) / 5
    steps = [_HOUR // 4, _HOUR, 3 * _HOUR, 6 * _HOUR, DAY, 2 * DAY, 7 * DAY, 14 * DAY]
    step = next((each for each in steps if each >= least), math.ceil(least / DAY) * DAY)
    origin = start - start % DAY
    ticks = [tick for tick in range(origin, end + 1, step) if tick >= start] or [start]
    return ticks, "{0:%H:%M}" if step < DAY else "{0.day} {0:%b}" if step < 60 * DAY else "{0:%b %Y}"


def _add_y(chart: leather.Chart, top: float, label: Callable[[float], str], *, whole: bool) -> None:
    least = max(top * 1.04 / 5, 1 if whole else 0.05)
    power = 10 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10) if each * power >= least)
    ticks = [place * step for place in range(max(math.ceil(top * 1.04 / step), 1) + 1)]
    chart.set_y_scale(_Exact(0, ticks[-1]))
    chart.add_y_axis(ticks, lambda y, *_: label(y))


def _svg(chart: leather.Chart, title: str) -> Markup:
    svg = ElementTree.Element("svg", {"viewBox": f"0 0 {_WIDTH} {_HEIGHT}", "role": "img", "aria-label": title})
    svg.append(chart.to_svg_group(_WIDTH, _HEIGHT))
    return Markup(ElementTree.tostring(svg, encoding="unicode"))
