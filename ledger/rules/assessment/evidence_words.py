"""Says what a step's evidence showed, where that is a reversal, a statement's gap or another effect than planned."""

from typing import Any

from ledger.rules.assessment.reversals import open_reversals, reversed_extras
from ledger.rules.assessment.view import View
from ledger.rules.events.types import Readback
from ledger.rules.events.values import to_json
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import wrong_sightings

_MOST_NAMED = 3


def reversal(view: View, step: Step) -> str:
    """What follows the step's name in the sentence about `effect_reversed`."""
    if not (reported := open_reversals(step, view.summary(step))):
        return "was reversed, and what has been reported of it since may be that same effect"
    named = ", ".join(sorted(filter(None, reported))[:_MOST_NAMED])
    what = "was reversed or failed later" + (f" ({named})" if named else "")
    if extras := reversed_extras(view, step):
        others = [name for name in view.references(step) if name not in extras]
        what += f", but has another effect that may stand ({', '.join(others[:_MOST_NAMED])})"
    if undoing := next(filter(view.may_have_worked, step.compensations), None):
        what += f", and if that was only the work of its compensation {undoing.name!r}, it counts as done"
    return what


def lacking_statement(view: View, step: Step) -> str | None:
    """Says which statement lacks the step, if that is what puts it in question."""
    evidence = step.evidence
    if not (evidence and evidence.missing_from and evidence.missing >= view.summary(step).last_sign):
        return None
    readback = evidence.missing_from.data
    assert isinstance(readback, Readback)
    if (statement := readback.statement) is None:
        return "a complete statement lacks it"
    lookalike = f", unless it is row {statement.rows[0]}, which no step explains" if statement.rows else ""
    return f"the statement {statement.file[:255]!r} lacks it{lookalike}"


def observed_differences(step: Step) -> str:
    """Each value is given as JSON, so that "1200" and 1200 can be told apart. The latest reading of a field counts."""
    sightings = wrong_sightings(step.evidence, step.payload) if step.evidence else []
    in_order = sorted(sightings, key=lambda each: each.last)
    observed = {name: each.observed[name] for each in in_order for name in each.differing(step.payload)}
    said = [_difference(name, observed[name], step.payload[name]) for name in list(observed)[:_MOST_NAMED]]
    return "; ".join(said + [f"and {len(observed) - len(said):,} more"] * (len(observed) > len(said)))


def _difference(name: str, observed: Any, planned: Any) -> str:
    def shown(value: Any) -> str:
        kind = "the text " if isinstance(value, str) and isinstance(observed, str) != isinstance(planned, str) else ""
        return kind + to_json(value).decode()[:60]

    return f"{name[:60]} was observed as {shown(observed)} and planned as {shown(planned)}"


def undone_twice(view: View, compensation: Step, undone: Step) -> str:
    if view.reversed_beside(compensation):
        return f"the step {undone.name!r} was reversed, and {compensation.name!r} has undone it as well"
    if view.undid_the_last(compensation):
        return f"every effect of the step {undone.name!r} has been undone, although one was to stand"
    return f"the step {undone.name!r} was undone twice"
