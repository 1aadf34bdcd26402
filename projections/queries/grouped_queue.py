"""The queue with one row for each blocker, and what decides each row's place."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.rules.events.times import instant, micros
from ledger.rules.events.types import PRIORITIES
from ledger.rules.reasons import SCHEDULED
from ledger.store.base import Row
from projections.queries.lists import OPEN_COLUMNS, Filters, Listed, conditions, listed, page_of
from projections.tables.sql_views import BLOCKER_ORDER, open_now


class Rank(Struct, frozen=True):
    """Of a blocker's matching cases."""

    blocker: str
    count: int
    urgent: bool
    stated: str
    """The highest priority that a workflow gave."""
    raised: str
    """The highest priority after waiting has raised them."""
    first_due: datetime
    last_due: datetime


class Group(Struct, frozen=True):
    rank: Rank
    whole: int
    """The number of the blocker's cases, matching or not."""
    owners: Counter[str]
    oldest: list[Listed]


class Workload(Struct, frozen=True):
    queued: Counter[str]
    """The number of cases that each owner has."""
    scheduled: int
    next_start: datetime | None


def ranks(ledger: RecoveryLedger, now: datetime, equal: Filters) -> list[Rank]:
    """The blockers that have matching cases, most pressing first."""
    where, values = conditions(equal)
    statement = f"""SELECT * FROM (
            SELECT blocker AS id, COUNT(*), MAX(urgent) AS any_urgent, MAX(priority) AS stated, MAX(raised) AS top,
                MIN(due) AS first_due, MAX(due) AS last_due, MIN(since) AS oldest
            FROM {_open(now)} WHERE blocker IS NOT NULL AND {where} GROUP BY blocker
        ) AS causes ORDER BY {BLOCKER_ORDER}"""
    return [
        Rank(blocker, count, bool(urgent), PRIORITIES[stated], PRIORITIES[top], instant(first), instant(last))
        for blocker, count, urgent, stated, top, first, last, _ in page_of(ledger, statement, values, None, 0)
    ]


def groups(ledger: RecoveryLedger, now: datetime, shown: Sequence[Rank], each: int, equal: Filters) -> list[Group]:
    """Each of these blockers with its owners and its `each` oldest cases. One that has cleared since is left out."""
    if not shown:
        return []
    among = {"blocker": tuple(rank.blocker for rank in shown)}
    whole, owners = Counter[str](), {rank.blocker: Counter[str]() for rank in shown}
    for blocker, owner, count, matching in _counts(ledger, now, among, equal):
        whole[blocker] += count
        owners[blocker] += {owner: int(matching)}
    oldest: dict[str | None, list[Listed]] = {}
    for case in _oldest(ledger, now, each, {**equal, **among}):
        oldest.setdefault(case.blocker, []).append(case)
    still_open = (rank for rank in shown if rank.blocker in oldest and owners[rank.blocker])
    return [Group(rank, whole[rank.blocker], owners[rank.blocker], oldest[rank.blocker]) for rank in still_open]


def workload(ledger: RecoveryLedger, now: datetime) -> Workload:
    statement = f"""SELECT CASE WHEN blocker IS NOT NULL THEN owner END AS queued_for, COUNT(*), MIN(not_before)
        FROM {_open(now)} WHERE blocker IS NOT NULL OR reason = ? GROUP BY 1"""
    rows = page_of(ledger, statement, [SCHEDULED.code], None, 0)
    count, start = next(((count, start) for owner, count, start in rows if owner is None), (0, None))
    queued = Counter({owner: count for owner, count, _ in rows if owner is not None})
    return Workload(queued, count, None if start is None else instant(start))


def workflows(ledger: RecoveryLedger, now: datetime) -> set[str]:
    """Those that have a case in the queue."""
    statement = f"SELECT DISTINCT workflow FROM {_open(now)} WHERE blocker IS NOT NULL"
    return {name for (name,) in page_of(ledger, statement, [], None, 0)}


def _counts(ledger: RecoveryLedger, now: datetime, among: Filters, equal: Filters) -> list[Row]:
    (where, values), (matches, wanted) = conditions(among), conditions(equal)
    statement = f"""SELECT blocker, owner, COUNT(*), SUM(CASE WHEN {matches} THEN 1 ELSE 0 END)
        FROM {_open(now)} WHERE {where} GROUP BY blocker, owner ORDER BY owner"""
    return page_of(ledger, statement, [*wanted, *values], None, 0)


def _oldest(ledger: RecoveryLedger, now: datetime, each: int, equal: Filters) -> list[Listed]:
    where, values = conditions(equal)
    # For speed, the inner query sorts only a few columns. Whole rows are fetched just for the cases that are shown.
    statement = f"""SELECT {OPEN_COLUMNS} FROM {_open(now)} WHERE blocker IS NOT NULL AND action IN (
            SELECT action FROM (
                SELECT action, ROW_NUMBER() OVER (PARTITION BY blocker ORDER BY since, action) AS place
                FROM {_open(now)} WHERE {where}
            ) AS placed WHERE place <= ?
        ) ORDER BY since, action"""
    return list(map(listed, page_of(ledger, statement, [*values, each], None, 0)))


def _open(now: datetime) -> str:
    return f"({open_now(str(micros(now)))}) AS open"
