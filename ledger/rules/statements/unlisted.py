"""What it shows that a statement has no row for a step. An absence may lead to a second payment, so it needs proof."""

from decimal import Decimal

from ledger.rules.assessment.statement_proof import Period, why_not_absent, why_not_missing
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Decision, Readback
from ledger.rules.state.step import Step
from ledger.rules.statements.comparing import Comparer
from ledger.rules.statements.findings import Draft, Finding, Reading
from ledger.rules.statements.matching import Matches, Place
from ledger.rules.statements.rows import Row


class Lookalikes:
    """The rows that belong to no step for certain. One of them may be a step's effect, with its key lost or altered."""

    def __init__(self, matches: Matches, comparer: Comparer) -> None:
        self._comparer = comparer
        self._by_amount: dict[Decimal | None, Row] = {}
        self._by_key: dict[str, Row] = {}
        self._by_place = {place: each.row for each in matches.unclear for place in each.places}
        for row in (*matches.unexplained, *(each.row for each in matches.unclear)):
            amounts = [row.amount] if row.amount is not None else [each for each in row.numbers if each is not None]
            for amount in amounts or [None]:
                self._by_amount.setdefault(amount, row)
            for name in filter(None, (row.key, row.reference)):
                self._by_key.setdefault(_letters_and_digits(name), row)

    def names(self, action: str, step: Step) -> bool:
        """Whether a row has its key or reference, and cannot be given to it only because of some other step."""
        return Place(action, step.name) in self._by_place

    def of(self, action: str, step: Step) -> str | None:
        """Says which row may be this step's, and why."""
        if not self._by_amount:
            return None
        if named := self._by_place.get(Place(action, step.name)):
            return f"row {named.number} has its key or reference"
        sent = {step.key: step.payload, **{each.key: each.payload for each in step.versions()}, **step.earlier_keys()}
        if rows := [self._by_key[key] for key in map(_letters_and_digits, sent) if key in self._by_key]:
            return f"row {rows[0].number} has nearly its key"
        amounts = {amount for payload in sent.values() for amount in self._comparer.amounts_in(payload)}
        if rows := [self._by_amount[amount] for amount in amounts if amount in self._by_amount]:
            return f"row {min(row.number for row in rows)} has its amount, and no step explains that row"
        if None in self._by_amount or not amounts:
            row = self._by_amount.get(None) or next(iter(self._by_amount.values()))
            return f"no step explains row {row.number}, and there are no amounts to tell the two apart"
        return None


def judge_unlisted(
    reading: Reading, lookalikes: Lookalikes, case: Case, version: ContractVersion, view: View, step: Step
) -> Finding | None:
    """For a statement that is complete for `reading.period`. None if it has nothing to say about the step."""
    assert reading.period
    if step.effect in ("none", "read"):
        return None
    if view.summary(step).done:
        return _missing(reading, reading.period, lookalikes, view, step)
    if not is_open_question(view, step, reading.period):
        return None
    if not reading.statement.has_keys:
        return Finding("undecided", "a step in doubt has no reference, so only matching by --key can rule it out")
    if why := why_not_absent(view, step, reading.period) or lookalikes.of(case.action, step):
        return Finding("undecided", f"it has no row, but is not ruled out: {why}")
    decision = Decision(
        actor=reading.actor,
        choice="confirm_absent",
        reason=f"not in the complete statement {reading.statement.file}",
        step=step.name,
        statement=reading.source([], reading.period.start),
    )
    if not (ruling := case.judge(decision, version, reading.period.end, by_topic=False)).granted:
        return Finding("undecided", f"it has no row, but is not ruled out: {ruling.why}")
    return Finding("absent", drafts=(Draft(decision, reading.period.end),))


def is_open_question(view: View, step: Step, period: Period | None) -> bool:
    """Whether the step is in doubt from an attempt that the statement could have shown."""
    summary = view.summary(step)
    in_time = period is None or not summary.doubts or summary.possible_from < period.end
    return summary.in_doubt and not summary.done and in_time and not view.in_flight(summary)


def _missing(reading: Reading, period: Period, lookalikes: Lookalikes, view: View, step: Step) -> Finding | None:
    evidence = step.evidence
    if not evidence or not (reading.statement.has_keys or step.references) or why_not_missing(view, step, period):
        return None
    if lookalikes.names(view.known.action, step):
        return None
    lookalike = lookalikes.of(view.known.action, step)
    note = "it was reported as a success" + (f"; {lookalike}" if lookalike else "")
    if evidence.missing >= view.summary(step).last_sign:
        return Finding("missing", note)
    data = Readback(step=step.name, result="missing", statement=reading.source([], period.start))
    return Finding("missing", note, (Draft(data, period.end),))


def _letters_and_digits(name: str) -> str:
    """What is left of a key after a bank has changed its case and punctuation, and a spreadsheet its leading zeros."""
    return "".join(filter(str.isalnum, name.casefold())).lstrip("0") or name
