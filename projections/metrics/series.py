"""The queue and the work over time, as one value for each bucket of a period. Times are microseconds."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

from projections.metrics.history import DAY

HOUR = DAY // 24
MOST_BUCKETS = 16
_SIZES = (HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, DAY, 2 * DAY, 3 * DAY, 7 * DAY, 14 * DAY)

Stay = tuple[int, int]


def buckets(start: int, end: int, least: int = HOUR) -> list[int]:
    """The edges of at most `MOST_BUCKETS` buckets. All but `start` and `end` are whole hours or days in UTC."""
    midnight = start - start % DAY
    for size in (*(each for each in _SIZES if each >= least), -((midnight - end) // (DAY * MOST_BUCKETS)) * DAY):
        inner = range(start - (start - midnight) % size + size, end, size)
        if len(inner) < MOST_BUCKETS:
            break
    return [start, *inner, end]


def calendar_days(start: int, end: int) -> int:
    """How many dates in UTC the time from `start` until just before `end` touches."""
    return (end - 1) // DAY - start // DAY + 1


def count_per_day(times: Iterable[int], edges: Sequence[int]) -> list[float]:
    """Each bucket is divided by its own days, because the last may have fewer than the others."""
    counts = [0] * (len(edges) - 1)
    for time in times:
        counts[_bucket_of(time, edges)] += 1
    return [count / calendar_days(*bucket) for count, bucket in zip(counts, pairwise(edges), strict=True)]


def peak_backlog(stays: Sequence[Stay], edges: Sequence[int]) -> list[int]:
    """The most cases waiting at once in each bucket. Sampling instead could miss a short outage."""
    changes = sorted([(began, 1) for began, _ in stays] + [(ended, -1) for _, ended in stays])
    peaks, level, passed = [], 0, 0
    for begins, ends in pairwise(edges):
        peak = 0
        while passed < len(changes) and (change := changes[passed])[0] < ends:
            peak = max(peak, level) if change[0] > begins else 0
            level, passed = level + change[1], passed + 1
        peaks.append(max(peak, level))
    return peaks


def peak_age(stays: Sequence[Stay], edges: Sequence[int]) -> list[int]:
    """The greatest age that any stay reached in each bucket."""
    ages = [0] * (len(edges) - 1)
    for began, ended in stays:
        if ended > edges[0] and began < edges[-1]:
            for place in range(_bucket_of(began, edges), min(bisect_left(edges, ended), len(ages))):
                ages[place] = max(ages[place], min(ended, edges[place + 1]) - began)
    return ages


def _bucket_of(time: int, edges: Sequence[int]) -> int:
    return bisect_right(edges, time, 1, len(edges) - 1) - 1
