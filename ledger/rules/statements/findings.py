"""What a statement shows about one step or row, and what is to be recorded of it."""

from datetime import date, datetime
from typing import Literal, NamedTuple

from msgspec import Struct

from ledger.rules.assessment.statement_proof import Period
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.types import Decision, Direction, FromStatement, Prepared, Raised, Readback
from ledger.rules.events.values import Fields
from ledger.rules.statements.comparing import Comparer
from ledger.rules.statements.matching import Matches
from ledger.rules.statements.rows import Row, Statement
from ledger.rules.statements.standing import usual_direction

Outcome = Literal[
    "found", "duplicate", "different", "absent", "missing", "unexplained", "pending", "reversed", "undecided"
]


class Draft(NamedTuple):
    """An event to record."""

    data: Readback | Decision | Prepared | Raised
    time: datetime


class Finding(Struct, frozen=True, gc=False):
    outcome: Outcome
    note: str = ""
    drafts: tuple[Draft, ...] = ()
    observed: Fields | None = None
    compared: tuple[str, ...] = ()


class Reading(Struct, frozen=True, kw_only=True):
    """The statement as a whole, as each step is judged against it."""

    statement: Statement
    comparer: Comparer
    actor: str
    period: Period | None
    """What the actor says that it covers."""
    days: tuple[date, date] | None
    """When its first and last rows were booked."""
    direction: Direction | None
    """The way that the money of the destination's steps goes, if that is known or most rows agree on it."""
    direction_is_stated: bool

    def source(self, rows: list[Row], covers_from: datetime | None = None) -> FromStatement:
        """What a record says about where it came from."""
        first = rows[0] if rows else Row(number=0)
        return FromStatement(
            file=self.statement.file,
            sha256=self.statement.sha256,
            rows=tuple(row.number for row in rows),
            reference=first.reference,
            booked=first.booked,
            direction=first.direction,
            covers_from=covers_from,
        )


def reading_of(
    statement: Statement, options: StatementOptions, matches: Matches, period: Period | None, actor: str
) -> Reading:
    days = [row.booked for row in statement.rows if row.booked]
    stated = None if options.direction == "both" else options.direction
    return Reading(
        statement=statement,
        comparer=Comparer(statement, options),
        actor=actor,
        period=period,
        days=(min(days), max(days)) if days else None,
        direction=stated if options.direction else usual_direction(matches),
        direction_is_stated=stated is not None,
    )
