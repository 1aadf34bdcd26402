"""Current state, the queue, blockers and dead letters, read from the projections."""

from collections.abc import Container, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from itertools import islice
from typing import Any

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.records import Header, read_dead_letter, reading_body
from ledger.rules.events.times import instant, micros
from ledger.rules.events.types import PRIORITIES, Unreadable
from ledger.rules.reasons import SCHEDULED
from ledger.store.base import Row, Transaction
from projections.queries.payloads import FieldFilter, with_fields
from projections.queries.search import matching, with_destination, with_key, with_reference
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics, reading_tables
from projections.tables.sql_views import BLOCKER_ORDER, QUEUE_ORDER, blockers_now, open_now

Period = tuple[datetime | None, datetime | None]
"""It includes its start, and excludes its end."""
Filter = str | tuple[str, ...] | None
"""The value that a column must have, or the several that it may have."""
Filters = Mapping[str, Filter]

_NO_LIMIT = 2**62
_SEARCHES = {"reference": with_reference, "key": with_key, "destination": with_destination, "search": matching}
OPEN_COLUMNS = "action, workflow, priority, state, reason, next, step, not_before, owner, due, since, blocker"


class Listed(Struct, frozen=True):
    action: str
    workflow: str
    priority: str
    state: str
    reason: str
    next: str
    step: str | None
    not_before: datetime | None
    owner: str | None
    due: datetime | None
    since: datetime | None
    blocker: str | None


class Blocker(Struct, frozen=True):
    id: str
    reason: str
    state: str
    next: str
    owner: str
    due: datetime
    oldest: datetime
    """When the reason began for the case that has had it longest. Owner and due time are that case's."""
    count: int


class Found(Struct, frozen=True):
    actions: list[Listed]
    total: int


class DeadLetterRow(Struct, frozen=True):
    id: str
    origin: str
    error: str
    action: str | None
    """The action that it halts, or once halted."""
    size: int
    received: datetime


def list_actions(
    ledger: RecoveryLedger,
    now: datetime,
    *,
    limit: int | None = None,
    offset: int = 0,
    period: Period = (None, None),
    opened: Period = (None, None),
    fields: Sequence[FieldFilter] = (),
    among: Container[str] | None = None,
    **equal: str | None,
) -> list[Listed]:
    """Every action, by ID. `equal` filters by the fields of `Listed`, and by those in `_SEARCHES`.

    An action is in a `period` if the time from its first record to its last overlaps it.
    """
    statement, values = _actions(now, period, opened, equal)
    statement += " ORDER BY action"
    if among is None and not fields:
        return list(map(listed, page_of(ledger, statement, values, limit, offset)))
    ledger.contract_version()  # Loads the contracts now, so that folding a case needs no second connection.
    with _reading_for(ledger, statement) as tx:
        rows = (row for row in tx.stream(statement, values) if among is None or row[0] in among)
        found = with_fields(ledger, tx, rows, fields) if fields else rows
        return list(map(listed, islice(found, offset, None if limit is None else offset + limit)))


def find_actions(
    ledger: RecoveryLedger, now: datetime, limit: int, offset: int, opened: Period, equal: Filters
) -> Found:
    """A page of `list_actions`, and how many there are in all. Scheduled actions come in the order of their start."""
    statement, values = _actions(now, (None, None), opened, equal)
    order = "not_before, action" if equal.get("reason") == SCHEDULED.code else "action"
    rows = page_of(ledger, f"{statement} ORDER BY {order}", values, limit, offset)
    if 0 < len(rows) < limit or not (rows or offset):
        return Found(list(map(listed, rows)), offset + len(rows))
    [(total,)] = page_of(ledger, f"SELECT COUNT(*) FROM ({statement}) AS found", values, 1, 0)
    return Found(list(map(listed, rows)), total)


def _actions(now: datetime, period: Period, opened: Period, equal: Filters) -> tuple[str, list[str]]:
    where, values = conditions(equal)
    bounds = zip((*period, *opened), ("latest >=", "opened <", "opened >=", "opened <"), strict=True)
    if tests := [f"{test} {micros(bound)}" for bound, test in bounds if bound]:
        where += f" AND action IN (SELECT action FROM actions WHERE {' AND '.join(tests)})"
    closed = "action, workflow, priority, state, reason, 'none', NULL, NULL, NULL, NULL, NULL, NULL"
    statement = f"""SELECT * FROM (
            SELECT {OPEN_COLUMNS} FROM ({open_now(str(micros(now)))}) AS open
            UNION ALL SELECT {closed} FROM actions WHERE state IS NOT NULL
        ) AS listed WHERE {where}"""
    if "action IN (" in where:
        # The inner limit has PostgreSQL find every match first. Hoping to stop early, it would compare all pairs.
        statement = f"SELECT * FROM ({statement} LIMIT {_NO_LIMIT}) AS matches"
    return statement, values


def queue(
    ledger: RecoveryLedger, now: datetime, *, limit: int | None = None, offset: int = 0, **equal: Filter
) -> list[Listed]:
    """The actions that someone must act on, most pressing first."""
    where, values = conditions(equal)
    statement = f"""SELECT {OPEN_COLUMNS} FROM ({open_now(str(micros(now)))}) AS open
        WHERE blocker IS NOT NULL AND {where} ORDER BY {QUEUE_ORDER}"""
    return list(map(listed, page_of(ledger, statement, values, limit, offset)))


def blockers(ledger: RecoveryLedger, now: datetime, *, limit: int | None = None, **equal: str | None) -> list[Blocker]:
    where, values = conditions(equal)
    statement = f"""SELECT id, reason, state, next, owner, due, oldest, count
        FROM ({blockers_now(str(micros(now)))}) AS causes
        WHERE {where} ORDER BY {BLOCKER_ORDER}"""
    return [
        Blocker(name, reason, state, then, owner, instant(due), instant(oldest), count)
        for name, reason, state, then, owner, due, oldest, count in page_of(ledger, statement, values, limit, 0)
    ]


def dead_letters(
    ledger: RecoveryLedger, *, limit: int | None = None, offset: int = 0, newest: bool = False
) -> list[DeadLetterRow]:
    order = "seq DESC" if newest else "seq"
    statement = f"SELECT id, origin, error, stream, size, received FROM dead_letters ORDER BY {order}"
    return [
        DeadLetterRow(name, origin, error, None if stream.startswith("$") else stream, size, instant(received))
        for name, origin, error, stream, size, received in page_of(ledger, statement, [], limit, offset)
    ]


def dead_letter(ledger: RecoveryLedger, name: str) -> tuple[Header, Unreadable, bytes] | None:
    """Its record's header, what was wrong, and the bytes that were kept. None if there is no such letter."""
    rows = page_of(ledger, "SELECT seq FROM dead_letters WHERE id = ? ORDER BY seq", [name], 1, 0)
    record = next(ledger.scan(rows[0][0] - 1)) if rows else None
    if record is None or record.body is None:
        return None
    with reading_body(record.header):
        return record.header, *read_dead_letter(record.body)


def closed_before(ledger: RecoveryLedger, time: datetime, workflow: str | None) -> list[tuple[str, str]]:
    """The ID and workflow of each action that closed before this time, and has not been erased."""
    where, values = conditions({"workflow": workflow})
    statement = f"SELECT action, workflow FROM actions WHERE closed < ? AND erased = 0 AND {where} ORDER BY action"
    return page_of(ledger, statement, [micros(time), *values], None, 0)


def has_workflow(ledger: RecoveryLedger, workflow: str) -> bool:
    return bool(page_of(ledger, "SELECT 1 FROM actions WHERE workflow = ?", [workflow], 1, 0))


def totals(tx: Transaction) -> dict[str, int]:
    [(actions, closed)] = tx.rows("SELECT COUNT(*), COUNT(state) FROM actions")  # Only a closed action has a `state`.
    [(letters,)] = tx.rows("SELECT COUNT(*) FROM dead_letters")
    return {"actions": actions, "open_actions": actions - closed, "dead_letters": letters}


def conditions(equal: Filters) -> tuple[str, list[str]]:
    tests, values = ["1 = 1"], list[str]()
    for name, value in equal.items():
        assert name.isidentifier()
        if isinstance(value, tuple):
            tests.append(f"{name} IN ({','.join('?' * len(value))})")
            values += value
        elif value is not None and name in _SEARCHES:
            query, parameters = _SEARCHES[name](value)
            tests.append(f"action IN ({query})")
            values += parameters
        elif value is not None:
            tests.append(f"{name} = ?")
            values.append(value)
    return " AND ".join(tests), values


def page_of(ledger: RecoveryLedger, statement: str, values: Sequence[Any], limit: int | None, offset: int) -> list[Row]:
    with _reading_for(ledger, statement) as tx:
        return tx.rows(f"{statement} LIMIT ? OFFSET ?", [*values, _NO_LIMIT if limit is None else limit, offset])


def _reading_for(ledger: RecoveryLedger, statement: str) -> AbstractContextManager[Queries]:
    return reading_metrics(ledger) if "FROM summaries" in statement else reading_tables(ledger)


def listed(row: Row) -> Listed:
    action, workflow, priority, state, reason, then, step, not_before, owner, due, since, blocker = row
    when = (_instant(not_before), owner, _instant(due), _instant(since))
    return Listed(action, workflow, PRIORITIES[priority], state, reason, then, step, *when, blocker)


def _instant(value: int | None) -> datetime | None:
    return None if value is None else instant(value)
