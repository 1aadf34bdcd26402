"""The temporary table in which a restore sorts and checks records before any of them reaches a store."""

from collections.abc import Iterator

from ledger import records
from ledger.records import Record
from ledger.store.base import Transaction


class StagingTable:
    def __init__(self, scratch: Transaction) -> None:
        self._tx = scratch
        scratch.define("CREATE TABLE staged (seq INTEGER PRIMARY KEY, state BLOB NOT NULL)")

    def get(self, seq: int) -> Record | None:
        rows = self._tx.rows("SELECT state FROM staged WHERE seq = ?", [seq])
        return records.unpack(rows[0][0]) if rows else None

    def put(self, record: Record) -> None:
        self._tx.run("INSERT OR REPLACE INTO staged VALUES (?, ?)", [record.header.seq, records.pack(record)])

    def seqs(self) -> Iterator[int]:
        return (seq for (seq,) in self._tx.stream("SELECT seq FROM staged ORDER BY seq"))

    def up_to(self, last: int) -> Iterator[Record]:
        rows = self._tx.stream("SELECT state FROM staged WHERE seq <= ? ORDER BY seq", [last])
        return (records.unpack(packed) for (packed,) in rows)
