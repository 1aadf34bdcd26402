"""What this process has just recorded, so that its relay need not read it again, or work the answers out again."""

from collections import deque
from collections.abc import Sequence

from consumers.files.read import BATCH_BYTES
from ledger.aggregate import Action
from ledger.intake import Outcome
from ledger.records import Record
from ledger.rules.entry import DEAD_LETTER, DUPLICATE
from ledger.store import records_table
from ledger.store.base import Transaction

# Working answers out again is as slow as recording. With only one poll's, a relay that fell behind would stay behind.
_POLLS = 3


class Recent:
    def __init__(self) -> None:
        self._records: list[Record] = []  # Of the last poll.
        self._outcomes: deque[dict[bytes, Outcome]] = deque(maxlen=_POLLS)  # By the record's hash, newest poll first.

    def add(self, events: Sequence[Action.Event], outcomes: Sequence[Outcome]) -> None:
        """`events` are those of one poll, in the order of `seq`. Other writers' records may lie between them."""
        given = {(each.action, each.n): each for each in outcomes if each.ruling not in (DUPLICATE, DEAD_LETTER)}
        self._records = [event.record for event in events]
        self._outcomes.appendleft(
            {
                record.hash: outcome
                for record in self._records
                if (outcome := given.get((record.header.action, record.header.n)))
            }
        )

    def outcome(self, record: Record) -> Outcome | None:
        """An erased record has none, since its answer may repeat what was erased."""
        if record.body is not None:
            for outcomes in self._outcomes:
                if outcome := outcomes.get(record.hash):
                    return outcome
        return None

    def all_after(self, tx: Transaction, seq: int) -> list[Record] | None:
        """Every record that the store has after `seq`, if those are just the last poll's and make one page.

        An erasure adds a record. So if the store still ends with ours, none of them has lost its body.
        """
        records = self._records
        if not records or records[0].header.seq != seq + 1 or tx.last_seq() != seq + len(records):
            return None
        if records_table.hash_at(tx, seq + len(records)) != records[-1].hash.hex():
            return None  # The store was set back, and has got as far again.
        size = sum(len(each.header_bytes) + len(each.body or b"") for each in records)
        return records if size <= BATCH_BYTES else None
