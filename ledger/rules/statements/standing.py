"""Sorts the rows of one step: which show an effect that stands, and which say that one failed or was taken back."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from ledger.rules.events.types import Direction, FromStatement
from ledger.rules.statements.matching import Matches
from ledger.rules.statements.rows import Row


class Sorted(NamedTuple):
    standing: list[Row]
    reversed: list[Row]
    failed: list[Row]
    pending: list[Row]
    undone: list[tuple[Row, Row]]
    """Each booked row that a reversal in this statement takes back, with that reversal."""


def usual_direction(matches: Matches) -> Direction | None:
    """The direction of most steps' rows. Compensations, and steps with rows in both directions, have no say."""
    votes: Counter[Direction | None] = Counter()
    for place, rows in matches.by_step.items():
        directions = {row.direction for row in rows if row.status == "booked"}
        if len(directions) == 1 and place not in matches.compensations:
            votes.update(directions)
    if votes["debit"] == votes["credit"]:
        return None
    return "debit" if votes["debit"] > votes["credit"] else "credit"


def sort_rows(rows: list[Row], own: Direction | None) -> Sorted:
    """`own` is the direction of the step's effect, if that is known. A row in the other direction reverses one."""
    if len(rows) == 1 and rows[0].status == "booked" and rows[0].direction in (own or rows[0].direction, None):
        return Sorted(rows, [], [], [], [])
    booked = sorted((row for row in rows if row.status == "booked"), key=lambda row: row.booked or date.min)
    own = own or next((row.direction for row in booked if row.direction), None)
    standing = [row for row in booked if row.direction in (own, None)]
    taken_back = [row for row in rows if row.status == "reversed" or (row in booked and row not in standing)]
    failed = [row for row in rows if row.status == "failed"]
    taken_back += [row for row in failed if any(_share_reference(row, other) for other in standing)]
    undone = []
    for reversal in taken_back:
        if payment := _undone_by(reversal, standing):
            standing.remove(payment)
            undone.append((payment, reversal))
    settled = [row for row in rows if row.status != "pending"]
    pending = [row for row in rows if row not in settled and not any(_share_reference(row, it) for it in settled)]
    return Sorted(standing, taken_back, [row for row in failed if row not in taken_back], pending, undone)


def are_apart(earlier: FromStatement, rows: Iterable[Row], days: tuple[date, date] | None) -> bool:
    """Whether an earlier statement's row is provably none of these.

    References alone do not prove it, since two kinds of export may name one payment in two ways. So it must also have
    been booked on a day that this statement does not reach.
    """
    if earlier.booked is None or days is None or days[0] <= earlier.booked <= days[1]:
        return False
    return all(row.booked and (row.reference is None or row.reference != earlier.reference) for row in rows)


def _share_reference(one: Row, other: Row) -> bool:
    return one.reference is not None and one.reference == other.reference


def _undone_by(reversal: Row, standing: list[Row]) -> Row | None:
    """None if the reversal is the payment's own row with a new status, or undoes a payment of an earlier statement."""
    named = [row for row in standing if _share_reference(row, reversal)]
    opposite = [
        row
        for row in standing
        if row.key == reversal.key
        and {row.direction, reversal.direction} == {"debit", "credit"}
        and (row.booked or date.min) <= (reversal.booked or date.max)
    ]
    return next(iter(named + opposite), None)
