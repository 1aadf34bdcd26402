"""How far a reader has followed the store. Verdicts change with records and with the clock, so a cursor has both."""

import re
from typing import Self

from msgspec import Struct

from ledger.errors import LedgerError
from ledger.store import records_table
from ledger.store.base import Transaction

_FORM = re.compile(r"([0-9]{1,18})-([0-9]{1,18})-([0-9a-f]{8})")
_NO_RECORD = "0" * 8


class CursorError(LedgerError):
    """It is no cursor, or none of this store."""


class Cursor(Struct, frozen=True):
    seq: int = 0
    moment: int = 0
    """In microseconds."""
    hash: str = _NO_RECORD
    """The start of the hash of record `seq`. After a restore, another record may have that number."""

    def __str__(self) -> str:
        return f"{self.seq}-{self.moment}-{self.hash}"

    @classmethod
    def read(cls, text: str) -> Self:
        if not (parts := _FORM.fullmatch(text)):
            raise CursorError(f"{text[:60]!r} is no cursor; give the `cursor` of an earlier answer, unchanged")
        return cls(int(parts[1]), int(parts[2]), parts[3])

    @classmethod
    def at(cls, tx: Transaction, seq: int, moment: int) -> Self:
        return cls(seq, moment, (records_table.hash_at(tx, seq) or _NO_RECORD)[:8])

    @classmethod
    def at_head(cls, tx: Transaction, moment: int) -> Self:
        return cls.at(tx, tx.last_seq(), moment)

    def is_of(self, tx: Transaction) -> bool:
        return self == self.at(tx, self.seq, self.moment)
