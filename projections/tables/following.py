"""Keeps the metrics' tables following the records, outside the transactions that store those.

An action's rows say how many of its records they cover, so anyone may replace them with newer ones, in any order. A
writer does that for the cases that it has just brought to rest, since it has them folded. A reader does the rest, and
moves the position up to which nothing is missing.
"""

import logging
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from ledger.errors import BUGS, LedgerError, StoreError
from ledger.loading import ACTIONS_AT_ONCE, folded
from ledger.store import records_table
from ledger.store.base import Transaction
from ledger.writing.batch import Batch
from ledger.writing.memory import StoreState
from ledger.writing.writer import Writer
from projections.tables import marks
from projections.tables.metric_rows import MetricRows, metric_rows, write_metric_rows

log = logging.getLogger("rledger")

BRIEF_WAIT = 0.1
"""The seconds for which the lock is worth waiting when it is only to save others some work."""
_SAVE_AFTER = 250  # Actions.
_MOST_UNSAVED = 20_000
_LONGEST_HANDED_OVER = 100  # Records. Making a longer case's rows at each write would slow its writer.
_RECORDS_AT_ONCE = 100_000
_BEHIND = """SELECT DISTINCT originator_id FROM stored_events
    WHERE notification_id > ? AND notification_id <= ? AND substr(originator_id, 1, 1) <> '$'
    AND originator_version > COALESCE((SELECT records FROM summaries WHERE action = originator_id), 0)"""


def behind(tx: Transaction, after: int, last: int) -> list[str]:
    """The actions whose rows do not cover all of their records in this range of `seq`."""
    return [action for (action,) in tx.rows(_BEHIND, [after, last])] if after < last else []


class HandOver:
    """A writer's rows that are still to be saved. Losing them only leaves more to the next reader."""

    def __init__(self, version: str) -> None:
        self._version = version
        self._unsaved: deque[tuple[StoreState, MetricRows]] = deque(maxlen=_MOST_UNSAVED)
        self._added = 0

    def add(self, ledger: Writer, batch: Batch) -> None:
        for change in batch.changes.values():
            case = change.action.case
            if 0 < len(case.entries) <= _LONGEST_HANDED_OVER and (case.span.verdict.closed or case.span.queued):
                try:
                    self._unsaved.append((batch.store_state, metric_rows(change.action, batch.contract_version)))
                except BUGS:
                    log.exception("The metrics of %r could not be worked out", case.action)
                self._added += 1
        if self._added >= _SAVE_AFTER:
            self.save(ledger, BRIEF_WAIT if batch.is_bulk else 0, bulk=batch.is_bulk)

    def save(self, ledger: Writer, seconds: float, *, bulk: bool = False) -> None:
        self._added, taken = 0, list[tuple[StoreState, MetricRows]]()
        with suppress(IndexError):  # Another thread may be taking them too.
            while len(taken) < 4 * ACTIONS_AT_ONCE:
                taken.append(self._unsaved.popleft())
        if not taken:
            return
        then = taken[-1][0]
        newest = {rows.action: rows for store_state, rows in taken if store_state.continues(then)}
        try:
            _save(ledger, self._version, then, list(newest.values()), seconds, bulk=bulk)
        except StoreError:
            self._unsaved.extendleft(reversed(taken))
        except (LedgerError, *BUGS):  # The writer's records are stored, and it must still give its answers.
            log.exception("The metrics of %d actions could not be saved", len(newest))


def catch_up(ledger: Writer, version: str) -> None:
    """Saves what is missing, for as long as the lock is easy to get. A reader does not depend on it."""
    last = None
    while True:
        with ledger.reading() as (tx, first):
            last, after = first.seq if last is None else min(last, first.seq), marks.followed(first.marks)
            if after >= last or not marks.are_full(first.marks, version):
                return
            reached = min(after + _RECORDS_AT_ONCE, last)
            names = behind(tx, after, reached)
        for start in range(0, len(names) or 1, ACTIONS_AT_ONCE):
            with ledger.reading() as (tx, then):
                stored = records_table.whole_streams(tx, names[start : start + ACTIONS_AT_ONCE])
            made = [metric_rows(each.action, then.contract_version) for each in folded(ledger, then, stored)]
            position = reached if start + ACTIONS_AT_ONCE >= len(names) else 0
            try:
                if not (then.continues(first) and _save(ledger, version, then, made, BRIEF_WAIT, position)):
                    return
            except StoreError:  # It is locked, or this reader may not write.
                return


def _save(
    ledger: Writer,
    version: str,
    then: StoreState,
    made: Sequence[MetricRows],
    seconds: float,
    position: int = 0,
    *,
    bulk: bool = True,
) -> bool:
    """An action that has changed meanwhile, as by an erasure, is left out. Its new record lies beyond `position`."""
    with ledger.store.writing(seconds=seconds, bulk=bulk, derived=True) as tx:
        now, unseen = ledger.read_state(tx, ledger.expectation(), {each.action: each.version for each in made})
        if not now.continues(then) or now.marks.get(marks.VERSION) != version:
            return False
        changed = {stream for stream, _, _ in unseen}
        write_metric_rows(tx, [each for each in made if each.action not in changed])
        if position > marks.followed(now.marks):
            tx.mark(marks.FOLLOWED, str(position))
    return True
