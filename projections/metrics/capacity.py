"""Whether people can keep up with the queue. Alerts and Prometheus ask often, so nothing here reads the whole past."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.contract.model import Operations
from ledger.rules.events.times import micros
from ledger.rules.events.types import PRIORITIES
from projections.metrics.figures import duration, number
from projections.metrics.history import DAY, SECOND, Life, Window, unfinished_episodes
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics

RECENT_DAYS = 7


class Backlog(Struct):
    backlog: int = 0
    oldest_open_seconds: float | None = None

    def add(self, age: int) -> None:
        self.backlog += 1
        self.oldest_open_seconds = max(self.oldest_open_seconds or 0.0, age / SECOND)


class Load(Struct, frozen=True):
    queue: Backlog
    by_priority: dict[str, Backlog]
    reviews_per_day: float
    handling_minutes: float | None
    staff_hours_per_day: float | None


class Pause(Struct, frozen=True):
    value: bool
    reasons: list[str]


def staff_hours(reviews_per_day: float, minutes: float) -> float:
    return round(reviews_per_day * minutes / 60, 9)


def load_of(waiting: Iterable[tuple[int, int]], reviews_per_day: float, minutes: float, timed: int) -> Load:
    """`waiting` has each open episode's priority and age. `timed` reviews reported minutes, `minutes` in all."""
    queue = Backlog()
    by_priority: dict[str, Backlog] = {priority: Backlog() for priority in reversed(PRIORITIES)}
    for priority, age in waiting:
        queue.add(age)
        by_priority[PRIORITIES[priority]].add(age)
    if not timed:
        return Load(queue, by_priority, reviews_per_day, None, None if reviews_per_day else 0.0)
    mean = minutes / timed
    return Load(queue, by_priority, reviews_per_day, round(mean, 9), staff_hours(reviews_per_day, mean))


def pause_of(load: Load, limits: Operations) -> Pause:
    reasons = []
    backlog, oldest, hours = load.queue.backlog, load.queue.oldest_open_seconds, load.staff_hours_per_day
    if limits.max_open is not None and backlog > limits.max_open:
        reasons.append(f"the backlog is {backlog:,}, and the limit is {limits.max_open:,} (max_open)")
    if limits.max_age is not None and oldest is not None and oldest > (max_age := limits.max_age.total_seconds()):
        reasons.append(f"the oldest case has waited {duration(oldest)}, and the limit is {duration(max_age)} (max_age)")
    if limits.staff_hours_per_day is not None and hours is not None and hours > limits.staff_hours_per_day:
        needed, limit = number(hours), number(limits.staff_hours_per_day)
        reasons.append(f"reviews take {needed} staff hours a day, and the limit is {limit} (staff_hours_per_day)")
    return Pause(bool(reasons), reasons)


def has_limits(limits: Operations) -> bool:
    return (limits.max_open, limits.max_age, limits.staff_hours_per_day) != (None, None, None)


def pause_expansion(ledger: RecoveryLedger, now: datetime) -> Pause:
    """Whether a limit in the contract's [operations] is passed, judged over the last `RECENT_DAYS` days."""
    limits = ledger.contract_version().contract.operations
    if not has_limits(limits):
        return Pause(False, [])
    with reading_metrics(ledger) as tx:
        return pause_of(recent_load(tx, now), limits)


def recent_load(tx: Queries, now: datetime) -> Load:
    """Over the last `RECENT_DAYS` days, or the whole history if that is shorter."""
    clock = micros(now)
    start, waiting = clock - RECENT_DAYS * DAY, []
    [(first, opened)] = tx.rows("SELECT COALESCE(MIN(opened), 0), COALESCE(MAX(opened), 0) FROM actions")
    [(reviews, timed, minutes, last)] = tx.rows(
        "SELECT COUNT(review), COUNT(minutes), COALESCE(SUM(minutes), 0), COALESCE(MAX(began), 0)"
        " FROM episodes WHERE began >= ?",
        [start],
    )
    for priority, moment, episodes, _ in unfinished_episodes(tx, clock):
        for episode in episodes:
            if episode.ended is None:
                waiting.append((priority, moment - episode.began))
            if episode.began >= start:
                reviews += episode.review is not None
                timed += episode.minutes is not None
                minutes, last = minutes + (episode.minutes or 0), max(last, episode.began)
    last = max(opened, last)
    days = Window(start if first < start else None).days(Life(first, last, max(clock, last)))
    return load_of(waiting, reviews / days, minutes, timed)
