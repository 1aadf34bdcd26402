"""Fills an empty store with records that were made elsewhere. Nothing is judged again."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from msgspec import Struct

from ledger import records, restore_hold
from ledger.application import RecoveryLedger
from ledger.audit.chain import Chains
from ledger.audit.lines import Export
from ledger.audit.sources import checked_export
from ledger.errors import DamageError, LedgerError, StoreError
from ledger.loading import Progress
from ledger.records import OWN_SOURCE, Record
from ledger.store import records_table
from ledger.store.base import Transaction
from ledger.store.sqlite.store import scratch
from ledger.store.staging import StagingTable

_ROWS_AT_ONCE = 100
Opener = Callable[[], RecoveryLedger]


class GapError(DamageError):
    """A `seq` is missing, and later ones are there."""


class Restored(Struct, frozen=True):
    records: int
    actions: int
    duplicates: int
    left_out: int
    """Records that lay beyond a gap."""


def restore_export(
    export: Export, open_ledger: Opener, progress: Progress = lambda _: None, *, actor: str = OWN_SOURCE
) -> Restored:
    """Restores only what `verify` accepts."""
    checked = checked_export(export, Chains())
    if export.extract:
        raise LedgerError(
            f"{export.name} holds chosen actions only, and a store needs an export of all records: it would permit "
            "again what the file leaves out. Export with no ACTION, --from or --to"
        )
    return restore(checked, open_ledger, progress, actor=actor)


def restore(
    source: Iterable[Record],
    open_ledger: Opener,
    progress: Progress = lambda _: None,
    *,
    up_to_gap: bool = False,
    actor: str = OWN_SOURCE,
) -> Restored:
    """Takes records in any order, with repeats. At a gap it fails, or with `up_to_gap` keeps what lies before it.

    `open_ledger` is called only once all of them are checked, so that a failure leaves no empty store behind.
    """
    with scratch() as tx:
        stage = _Stage(tx)
        for record in source:
            stage.add(record)
            progress(1)
        restored = stage.check(up_to_gap)
        _fill(open_ledger(), stage.records(restored.records), actor)
        return restored


class _Stage:
    """Collects the records on disk, drops repeats, and checks that they form one unbroken history."""

    def __init__(self, tx: Transaction) -> None:
        self._table = StagingTable(tx)
        self._count = self._repeats = 0
        self._erasures: dict[str, int] = {}  # The `seq` at which each erased stream was erased.

    def add(self, record: Record) -> None:
        header = record.header
        if not 0 < header.seq < 2**63:
            raise records.damage(header, "no record can have this `seq`")
        staged = self._table.get(header.seq)
        if staged is None:
            self._table.put(record)
            self._count += 1
            if records.is_erasure(header):
                self._erasures[header.action] = header.seq
            return
        if staged.hash != record.hash:
            raise records.damage(
                header,
                f"there are two hashes for this seq ({staged.hash.hex()[:16]}…, {record.hash.hex()[:16]}…): "
                "the records come from two stores, or from one that was set back and went on",
            )
        if staged != record and records.stripped(staged) != record:
            if staged != records.stripped(record):
                raise records.damage(header, "two copies of it differ")
            # Keep the copy that has its body. `records` strips it again if the erasure is restored too.
            self._table.put(record)
        self._repeats += 1

    def check(self, up_to_gap: bool) -> Restored:
        if not self._count:
            raise LedgerError("there are no records to restore")
        gapless = 0
        for seq in self._table.seqs():
            if seq != gapless + 1:
                break
            gapless = seq
        left_out = self._count - gapless
        if left_out and not (up_to_gap and gapless):
            raise GapError(f"it is missing; {gapless:,} records lie before it and {left_out:,} after", seq=gapless + 1)
        chains = Chains()
        count = sum(1 for _ in chains.checked(self.records(gapless)))
        return Restored(count, chains.actions, self._repeats, left_out)

    def records(self, last: int) -> Iterator[Record]:
        for record in self._table.up_to(last):
            is_erased = record.header.seq < self._erasures.get(record.header.action, 0) <= last
            yield records.stripped(record) if is_erased else record


def _fill(ledger: RecoveryLedger, source: Iterator[Record], actor: str) -> None:
    def hold_if_empty(tx: Transaction) -> None:
        if count := tx.last_seq():
            raise StoreError(f"{ledger.store.name} is in use: it holds {count:,} records; restore into a new store")
        restore_hold.place(tx, ledger.clock(), actor=actor, why="the store was restored")

    def insert(tx: Transaction) -> None:
        hold_if_empty(tx)
        while page := list(islice(source, _ROWS_AT_ONCE)):
            records_table.insert(tx, page)

    if ledger.store.created:
        # Commit the restore hold first. If this process dies while filling, the empty store then permits nothing.
        with ledger.store.writing() as tx:
            hold_if_empty(tx)
    ledger.load_records(insert)
