"""Makes actions' rows again, in the order of their IDs and in short turns, while writers go on.

An action's rows depend only on its own records and the contract. So they can be replaced a few actions at a time: a
reader sees every action whole, and a process that is killed halfway leaves nothing wrong.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from ledger import records
from ledger.errors import StoreError
from ledger.loading import Progress, folded, next_streams
from ledger.mapper import fold
from ledger.store import callbacks_table, records_table
from ledger.store.base import Stored, Transaction
from ledger.writing.batch import Change
from ledger.writing.memory import StoreState
from ledger.writing.turns import Pace
from ledger.writing.writer import Writer
from projections.tables import marks
from projections.tables.claim_rows import ClaimRows
from projections.tables.current_rows import CurrentRows, letters_among
from projections.tables.ddl import TABLES, whose
from projections.tables.metric_rows import MetricRows, metric_rows, write_metric_rows

_MOST_A_TURN = 1_000
_LEAVE_IT_TO_THE_OTHER = 1.0  # Seconds.


def next_open_actions(tx: Transaction, after: str, most: int) -> list[str]:
    statement = "SELECT DISTINCT action FROM standings WHERE action > ? ORDER BY action LIMIT ?"
    return [action for (action,) in tx.rows(statement, [after, most])]


@dataclass
class Refill:
    ledger: Writer
    version: str
    mark: str | None
    """Where its cursor is kept, so that any process can help or go on. None keeps it in this process alone."""
    choose: Callable[[Transaction, str, int], list[str]] = next_streams
    progress: Progress = lambda _: None
    seconds: float | None = None
    """How long each turn may wait for the lock."""
    _after: str = ""
    _last: str | None = None
    """This and `_after` are as in a `Cursor`."""
    _pace: Pace = field(default_factory=lambda: Pace(_MOST_A_TURN, 200))

    def run(self, ending: Callable[[Transaction], None]) -> None:
        """`ending` runs in the last turn, unless another process ends the work."""
        while not self._turn(ending):
            if self.ledger.closing.is_set():
                raise StoreError(f"{self.ledger.store.name} has been closed")

    def _turn(self, ending: Callable[[Transaction], None]) -> bool:
        """Returns whether the work has ended."""
        ledger = self.ledger
        with ledger.reading() as (tx, then):
            choose = self.choose
            if self.mark:
                cursor = marks.cursor(then.marks, self.mark)
                if cursor is None or cursor.after is None:
                    return True
                self._after, self._last = cursor.after, cursor.last
                choose = next_streams if cursor.closed_too else choose
            elif self._last is None:
                self._last = records_table.last_stream(tx)
            names = choose(tx, self._after, self._pace.size) if self._after < self._last else []
            stored = records_table.whole_streams(tx, names)
        changes = folded(ledger, then, stored)
        rows = CurrentRows(changes, then.contract_version)
        metrics = [metric_rows(each.action, then.contract_version) for each in changes if each.action.case.entries]
        claims = ClaimRows(changes, then.contract_version.contract)
        versions = {each.action.id: each.action.version for each in changes}
        with ledger.store.writing(seconds=self.seconds, bulk=True, derived=True) as tx:
            locked = time.monotonic()
            now, unseen = ledger.read_state(tx, ledger.expectation(), versions)
            if now.marks.get(marks.VERSION) != self.version:
                raise StoreError(f"another version has opened {ledger.store.name}; upgrade all processes together")
            overtaken = self.mark is not None and now.marks.get(self.mark) != then.marks.get(self.mark)
            if is_current := now.continues(then) and not overtaken:
                if unseen:
                    self._renew_steps(rows, changes, unseen, now)
                _replace(tx, names, rows, metrics, claims, unseen)
                self._move_on(tx, names, ending)
        if overtaken:
            time.sleep(_LEAVE_IT_TO_THE_OTHER)
        elif is_current and names:
            self._after = names[-1]
            self._pace.done(len(names), time.monotonic() - locked)
            self.progress(len(stored))
        return is_current and not names

    def _renew_steps(self, rows: CurrentRows, changes: list[Change], unseen: list[Stored], now: StoreState) -> None:
        """A writer makes the rows of only those steps that its records concern, so we must make the others."""
        actions = {each.action.id: each.action for each in changes}
        changed = fold(actions, unseen, partial(self.ledger.contract_in, now.memory))
        rows.steps.renew([case for name in changed if (case := actions[name].case).entries], now.contract_version)

    def _move_on(self, tx: Transaction, names: list[str], ending: Callable[[Transaction], None]) -> None:
        if self.mark is None:
            _remove_strays(tx, self._after, names[-1] if names else None)
        elif names:
            marks.move_cursor(tx, self.mark, names[-1])
        if not names:
            ending(tx)


def _replace(
    tx: Transaction,
    names: list[str],
    rows: CurrentRows,
    metrics: list[MetricRows],
    claims: ClaimRows,
    unseen: list[Stored],
) -> None:
    """An action that has changed meanwhile got its current rows from that writer, and its metrics will follow."""
    newer = [records.unpack(packed) for _, _, packed in unseen]
    changed = {each.header.action for each in newer}
    erased = {each.header.action for each in newer if records.is_erasure(each.header)}
    rows.replaced = rows.steps.replaced = names
    rows.leave_out(changed)
    rows.letters = [each for each in (*rows.letters, *letters_among(newer)) if each.header.action not in erased]
    tx.delete("dead_letters", "stream", names)
    rows.write(tx)
    claims.write(tx, changed, erased)
    if claims.callbacks:
        callbacks_table.mark_waiting(tx)
    write_metric_rows(tx, [each for each in metrics if each.action not in changed])


def _remove_strays(tx: Transaction, after: str, last: str | None) -> None:
    """Rows of actions that have no records. Only a change from outside the ledger can leave such."""
    for table, owner in ({table: whose(table) for table in TABLES} | {callbacks_table.TABLE: "stream"}).items():
        column = f"{table}.{owner}"
        tx.run(
            f"""DELETE FROM {table} WHERE {column} > ? {"" if last is None else f"AND {column} <= ?"}
            AND (SELECT 1 FROM stored_events WHERE originator_id = {column} AND originator_version = 1) IS NULL""",
            [after] if last is None else [after, last],
        )
