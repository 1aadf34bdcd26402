"""What the actor says of a statement, and what the steps that it lists have in common."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from ledger.rules.assessment.statement_proof import Period
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.values import Fields
from ledger.rules.state.step import Step
from ledger.rules.statements.comparing import Comparer, as_number, differs_only_in_units
from ledger.rules.statements.findings import Finding
from ledger.rules.statements.rows import DAY_BEGINS, Row

# A date with no zone is the destination's own day, which may begin this long after it does in UTC.
LATEST_MIDNIGHT = timedelta(hours=12)
_SAMPLE = 1_000


class Claim(Struct, frozen=True, kw_only=True):
    """What the actor says of the statement. The bounds are in the zone in which they were given."""

    start: datetime | None = None
    end: datetime | None = None
    start_has_zone: bool = True
    complete: bool = False
    trusted: bool = False
    """They have checked it, so it counts even if most rows differ, some are missing or its period is unclear."""

    @property
    def period(self) -> Period | None:
        """The time that it covers for certain."""
        if self.start is None or self.end is None:
            return None
        start = self.start if self.start_has_zone else self.start + LATEST_MIDNIGHT
        return Period(start.astimezone(UTC), self.end.astimezone(UTC))


class Tally:
    """Each number counts steps."""

    def __init__(self, claim: Claim, comparer: Comparer) -> None:
        self._claim, self._comparer = claim, comparer
        self.steps = self.tried_within = self.tried_after = self.in_other_units = self.by_reference_only = 0
        self.duplicates = self.reversed_by_direction = self.paid_by_credit = self._with_own_amount = 0
        self.compared, self.differing = Counter[str](), Counter[str]()
        self.payload_fields: set[str] = set()
        self.example: dict[str, str] = {}
        self.first_tried, self.last_tried = NEVER, LONG_AGO
        self.excesses: list[tuple[Row, set[Decimal]]] = []
        """The rows that have another amount than their step, each with what it may hold of other payments."""
        self._amount_fields = Counter[tuple[str, Decimal]]()

    @property
    def amounts_agree(self) -> bool:
        """Whether most rows have their payload's amount. With fees in it, or from the wrong column, they have not."""
        return 2 * self._with_own_amount >= min(self.steps, _SAMPLE)

    def amount_of(self, payload: Fields) -> Decimal | None:
        """What its row would have, going by the field and the unit that most matched rows have."""
        for (name, unit), _ in self._amount_fields.most_common():
            if (number := as_number(payload.get(name))) is not None:
                return abs(number) * unit
        return None

    def add(self, action: str, step: Step, rows: list[Row], finding: Finding) -> None:
        self.steps += 1
        self.payload_fields.update(step.payload)
        self.compared.update(finding.compared)
        self._add_amounts(step.payload, rows)
        if rows[0].key != step.key:
            self.by_reference_only += all(row.key not in step.earlier_keys() and row.key != step.key for row in rows)
        if finding.drafts:
            self._add_news(step, rows, finding)
        if finding.outcome == "different" and finding.observed:
            self.differing.update(finding.observed.keys())
            self.in_other_units += differs_only_in_units(finding.observed, step.payload)
            for name in finding.observed:
                self.example.setdefault(name, f"in {action}, {finding.note}")
        start, end = self._claim.start, self._claim.end
        if start and end and step.evidence and (attempts := step.evidence.attempts):
            self.tried_within += any(start <= each.begun < end for each in attempts)
            self.tried_after += attempts[0].begun + DAY_BEGINS > end
            self.first_tried = min(self.first_tried, attempts[-1].begun)
            self.last_tried = max(self.last_tried, attempts[0].begun)

    def _add_amounts(self, payload: Fields, rows: list[Row]) -> None:
        self.excesses += ((row, excess) for row in rows if (excess := self._comparer.excess_in(row, payload)))
        if self.steps <= _SAMPLE:
            self._with_own_amount += not self._comparer.amounts_in(payload).isdisjoint(rows[0].amounts)
            for name, value in payload.items():
                if number := as_number(value):
                    units = (unit for unit in self._comparer.units_of(name) if abs(number) * unit == rows[0].amount)
                    self._amount_fields.update((name, unit) for unit in units)

    def _add_news(self, step: Step, rows: list[Row], finding: Finding) -> None:
        self.duplicates += finding.outcome == "duplicate"
        self.reversed_by_direction += finding.outcome == "reversed" and len(rows) == 1 and rows[0].status == "booked"
        is_payment = step.effect == "payment" and not step.undoes
        self.paid_by_credit += finding.outcome == "found" and is_payment and rows[0].direction == "credit"
