"""Checks on the statement as a whole. They catch the slips that would otherwise mark hundreds of cases at once."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta

from ledger.rules.assessment.statement_proof import Period
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import LONG_AGO, NEVER, TICK, stamp
from ledger.rules.statements.matching import Matches
from ledger.rules.statements.rows import DAY_BEGINS, OWN_ZONE, Row, Statement, StatementError
from ledger.rules.statements.tally import Claim, Tally

_FEW, _HANDFUL = 2, 10
_MISSING_ONE_IN = 50
_QUIET_DAYS = timedelta(days=5)


def require_plausible(statement: Statement, options: StatementOptions, claim: Claim, tally: Tally) -> None:
    """Raises `StatementError` if what it shows looks like a mistake in the options, and not in the payments."""
    _require_plausible_fields(statement, options, claim, tally)
    if claim.trusted:
        return
    if _are_many(tally.duplicates, tally.steps):
        raise StatementError(
            f"{tally.duplicates:,} of {tally.steps:,} steps have several rows. Fees under a payment's key, or two "
            "exports pasted together, look like that. If they really were paid twice, give --trust-file"
        )
    if _are_many(tally.reversed_by_direction, tally.steps):
        raise StatementError(
            f"{tally.reversed_by_direction:,} of {tally.steps:,} steps have a row that goes the other way than "
            "--direction says. If they really came back, give --trust-file"
        )


def _are_many(count: int, total: int) -> bool:
    return (count > _FEW and 2 * count >= total) or count > max(_HANDFUL, total / 10)


def _require_plausible_fields(statement: Statement, options: StatementOptions, claim: Claim, tally: Tally) -> None:
    for name in dict.fromkeys([*statement.compared, *tally.differing]):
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
    yield from (flaw for flaw in statement.flaws if not (claim.trusted and flaw == statement.period_flaw))
    if claim.end > now:
        yield f"its period ends at {stamp(claim.end)}, which is still to come"
    first, last = claim.start.date(), (claim.end - TICK).date()
    if outside := [row for row in statement.rows if row.booked and not first <= row.booked <= last]:
        yield f"{_first_of(outside)}: {outside[0].booked} is outside the period, whose days are {first} to {last}"
    yield from filter(None, [_shorter_than_claimed(statement, claim)])
    if not tally.tried_within:
        yield "no row matches a step that was tried in the period; check the file, the period and the key's column"
    elif statement.has_keys and 2 * tally.by_reference_only > tally.steps:
        yield "most rows match by their reference and not by their key; check the key's column"
    if tally.tried_after:
        yield "it has rows for steps that were first tried after the period; check the period"
    if restored > claim.end:
        yield "the store was restored after the period, and may have forgotten a later attempt; use a newer statement"


def _shorter_than_claimed(statement: Statement, claim: Claim) -> str | None:
    """A time with no zone, on either side, is the destination's own. So it is compared as it is written."""
    assert claim.start and claim.end
    if made := statement.made:
        have_zones = not _is_own(made) and (claim.start_has_zone or claim.end.utcoffset())
        if (made if have_zones else made.replace(tzinfo=claim.end.tzinfo)) < claim.end:
            return f"the file was made at {_shown(made)}, so it covers nothing later; end the period there"
    if statement.period is None:
        return None
    start, end = statement.period
    slack = timedelta(0) if claim.start_has_zone else -DAY_BEGINS
    begins = start.replace(tzinfo=claim.start.tzinfo) if _is_own(start) else max(start, LONG_AGO + slack) - slack
    ends = end.replace(tzinfo=claim.end.tzinfo) if _is_own(end) else min(end, NEVER - slack) + slack
    if begins <= claim.start and ends >= claim.end - timedelta(seconds=1):
        return None
    limits = [f"from {_shown(start)}"] * (start > LONG_AGO) + [f"until {_shown(end)}"] * (end < NEVER)
    return f"the file says that it covers only the time {' '.join(limits)}"


def _is_own(time: datetime) -> bool:
    return time.tzname() == OWN_ZONE.tzname(None)


def _shown(time: datetime) -> str:
    return time.replace(tzinfo=None).isoformat() if _is_own(time) else stamp(time)


def too_many_missing(claim: Claim, tally: Tally, missing: int) -> str | None:
    """A file that was cut between two rows, or is another account's, shows only in what it lacks."""
    expected = missing + tally.tried_within
    if claim.trusted or missing < _FEW or missing * _MISSING_ONE_IN <= expected:
        return None
    return (
        f"it lacks {missing:,} of the period's {expected:,} known effects, so it may be cut short or be for only one "
        "of several accounts; if they really are missing, give --trust-file"
    )


def looks_cut(statement: Statement, claim: Claim, tally: Tally, missing: list[Period]) -> str | None:
    """`missing` has, for each success that it lacks, the time within which that was to be booked."""
    days = [row.booked for row in statement.rows if row.booked]
    if claim.trusted or not missing:
        return None
    if len(set(days)) > _FEW and days[0] > days[-1]:  # The newest row is first, so a cut takes the oldest.
        edge, beyond = "before", [it for it in missing if it.start < tally.first_tried and it.start.date() <= min(days)]
    else:
        last = max(days, default=date.min)
        edge, beyond = "after", [it for it in missing if it.start > tally.last_tried and it.end.date() >= last]
    if not beyond:
        return None
    return (
        f"it lacks every known effect from {edge} the payments that it lists ({len(beyond):,} of them), so it may be "
        "cut short; export the whole period again, or if they really are missing, give --trust-file"
    )


def warnings(options: StatementOptions, matches: Matches, tally: Tally) -> Iterator[str]:
    if matches.repeats:
        what = f"{_first_of(matches.repeats)}: an earlier row has the same key, reference, amount and date"
        yield f"{what}, so the two count as one payment"
    if tally.paid_by_credit and options.direction is None:
        yield (
            f"rows with a credit, or an amount with no sign, confirm {tally.paid_by_credit:,} of the payments. If this "
            "file shows payments as debits, those rows are returns: give --direction debit"
        )


def ends_early(days: tuple[date, date] | None, period: Period) -> str | None:
    if days is None or period.end.date() - days[1] <= _QUIET_DAYS:
        return None
    return f"its last row is from {days[1]}; make sure that the file really reaches the period's end"


def _first_of(rows: list[Row]) -> str:
    return f"row {rows[0].number}" + (f" and {len(rows) - 1:,} more" if len(rows) > 1 else "")


def too_many_unexplained(options: StatementOptions, unexplained: int, rows: int) -> str | None:
    if options.unexplained or unexplained <= max(_HANDFUL, rows / 2):
        return None
    return (
        f"no step explains {unexplained:,} of the {rows:,} rows, so no cases were opened for them. Check the "
        "destination and the key's column. Then give --unexplained open, or list if others use the account"
    )
