"""What its rows show about a step that the statement lists."""

from datetime import UTC, datetime, time, timedelta

from msgspec.structs import replace

from ledger.rules.assessment.reversals import open_reversals
from ledger.rules.assessment.statement_proof import Period, window
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.claims import digest
from ledger.rules.events.times import LONG_AGO, TICK
from ledger.rules.events.types import Direction, FromStatement, Readback, Result
from ledger.rules.events.values import Fields, same, to_json
from ledger.rules.state.step import Step
from ledger.rules.statements.findings import Draft, Finding, Reading
from ledger.rules.statements.returns import dealt_with
from ledger.rules.statements.rows import DAY_BEGINS, DAY_ENDS, Row
from ledger.rules.statements.standing import Sorted, are_apart, sort_rows

MOST_REFERENCES = 100


class Listed:
    """One step with its rows. A row that the case has been told of before gives no new record."""

    def __init__(self, reading: Reading, case: Case, view: View, step: Step) -> None:
        self.reading, self.view, self.step, self.summary = reading, view, step, view.summary(step)
        self.case = case
        self.told: list[tuple[int, Readback, FromStatement]] = [
            (entry.n, data, data.statement)
            for entry in case.entries
            if type(data := entry.data) is Readback and data.statement and data.step == step.name
        ]

    def judge(self, rows: list[Row]) -> Finding:
        by_kind = sort_rows(rows, self._own_direction())
        if self.step.reversals and (gone := [row for row in by_kind.standing if self._has_come_back(row)]):
            by_kind = by_kind._replace(standing=[row for row in by_kind.standing if row not in gone])
            if not any(by_kind):
                return Finding("reversed", "a person has confirmed that it was taken back since")
        if returns := self._returns(by_kind):
            return self._with_returns(by_kind, returns)
        if by_kind.standing:
            return self._of_standing(by_kind)
        return self._of_pending(by_kind.pending) if by_kind.pending else self._of_failed()

    def _with_returns(self, by_kind: Sorted, returns: list[Row]) -> Finding:
        """Until a person has said which payment came back, the case must know of all of them."""
        untold = [row for row in returns[:MOST_REFERENCES] if not self._was_told("reversed", [row])]
        handled = dealt_with(self.case, self.step, untold)
        new = [row for row in untold if row not in handled]
        unanswered = new + [row for row in returns if row not in untold and self._awaits_an_answer(row)]
        undone = [row for row, back in by_kind.undone if back in unanswered and not self._has_come_back(row)]
        if len(paid := sorted(by_kind.standing + undone, key=lambda row: row.number)) > 1:
            by_kind = by_kind._replace(standing=paid)
        finding = self._of_standing(by_kind) if by_kind.standing else None
        if finding and not unanswered:
            return finding
        first = (unanswered or returns)[0]
        said = f"is a {first.direction}, and so takes it back" if first.status == "booked" else f"is {first.status}"
        note, known = f"row {first.number} {said}", list(self.step.references)
        if finding and finding.outcome == "duplicate":
            note, known = f"{note}; besides that, {finding.note}", known + [row.reference or "" for row in paid]
        elif first in handled:
            note += "; a person has dealt with that already"
        drafts = (self._readback("reversed", row, row.reference if row.reference in known else None) for row in new)
        return Finding("reversed", note, (*(finding.drafts if finding else ()), *drafts))

    def _awaits_an_answer(self, row: Row) -> bool:
        reversals = self.step.reversals
        if not (reversals and open_reversals(self.step, self.summary)):
            return False
        answered_n = max(reversals.confirmed_n, reversals.stands_n)
        since = (source for n, data, source in self.told if data.result == "reversed" and n > answered_n)
        return any(self._is_same_row("reversed", source, [row]) for source in since)

    def _has_come_back(self, row: Row) -> bool:
        reversals = self.step.reversals
        if not (row.reference and reversals):
            return False
        confirmed = (source for n, data, source in self.told if data.result == "reversed" and n < reversals.confirmed_n)
        return row.reference in reversals.gone or any(each.reference == row.reference for each in confirmed)

    def _own_direction(self) -> Direction | None:
        if self.reading.direction_is_stated and not self.step.undoes:
            return self.reading.direction
        return next((source.direction for _, data, source in self.told if data.result == "found"), None)

    def _of_standing(self, by_kind: Sorted) -> Finding:
        rows, usual = by_kind.standing, self.reading.direction
        if usual and rows[0].direction not in (usual, None) and not (self.step.undoes or self._own_direction()):
            why = f"its row is a {rows[0].direction}, unlike most others, so it may be a return"
            return Finding("undecided", f"{why}; --direction says which way this destination's payments go")
        comparisons = [self.reading.comparer.compare(row, self.step.payload) for row in rows]
        if unreadable := next((each.unreadable for each in comparisons if each.unreadable), None):
            return Finding("undecided", f"its row has no number to compare with {unreadable}")
        observed = next((each.observed for each in comparisons if each.observed), None)
        if len(rows) > 1 or self._other_effects(rows):
            return self._duplicate(rows, observed)
        row, compared = rows[0], comparisons[0].compared
        is_new = not self._was_told("found", rows, observed) and (observed or self._adds_something(row))
        # The destination may call the effect one thing in its API and another in its statement.
        reference = row.reference if not self.step.references or row.reference in self.step.references else None
        drafts = (self._found(rows, reference=reference, observed=observed),) if is_new else ()
        if observed:
            return Finding("different", self._differences(observed), drafts, observed, compared)
        return Finding("found", self._misgiving(row, by_kind), drafts, None, compared)

    def _other_effects(self, rows: list[Row]) -> list[FromStatement]:
        """Rows of earlier statements that are none of these, and that no person has struck out since."""
        voided_n = self.step.evidence.voided_n if self.step.evidence else 0
        sources = (source for n, data, source in self.told if data.result == "found" and n > voided_n)
        apart = (each for each in sources if are_apart(each, rows, self.reading.days))
        return list({(each.reference, each.booked): each for each in apart}.values())

    def _duplicate(self, rows: list[Row], observed: Fields | None) -> Finding:
        others = self._other_effects(rows)
        given = [each.reference for each in others] + [row.reference for row in rows]
        unnamed = (
            f"unnamed-{digest(self.view.known.action, self.step.name)[:8]}-{n}" for n in range(1, len(given) + 1)
        )
        references = tuple(each or next(unnamed) for each in given)[:MOST_REFERENCES]
        note = f"it has {len(given):,} rows" + (f", one of them in {others[0].file}" if others else "")
        if api_only := [each for each in self.step.references if each not in references]:
            note += f"; the case also has {api_only[0]}, which may be another name for one of them"
        is_told = any(
            len(data.matches) >= len(references)
            and (set(data.matches) >= set(references) or not are_apart(source, rows, self.reading.days))
            for _, data, source in self.told
        )
        evidence = self.step.evidence
        if is_told and evidence and (struck := next(filter(evidence.is_struck, references), None)):
            note += (
                f"; a person has struck out {struck}, so the case does not count it; if it is a payment of its own, "
                f"`confirm_done --reference {struck}`"
            )
        drafts = () if is_told else (self._found(rows[:MOST_REFERENCES], references=references, observed=observed),)
        return Finding("duplicate", note, drafts, observed)

    def _adds_something(self, row: Row) -> bool:
        summary = self.summary
        if not summary.done or summary.attempts != 1 or (row.reference and not self.step.references):
            return True
        if self.view.terms(self.step).verify or summary.retracted is not LONG_AGO or summary.denied is not LONG_AGO:
            return True
        # If a second effect could fall into another statement, the case must remember this one.
        period, booking = self.reading.period, self._booking_time(row)
        is_at_edge = period and booking and (booking.start < period.start or booking.end > period.end)
        return bool(is_at_edge) or self._is_early(row)

    def _booking_time(self, row: Row) -> Period | None:
        """When the contract expects the row. None if it does not say, or the row has no date to compare."""
        lag = self.view.terms(self.step).statement_lag
        return window(self.view, self.step, lag) if lag is not None and row.booked else None

    def _misgiving(self, row: Row, by_kind: Sorted) -> str:
        if by_kind.pending:
            return f"row {by_kind.pending[0].number} is pending under its key as well, and may become a second effect"
        if self._is_early(row):
            return f"it was booked on {row.booked}, before the attempt began, so something else may have made it"
        if (booking := self._booking_time(row)) and _on(row, DAY_BEGINS) > booking.end:
            return f"it was booked on {row.booked}, later than `statement_lag` allows, so it may be a second effect"
        return ""

    def _is_early(self, row: Row) -> bool:
        return bool(row.booked and self.summary.possible and _on(row, DAY_ENDS) < self.summary.possible_from)

    def _differences(self, observed: Fields) -> str:
        shown = {name: (to_json(value), to_json(self.step.payload[name])) for name, value in observed.items()}
        return "; ".join(
            f"{name} is {seen.decode()}, not {planned.decode()}" for name, (seen, planned) in shown.items()
        )

    def _returns(self, by_kind: Sorted) -> list[Row]:
        if by_kind.standing or by_kind.pending:
            return by_kind.reversed
        return by_kind.reversed + [row for row in by_kind.failed if self._contradicts(row)]

    def _contradicts(self, failed: Row) -> bool:
        """A failed row is no news if it can be that of an attempt which is known to have had no effect."""
        summary = self.summary
        if not (summary.done or summary.in_doubt):
            return False
        return summary.in_doubt or summary.attempts <= summary.possible or failed.reference in self.step.references

    def _of_failed(self) -> Finding:
        if self.summary.done:
            return Finding("undecided", "its only row failed, and may be that of an earlier attempt")
        return Finding("reversed", "its row failed, as the ledger knew")

    def _of_pending(self, rows: list[Row]) -> Finding:
        is_new = not self.summary.done and not self._was_told("pending", rows)
        return Finding("pending", "it is not booked yet", (self._readback("pending", rows[0]),) if is_new else ())

    def _was_told(self, result: Result, rows: list[Row], observed: Fields | None = None) -> bool:
        return any(
            data.result == result
            and (observed is None or same(data.observed, observed))
            and self._is_same_row(result, source, rows)
            for _, data, source in self.told
        )

    def _is_same_row(self, result: Result, source: FromStatement, rows: list[Row]) -> bool:
        """A second reversal must reach a person, so there two references are enough to tell rows apart."""
        if result == "reversed" and source.reference and rows[0].reference:
            return source.reference == rows[0].reference
        if source.booked and all(row.booked and row.booked != source.booked for row in rows):
            return any(row.reference and row.reference == source.reference for row in rows)
        return True

    def _found(self, rows: list[Row], **fields: object) -> Draft:
        """It is dated by the booking, so that an effect from before the attempt counts as one more."""
        now, evidence = self.view.now, self.step.evidence
        booked = max(_on(row, DAY_ENDS) for row in rows) if all(row.booked for row in rows) else now
        after_missing = evidence.missing + TICK if evidence and not self._is_early(rows[0]) else LONG_AGO
        data = Readback(step=self.step.name, result="found", statement=self.reading.source(rows))
        return Draft(replace(data, **fields), min(max(booked, after_missing), now))

    def _readback(self, result: Result, row: Row, reference: str | None = None) -> Draft:
        data = Readback(step=self.step.name, result=result, reference=reference, statement=self.reading.source([row]))
        return Draft(data, self.view.now)


def _on(row: Row, offset: timedelta) -> datetime:
    assert row.booked
    return datetime.combine(row.booked, time(), UTC) + offset
