"""How a destination's statements are read. Each key is also an option of `rledger reconcile`, which overrides it."""

from typing import Literal

from msgspec import Struct

RowStatus = Literal["booked", "pending", "failed", "reversed"]


class StatementOptions(Struct, frozen=True, kw_only=True):
    # Columns, by their names.
    key: str | None = None
    reference: str | None = None
    compare: dict[str, str] = {}  # Each payload field, with its column.
    amount: str | None = None
    debit: str | None = None
    credit: str | None = None
    currency: str | None = None
    date: str | None = None
    status: str | None = None
    balance: str | None = None
    # How the file is written.
    status_means: dict[str, RowStatus] = {}
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    # What its rows mean.
    minor_units: Literal["payload", "statement", "neither"] | None = None
    direction: Literal["debit", "credit", "both"] | None = None
    unexplained: Literal["open", "list"] | None = None
