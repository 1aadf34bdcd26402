"""What a runner asks: which submitted actions have become due, and which older ones it could adopt."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from ledger import records, restore_hold
from ledger.application import RecoveryLedger
from ledger.rules.events.times import instant, micros
from ledger.store import records_table
from ledger.store.base import Row, Transaction
from projections.queries.cursors import Cursor
from projections.tables import marks
from projections.tables.reading import reading_tables

_MOST_NEW_RECORDS = 20_000  # Further behind than this, the whole list is cheaper.
_SELECT = """SELECT action, workflow, priority, since, step, destination, records, run_change, reason, not_before,
    run_free FROM standings"""
_CHANGED = "action IN (SELECT originator_id FROM stored_events WHERE notification_id > ?)"


class Run(Struct, frozen=True, gc=False):
    action: str
    workflow: str
    priority: int
    """A higher one goes first."""
    destination: str | None
    """Null if no step says where the next call goes."""
    seen: int
    situation: str
    """While this stays the same, another run would achieve nothing."""
    wait: float
    """The seconds to leave it alone, because another run may be under way, or the last one failed."""


class Runs(Struct, frozen=True):
    runs: list[Run]
    """Oldest first."""
    gone: list[str] | None
    """Actions that have changed and are not due. Null if `runs` is the whole list, so that nothing else is due."""
    cursor: str | None


class Adoptable(Struct, frozen=True):
    action: str
    workflow: str
    state: str
    reason: str
    opened: datetime


def runs(ledger: RecoveryLedger, workflows: Sequence[str], after: str | None) -> Runs:
    """`after` is the cursor of the last answer. Nothing is due during a restore hold, which refuses every permit."""
    with reading_tables(ledger) as tx:
        stored, now = tx.marks(), micros(ledger.clock())
        if restore_hold.held_since(stored) or not workflows:
            return Runs([], None, None)
        cursor, last = Cursor.at_head(tx, now), Cursor.read(after) if after else None
        due = f"workflow IN ({_places(workflows)}) AND run_due <= {now} AND starts <= {now} AND {now} < ends"
        changed = _changed_since(tx, last, cursor)
        if last is None or changed is None:
            rows = tx.rows(f"{_SELECT} WHERE {due}", workflows)
        else:
            rows = tx.rows(f"{_SELECT} WHERE {due} AND run_due > ?", [*workflows, last.moment])
            # `+ 0` keeps the database from reading every action that is due, in place of the few that have changed.
            of_changed = f"{_SELECT} WHERE {_CHANGED} AND {due.replace('run_due', 'run_due + 0')}"
            rows += tx.rows(of_changed, [last.seq, *workflows]) if changed else []
    listed = {row[0]: _run(row, now) for row in sorted(rows, key=lambda row: (row[3], row[0]))}
    gone = None if changed is None else sorted(changed - listed.keys())
    # A new contract goes on changing rows, with no record of their own, until they have all been reassessed.
    return Runs(list(listed.values()), gone, None if marks.REASSESSING in stored else str(cursor))


def _changed_since(tx: Transaction, last: Cursor | None, head: Cursor) -> set[str] | None:
    """None if anything may have changed."""
    if last is None or last.moment > head.moment or head.seq - last.seq > _MOST_NEW_RECORDS:
        return None
    if (last.seq, last.hash) == (head.seq, head.hash):
        return set()
    streams = records_table.streams_between(tx, last.seq, head.seq)
    return streams if last.is_of(tx) and records.CONTRACT not in streams else None


def _run(row: Row, now: int) -> Run:
    action, workflow, priority, since, step, destination, seen, change, reason, not_before, free = row
    situation = f"{change} {since} {not_before} {reason}"
    return Run(action, workflow, priority, step and destination, seen, situation, max(free - now, 0) / 1e6)


def adoptable(ledger: RecoveryLedger, workflows: Sequence[str]) -> list[Adoptable]:
    """The open actions of these workflows that no runner takes, oldest first."""
    now = micros(ledger.clock())
    statement = f"""SELECT action, standings.workflow, standings.state, standings.reason, opened
        FROM standings JOIN actions USING (action)
        WHERE standings.workflow IN ({_places(workflows)}) AND run_change IS NULL AND imported = 0
            AND starts <= {now} AND {now} < ends ORDER BY opened, action"""
    with reading_tables(ledger) as tx:
        rows = tx.rows(statement, workflows) if workflows else []
    return [
        Adoptable(action, workflow, state, reason, instant(opened)) for action, workflow, state, reason, opened in rows
    ]


def _places(values: Sequence[str]) -> str:
    return ", ".join("?" * len(values))
