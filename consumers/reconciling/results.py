"""What a reconciliation reports. These are the fields of `rledger reconcile --json`."""

from datetime import date
from decimal import Decimal

from msgspec import Struct

from ledger.rules.events.values import Fields
from ledger.rules.statements.findings import Finding, Outcome
from ledger.rules.statements.matching import Place
from ledger.rules.statements.rows import Row

MAIN_OUTCOMES: tuple[Outcome, ...] = ("found", "duplicate", "different", "absent", "missing", "unexplained")
OTHER_OUTCOMES: tuple[Outcome, ...] = ("pending", "reversed", "undecided")


class Item(Struct, kw_only=True, gc=False):
    """A step with its rows, or a row that has no step."""

    outcome: Outcome
    action: str | None
    step: str | None
    key: str | None
    """This, `booked` and `amount` are the first row's. With no row, it and `amount` are the step's."""
    references: tuple[str, ...]
    rows: tuple[int, ...]
    booked: date | None
    amount: Decimal | None
    observed: Fields | None
    """The compared fields that differ, as the statement has them."""
    note: str | None
    recorded: bool = False
    """Whether it added a record to the case, or would."""
    state: str | None = None
    """This and `reason` are the action's afterwards."""
    reason: str | None = None
    ready: bool = False
    """Whether ruling it out lets a worker send the step again, with no further decision."""


class Reconciliation(Struct, frozen=True, kw_only=True):
    file: str
    sha256: str
    destination: str
    dry_run: bool
    rows: int
    read_as: dict[str, str]
    counts: dict[Outcome, int]
    other_counts: dict[Outcome, int]
    recorded: int
    """How many items added a record, or would."""
    ready: int
    rules_nothing_out: list[str]
    """Why no step is `absent` or `missing`, whatever the rows are. It is empty if the statement counts as complete."""
    warnings: list[str]
    items: list[Item]


def align_amounts(items: list[Item]) -> None:
    """A workbook drops the zeros at a number's end. If any amount has decimals, each gets at least two."""
    if any(item.amount is not None and item.amount != item.amount.to_integral_value() for item in items):
        for item in items:
            if item.amount is not None:
                item.amount += Decimal("0.00")


def item_of(finding: Finding, place: Place | None, rows: list[Row], key: str | None = None) -> Item:
    first = rows[0] if rows else Row(number=0, key=key)
    return Item(
        outcome=finding.outcome,
        action=place.action if place else None,
        step=place.step if place else None,
        key=first.key,
        references=tuple(dict.fromkeys(row.reference for row in rows if row.reference)),
        rows=tuple(row.number for row in rows),
        booked=first.booked,
        amount=first.amount,
        observed=finding.observed,
        note=finding.note or None,
    )
