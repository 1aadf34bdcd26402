"""The projections, as the ledger sees them: what it asks at each write, and for a rebuild, a contract or an erasure."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from ledger.errors import ListsNotReadyError, StoreError, StoreUnavailableError
from ledger.loading import Progress, every_action
from ledger.rules.callbacks.matching import Match
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Callback
from ledger.store import callbacks_table, claims_tables, records_table
from ledger.store.base import Transaction
from ledger.writing.batch import Batch, Change
from ledger.writing.memory import StoreState
from ledger.writing.writer import Writer
from projections.tables import marks, replacing
from projections.tables.claim_rows import ClaimRows
from projections.tables.current_rows import CurrentRows
from projections.tables.ddl import TABLES, whose
from projections.tables.following import BRIEF_WAIT, HandOver
from projections.tables.metric_rows import metric_rows, write_metric_rows
from projections.tables.refilling import Refill, next_open_actions
from projections.tables.steps.finding import as_former, steps_named

log = logging.getLogger("rledger")

_QUICKLY_FILLED = 5_000  # Records.
_NO_LIMIT = 2**62


class Tables:
    # Raise it whenever a table, or a rule behind its rows, changes: each store then fills new tables.
    version = "8"

    def __init__(self) -> None:
        self._hand_over = HandOver(self.version)

    def open(self, ledger: Writer) -> None:
        """A writer needs only that the tables are there. So a large store's are filled when someone needs to read."""
        with ledger.store.reading() as tx:
            stored, is_small = tx.marks(), tx.last_seq() <= _QUICKLY_FILLED
        if stored.get(marks.VERSION) != self.version:
            with ledger.store.writing() as tx:
                if tx.marks().get(marks.VERSION) != self.version:  # Another process may have come first.
                    self._begin_new_tables(ledger, tx)
            if is_small:
                self.refresh(ledger)
            else:
                log.warning("%s has been upgraded; `rledger status` fills its lists again", ledger.store.name)

    def close(self, ledger: Writer) -> None:
        self._hand_over.save(ledger, 0)

    def take_over(self, ledger: Writer, tx: Transaction, stored: Mapping[str, str]) -> None:
        if not self._are_ours(ledger, stored):
            self._begin_new_tables(ledger, tx)

    def rows(self, changes: Sequence[Change], version: ContractVersion) -> CurrentRows:
        return CurrentRows(changes, version)

    def are_full(self, stored: Mapping[str, str]) -> bool:
        return marks.are_full(stored, self.version)

    def find_steps(self, tx: Transaction, callback: Callback) -> list[Match]:
        if not self.are_full(tx.marks()):
            raise ListsNotReadyError
        keys, references = filter(None, [callback.key]), filter(None, [callback.reference])
        named = list(steps_named(tx, callback.destination, keys, references))
        if callback.reference and not named:
            named += steps_named(tx, callback.destination, (), [as_former(callback.reference)])
        return [Match(each.action, each.step) for each in named]

    def follow(self, ledger: Writer, batch: Batch) -> None:
        self._hand_over.add(ledger, batch)

    def refresh(self, ledger: Writer, progress: Progress = lambda _: None, *, if_free: bool = False) -> None:
        with ledger.store.reading() as tx:
            stored = tx.marks()
        if not self._are_ours(ledger, stored):
            with ledger.store.writing() as tx:
                self.take_over(ledger, tx, tx.marks())
                stored = tx.marks()
        if marks.FILLING in stored:
            Refill(ledger, self.version, marks.FILLING, progress=progress).run(
                lambda tx: marks.move_cursor(tx, marks.FILLING, None)
            )
        with suppress(StoreError if if_free else ()):  # type: ignore[arg-type]
            seconds = BRIEF_WAIT if if_free else None
            reassess = Refill(ledger, self.version, marks.REASSESSING, next_open_actions, seconds=seconds)
            reassess.run(lambda tx: tx.mark(marks.REASSESSING, None))
            if marks.FILLING in stored:
                self._turn_views_to_new_tables(ledger, seconds or ledger.store.lock_timeout)

    def rebuild(self, ledger: Writer, progress: Progress) -> None:
        with ledger.store.writing() as tx:
            self.take_over(ledger, tx, tx.marks())
            if not (replacing.are_intact(tx) and ledger.store.relations(tx).issuperset(claims_tables.TABLES)):
                self._begin_new_tables(ledger, tx)
            are_new, seq = marks.FILLING in tx.marks(), tx.last_seq()
        if not are_new:
            Refill(ledger, self.version, None, progress=progress).run(partial(_end_rebuild, ledger, seq))
        self.refresh(ledger, progress)

    def fill(
        self, ledger: Writer, store_state: StoreState, source: Transaction, target: Transaction, progress: Progress
    ) -> None:
        for changes in every_action(ledger, store_state, source):
            CurrentRows(changes, store_state.contract_version).write(target)
            ClaimRows(changes, store_state.contract_version.contract).write(target)
            actions = (each.action for each in changes if each.action.case.entries)
            write_metric_rows(target, [metric_rows(each, store_state.contract_version) for each in actions])
            progress(sum(len(each.records) for each in changes))
        if target is source:
            callbacks_table.mark_waiting(target)
            target.mark(marks.FOLLOWED, str(store_state.seq))

    def open_actions(self, tx: Transaction) -> list[str]:
        stored = tx.marks()
        if stored.get(marks.VERSION) != self.version:
            return records_table.streams_after(tx, "")
        filling = marks.cursor(stored, marks.FILLING)
        unfilled = records_table.streams_after(tx, filling.after) if filling and filling.after is not None else []
        return next_open_actions(tx, "", _NO_LIMIT) + unfilled

    def note_new_contract(self, tx: Transaction, *, closed_too: bool) -> None:
        marks.begin_cursor(tx, marks.REASSESSING, closed_too=closed_too)

    def forget(self, tx: Transaction, streams: Sequence[str]) -> None:
        if marks.FILLING in tx.marks():  # The old tables would keep what is to be erased.
            raise ListsNotReadyError
        for table in TABLES:
            tx.delete(table, whose(table), streams)

    def _are_ours(self, ledger: Writer, stored: Mapping[str, str]) -> bool:
        theirs = stored.get(marks.VERSION, "")
        if theirs.isdecimal() and int(theirs) > int(self.version):
            # Otherwise two versions side by side would replace each other's tables at every turn.
            raise StoreError(f"a newer version has opened {ledger.store.name}; upgrade this process and restart it")
        return theirs == self.version

    def _begin_new_tables(self, ledger: Writer, tx: Transaction) -> None:
        if not ledger.store.relations(tx).issuperset(claims_tables.TABLES):
            claims_tables.create(tx)
        had_tables, seq = replacing.begin(ledger.store, tx), tx.last_seq()
        tx.mark(marks.VERSION, self.version)
        tx.mark(marks.FOLLOWED, str(seq))  # Filling covers every record so far.
        tx.mark(marks.REASSESSING, None)
        if had_tables or seq:
            marks.begin_cursor(tx, marks.FILLING)
        else:
            replacing.define_views(ledger.store, tx)

    def _turn_views_to_new_tables(self, ledger: Writer, seconds: float) -> None:
        """On PostgreSQL this has to wait for the views' readers, and does so without keeping the write lock."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                with ledger.store.writing(seconds=seconds, bulk=True, derived=True) as tx:
                    cursor = marks.cursor(stored := tx.marks(), marks.FILLING)
                    if not cursor or cursor.after is not None or stored.get(marks.VERSION) != self.version:
                        return
                    replacing.define_views(ledger.store, tx)
                    if replacing.remove_some_old_rows(ledger.store, tx):
                        tx.mark(marks.FILLING, None)
                        return
                deadline = time.monotonic() + seconds
            except StoreUnavailableError as error:
                if time.monotonic() > deadline:
                    raise StoreUnavailableError(
                        f"{error}. A long query on the SQL views has that effect too"
                    ) from error
                time.sleep(0.2)


def _end_rebuild(ledger: Writer, seq: int, tx: Transaction) -> None:
    tx.mark(marks.FOLLOWED, str(seq))
    replacing.define_views(ledger.store, tx, only_missing=tx.dialect == "postgresql")
