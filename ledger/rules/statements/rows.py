"""A statement once it has been read, whatever kind of file it came in."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from msgspec import Struct

from ledger.rules.contract.statement import RowStatus
from ledger.rules.events.types import Direction

# Marks a day or a time that a file gives with no zone. It is the destination's own, and sorts as if it were UTC.
OWN_ZONE = timezone(timedelta(0), "the destination's")
# A booking day is the destination's own. Wherever that is, the day lies between these two, counted from UTC's midnight.
DAY_BEGINS, DAY_ENDS = timedelta(hours=-14), timedelta(hours=36)


class StatementError(ValueError):
    """The statement cannot be used. The message names the cause, and the option that settles it if there is one."""


class Row(Struct, frozen=True, kw_only=True, gc=False):
    """One payment. An entry that batches several gives one row for each."""

    number: int
    """Its line in a text file or its row in a sheet. In XML, its place among the payments. All count from 1."""
    key: str | None = None
    reference: str | None = None
    """The payment's own. It is None where the file is known to give only a batch's."""
    status: RowStatus = "booked"
    booked: date | None = None
    amount: Decimal | None = None
    """Without its sign, in the units that the file has."""
    currency: str | None = None
    direction: Direction | None = None
    """A negative amount is a debit, and a positive one a credit, unless the file says which it is."""
    texts: tuple[str, ...] = ()
    """One cell for each of the statement's `compared` fields, without the space around it."""
    numbers: tuple[Decimal | None, ...] = ()
    """The same cells as numbers without their sign, or None where a cell is no number."""

    @property
    def amounts(self) -> list[Decimal]:
        """With no column of amounts, any compared number may be the amount."""
        return [self.amount] if self.amount is not None else [each for each in self.numbers if each is not None]


class Statement(Struct, frozen=True, kw_only=True):
    file: str
    """Its name, without the folder."""
    sha256: str
    rows: list[Row]
    has_keys: bool
    compared: tuple[str, ...] = ()
    """The payload fields that are compared."""
    not_numbers: dict[str, str] = {}
    """For a compared field whose column cannot be read as numbers for certain: why, and the option that settles it."""
    flaws: list[str] = []
    """Each reason to doubt that the rows are all there, such as a broken row. With any, nothing is ruled out."""
    period_flaw: str | None = None
    """That one of the flaws which says only that the file's words about its period are unclear."""
    period: tuple[datetime, datetime] | None = None
    """The time that the file says it covers. The end is not included. An unknown end is `LONG_AGO` or `NEVER`."""
    made: datetime | None = None
    """When the file says that it was made. The period ends no later."""
    encoding_doubt: str | None = None
    """If its code page is a guess: a sentence that says so, with the option that settles it."""
    read_as: dict[str, str] = {}
    """What was worked out and not stated, such as the date's column, under the name of the option that states it."""
