"""Fills an empty store with records that were made elsewhere. Nothing is judged again."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from msgspec import Struct

from ledger import records, restore_hold
from ledger.aggregate import topic_of
from ledger.application import RecoveryLedger
from ledger.audit.chain import Chains
from ledger.audit.lines import Export
from ledger.audit.sources import checked_export
from ledger.errors import DamageError, LedgerError, StoreError
from ledger.rebuild import Progress
from ledger.records import OWN_SOURCE, Record
from ledger.store.base import Row, Transaction
from ledger.store.sqlite.store import scratch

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
        raise LedgerError(f"{export.name} holds chosen actions only, and a store needs an export of all records")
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
    """The records, on disk and in the order of `seq`."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        tx.define("CREATE TABLE staged (seq INTEGER PRIMARY KEY, state BLOB NOT NULL)")
        self._count = self._repeats = 0
        self._erasures: dict[str, int] = {}

    def add(self, record: Record) -> None:
        header = record.header
        damage = partial(DamageError, action=header.action, n=header.n, seq=header.seq)
        if not 0 < header.seq < 2**63:
            raise damage("no record can have this `seq`")
        before = self._tx.rows("SELECT state FROM staged WHERE seq = ?", [header.seq])
        if not before:
            self._tx.run("INSERT INTO staged VALUES (?, ?)", [header.seq, records.pack(record)])
            self._count += 1
            if records.is_erasure(header):
                self._erasures[header.action] = header.seq
            return
        held = records.unpack(before[0][0])
        if held.hash != record.hash:
            raise damage(
                f"there are two hashes for this seq ({held.hash.hex()[:16]}…, {record.hash.hex()[:16]}…): "
                "the records come from two stores, or from one that was set back and went on"
            )
        if held != record and records.stripped(held) != record:
            if held != records.stripped(record):
                raise damage("two copies of it differ")
            # The whole copy serves unless the erasure itself is restored too.
            self._tx.run("UPDATE staged SET state = ? WHERE seq = ?", [records.pack(record), header.seq])
        self._repeats += 1

    def check(self, up_to_gap: bool) -> Restored:
        if not self._count:
            raise LedgerError("there are no records to restore")
        gapless = 0
        for (seq,) in self._tx.stream("SELECT seq FROM staged ORDER BY seq"):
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
        for seq, state in self._tx.stream("SELECT seq, state FROM staged WHERE seq <= ? ORDER BY seq", [last]):
            record = records.unpack(state)
            yield records.stripped(record) if seq < self._erasures.get(record.header.action, 0) <= last else record


def _fill(ledger: RecoveryLedger, source: Iterator[Record], actor: str) -> None:
    def hold_if_empty(tx: Transaction) -> None:
        if head := tx.head():
            raise StoreError(f"{ledger.store.name} is in use: it holds {head[0]:,} records; restore into a new store")
        restore_hold.place(tx, ledger.clock(), actor=actor, why="the store was restored")

    def insert(tx: Transaction) -> None:
        hold_if_empty(tx)
        while rows := list(map(_row, islice(source, _ROWS_AT_ONCE))):
            tx.insert("stored_events", rows)

    if ledger.store.created:
        # If this process dies while it fills the store, the empty store that it leaves permits nothing.
        with ledger.store.writing() as tx:
            hold_if_empty(tx)
    ledger.load_records(insert)


def _row(record: Record) -> Row:
    header = record.header
    return (header.action, header.n, topic_of(header), records.pack(record), header.seq)
