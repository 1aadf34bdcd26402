"""What it shows that a statement has no row for a step. An absence may lead to a second payment, so it needs proof."""

from datetime import timedelta

from ledger.rules.assessment.statement_proof import Period, why_not_absent, why_not_missing
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Decision, Raised, Readback
from ledger.rules.state.step import Step
from ledger.rules.statements.findings import Draft, Finding, Reading
from ledger.rules.statements.lookalikes import Lookalikes
from ledger.rules.statements.matching import Place
from ledger.rules.statements.waiting import Waiting

ABSENCE_IN_QUESTION = "absence_in_question"  # The code of the exception.


def judge_unlisted(
    reading: Reading,
    lookalikes: Lookalikes,
    waiting: Waiting,
    case: Case,
    version: ContractVersion,
    view: View,
    step: Step,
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
    lookalike = lookalikes.of(Place(case.action, step.name), step)
    why = why_not_absent(view, step, reading.period) or (lookalike and lookalike.why)
    if why := why or waiting.why_not_absent(step, view.summary(step).possible_from):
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


def judge_ruled_out(reading: Reading, lookalikes: Lookalikes, case: Case, view: View, step: Step) -> Finding | None:
    """Holds a step that an earlier statement ruled out, if this one has a row that would have prevented that."""
    cleared = step.evidence.cleared_by if step.evidence else None
    if not (cleared and isinstance(cleared.data, Decision) and (earlier := cleared.data.statement)):
        return None
    if not view.is_left(step) or view.summary(step).in_doubt or earlier.covers_from is None:
        return None
    days = (earlier.covers_from - timedelta(days=1)).date(), cleared.own_time.date()
    lookalike = lookalikes.by_key(step) or lookalikes.by_amount(step, days)
    if lookalike is None or lookalike.stray.file:
        return None
    note = f"{earlier.file} ruled it out, but in {reading.statement.file} {lookalike.why}"
    since = (entry.data for entry in case.entries if entry.n > cleared.n)
    if any(type(data) is Raised and (data.code, data.step) == (ABSENCE_IN_QUESTION, step.name) for data in since):
        return Finding("undecided", note)
    raised = Raised(
        code=ABSENCE_IN_QUESTION,
        category="business",
        step=step.name,
        message=f"{note}; if that row is this step's, confirm that it happened before you resolve this",
        evidence=reading.source([lookalike.stray.row]),
    )
    return Finding("undecided", note, (Draft(raised, view.now),))


def _missing(reading: Reading, period: Period, lookalikes: Lookalikes, view: View, step: Step) -> Finding | None:
    evidence, place = step.evidence, Place(view.known.action, step.name)
    if not evidence or not (reading.statement.has_keys or step.references) or why_not_missing(view, step, period):
        return None
    if lookalikes.names(place):
        return None
    lookalike = lookalikes.of(place, step)
    note = "it was reported as a success" + (f"; {lookalike.why}" if lookalike else "")
    if evidence.missing >= view.summary(step).last_sign:
        return Finding("missing", note)
    stray = lookalike.stray if lookalike else None
    source = reading.source([stray.row] if stray and not (stray.file or stray.is_excess) else [], period.start)
    data = Readback(step=step.name, result="missing", statement=source)
    return Finding("missing", note, (Draft(data, period.end),))
