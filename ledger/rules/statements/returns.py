"""Which returns in a statement a person has dealt with already, having heard of them in another way."""

from datetime import UTC, datetime, time

from ledger.rules.case import Case
from ledger.rules.events.types import Decision, Readback
from ledger.rules.state.step import Step
from ledger.rules.statements.rows import DAY_ENDS, Row


def dealt_with(case: Case, step: Step, returns: list[Row]) -> list[Row]:
    """Each reversal that was confirmed accounts for one row. Any further return must reach a person."""
    if not (step.reversals and step.reversals.confirmed_n) or step.reversals.revived:
        return []
    return [row for row in returns if _is_of_a_gone_effect(step, row)][: _confirmed_without_a_row(case, step)]


def _is_of_a_gone_effect(step: Step, row: Row) -> bool:
    reversals = step.reversals
    assert step.evidence and reversals
    if row.reference in step.references or (row.key and row.key not in reversals.keys):
        return False
    if row.key in step.spent_keys() or reversals.is_repeat(row.reference or ""):
        return True
    since = [facts.begun for facts in step.evidence.attempts if facts.n > reversals.confirmed_n]
    return bool(since and row.booked and datetime.combine(row.booked, time(), UTC) + DAY_ENDS < min(since))


def _confirmed_without_a_row(case: Case, step: Step) -> int:
    count, reports = 0, list[Readback]()
    for data in (entry.data for entry in case.entries if not entry.refused):
        if type(data) is Readback and (data.step, data.result) == (step.name, "reversed"):
            reports.append(data)
        elif type(data) is Decision and (data.step_name, data.choice) == (step.name, "confirm_absent"):
            count += bool(reports) and not any(each.statement for each in reports)
            reports = []
    return count
