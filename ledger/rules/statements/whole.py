"""Checks on the statement as a whole. They catch the slips that would otherwise mark hundreds of cases at once."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from ledger.rules.assessment.statement_proof import Period
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import TICK, stamp
from ledger.rules.state.step import Step
from ledger.rules.statements.comparing import differs_only_in_units
from ledger.rules.statements.findings import Finding
from ledger.rules.statements.listed import DAY_BEGINS
from ledger.rules.statements.rows import Row, Statement, StatementError

# A date with no zone is the destination's own day, which may begin this long after it does in UTC.
LATEST_MIDNIGHT = timedelta(hours=12)
_FEW, _HANDFUL = 2, 10


class Claim(Struct, frozen=True, kw_only=True):
    """What the actor says of the statement. The bounds are in the zone in which they were given."""

    start: datetime | None = None
    end: datetime | None = None
    start_has_zone: bool = True
    complete: bool = False
    trusted: bool = False
    """They have checked it, so it counts even if most rows differ or many are missing."""

    @property
    def period(self) -> Period | None:
        """The time that it covers for certain."""
        if self.start is None or self.end is None:
            return None
        start = self.start if self.start_has_zone else self.start + LATEST_MIDNIGHT
        return Period(start.astimezone(UTC), self.end.astimezone(UTC))


class Tally:
    """What the steps that the statement lists have in common."""

    def __init__(self, claim: Claim) -> None:
        self._claim = claim
        self.steps = self.tried_within = self.tried_after = self.in_other_units = 0
        self.compared, self.differing = Counter[str](), Counter[str]()
        self.payload_fields: set[str] = set()
        self.example: dict[str, str] = {}

    def add(self, action: str, step: Step, finding: Finding) -> None:
        self.steps += 1
        self.payload_fields.update(step.payload)
        self.compared.update(finding.compared)
        if finding.outcome == "different" and finding.observed:
            self.differing.update(finding.observed.keys())
            self.in_other_units += differs_only_in_units(finding.observed, step.payload)
            for name in finding.observed:
                self.example.setdefault(name, f"in {action}, {finding.note}")
        start, end = self._claim.start, self._claim.end
        if start and end and step.evidence and (attempts := step.evidence.attempts):
            self.tried_within += any(start <= each.begun < end for each in attempts)
            self.tried_after += attempts[0].begun + DAY_BEGINS > end


def require_plausible(statement: Statement, options: StatementOptions, claim: Claim, tally: Tally) -> None:
    """Raises `StatementError` if the differences look like a mistake in the options, and not in the payments."""
    for name in statement.compared:
        if tally.steps and name not in tally.payload_fields:
            fields = ", ".join(sorted(tally.payload_fields)[:20]) or "none"
            raise StatementError(
                f"--compare names the field {name!r}, which no matched payload has; they have: {fields}"
            )
        differing, compared = tally.differing[name], tally.compared[name]
        if 2 * differing <= compared:
            continue
        what = f"{name} differs in {differing:,} of {compared:,} rows ({tally.example[name]})"
        if 2 * tally.in_other_units > compared and options.minor_units is None:
            raise StatementError(
                f"{what}. One side seems to be in minor units, such as cents: give --minor-units payload or "
                "--minor-units statement. If the amounts really differ so, give --minor-units neither"
            )
        if differing > _FEW and not claim.trusted:
            raise StatementError(f"{what}. Check the column and the units. If they really differ, give --trust-file")


def doubts(statement: Statement, claim: Claim, tally: Tally, restored: datetime, now: datetime) -> Iterator[str]:
    """Each reason why a statement that is said to be complete rules nothing out.

    `restored` is until when the store may have forgotten attempts.
    """
    assert claim.start and claim.end
    yield from statement.flaws
    if claim.end > now:
        yield f"its period ends at {stamp(claim.end)}, which is still to come"
    first, last = claim.start.date(), (claim.end - TICK).date()
    if outside := [row for row in statement.rows if row.booked and not first <= row.booked <= last]:
        yield f"{_first_of(outside)}: {outside[0].booked} is outside the period, whose days are {first} to {last}"
    if own := statement.period:
        slack = timedelta(0) if claim.start_has_zone else -DAY_BEGINS
        if own[0] > claim.start + slack or own[1] < claim.end - slack - timedelta(seconds=1):
            yield f"the file says that it covers only {stamp(own[0])} to {stamp(own[1])}"
    if not tally.tried_within:
        yield "no row matches a step that was tried in the period; check the file, the period and the key's column"
    if tally.tried_after:
        yield "it has rows for steps that were first tried after the period; check the period"
    if restored > claim.end:
        yield "the store was restored after the period, and may have forgotten a later attempt; use a newer statement"


def too_many_missing(claim: Claim, tally: Tally, missing: int) -> str | None:
    """A file that was cut between two rows, or is another account's, shows only in what it lacks."""
    expected = missing + tally.tried_within
    if claim.trusted or not ((missing > _FEW and 2 * missing >= expected) or missing > max(_HANDFUL, expected / 10)):
        return None
    return (
        f"it lacks {missing:,} of the period's {expected:,} known effects, so it may be cut short or be for only one "
        "of several accounts; if they really are missing, give --trust-file"
    )


def repeats(rows: list[Row]) -> str | None:
    what = f"{_first_of(rows)}: an earlier row has the same key, reference, amount and date" if rows else None
    return what and f"{what}, so the two count as one payment"


def _first_of(rows: list[Row]) -> str:
    return f"row {rows[0].number}" + (f" and {len(rows) - 1:,} more" if len(rows) > 1 else "")


def too_many_unexplained(options: StatementOptions, unexplained: int, rows: int) -> str | None:
    if options.unexplained or unexplained <= max(_HANDFUL, rows / 2):
        return None
    return (
        f"no step explains {unexplained:,} of the {rows:,} rows, so no cases were opened for them. Check the "
        "destination and the key's column. Then give --unexplained open, or list if others use the account"
    )
