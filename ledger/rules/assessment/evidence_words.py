"""Says what a step's evidence showed, where that is a reversal, a statement's gap or another effect than planned."""

from typing import Any

from ledger.rules.assessment.reversals import must_say_which, open_reversals
from ledger.rules.assessment.view import View
from ledger.rules.events.types import Readback
from ledger.rules.events.values import to_json
from ledger.rules.state.remains import remains_of
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import wrong_sightings

_MOST_NAMED = 3
SETTLE_THE_NAMES = (
    "look at the destination, then `strike_reference` the other name, or `confirm_done --reference` it if it is a "
    "separate effect"
)


def reversal(view: View, step: Step) -> str:
    """What follows the step's name in the sentence about `effect_reversed`."""
    if not (reported := open_reversals(step, view.summary(step))):
        return "was reversed, and what has been reported of it since may be that same effect"
    named, remains = _some(sorted(filter(None, reported))), remains_of(step, view.contract)
    what = "was reversed or failed later" + (f" ({named})" if named else "")
    if remains.others and (named or (step.reversals and step.reversals.confirmed_n)):
        which = "an effect" if remains.unplaced else "another effect"
        what += f", but has {which} that may stand ({_some(remains.others)}), which `confirm_absent` would void too"
    elif len(remains.others) > 1:
        what += f", and has several effects ({_some(remains.others)}), all of which `confirm_absent` would void"
    elif remains.named and remains.undone:
        what += f", and {_some(remains.undone)} has been undone or may have been, so nothing is known to stand"
    for each in filter(view.may_have_worked, step.compensations):
        is_its_work = not remains.named and (remains.unplaced or each.undoes_reference in reported)
        if is_its_work or not each.undoes_reference:
            return f"{what}, and if that was only the work of its compensation {each.name!r}, it counts as done"
    return what


def which_stands(view: View, step: Step) -> str | None:
    """The whole sentence about `effect_reversed`, where a bare `confirm_done` would be refused."""
    if not (step.reversals and must_say_which(view, step)):
        return None
    name, remains, vouched = f"the step {step.name!r}", remains_of(step, view.contract), step.reversals.vouched
    if vouched:
        unseen = _some([each for each in remains.others if each not in vouched])
        what = f"{name} has {_some(list(vouched))} standing, and it is still open which of {unseen} came back"
        return f"{what}; `confirm_done --reference` each that stands, or {vouched[0]} again if no other does"
    then = "`confirm_absent` if nothing stands, or else `confirm_done --reference` for each effect that does"
    return f"{name} {reversal(view, step)}; check the destination, then {then}"


def beside_a_duplicate(view: View, step: Step) -> str:
    """What follows the sentence about `duplicate_effect`."""
    said = ""
    if step.reversals and step.reversals.unplaced:
        said += "; a reversal was reported earlier, so one of them may be the one that came back: look before you undo"
    if waiting := next(filter(view.is_left, view.extras_undone(step).values()), None):
        said += f"; {waiting.name!r} is not due until the rest are decided"
    return said


def may_be_other_names(names: list[str]) -> str:
    what = "another name for a row" if len(names) == 1 else "other names for rows"
    return f"{_some(names)} may be {what} of the statement"


def duplicate_or_other_name(view: View, step: Step) -> str | None:
    """The whole sentence about `duplicate_effect`, where the step may have fewer effects than references."""
    if not (names := view.other_names(step)):
        return None
    references = ", ".join(list(view.standing_references(step))[:10])
    what = f"the step {step.name!r} has several references ({references}), but {may_be_other_names(names)}"
    return f"{what}; {SETTLE_THE_NAMES}; then compensate any extra effect, or accept{beside_a_duplicate(view, step)}"


def under_earlier_key(step: Step) -> str | None:
    """Says so if a callback's key, and nothing that it observed, made the effect a wrong one."""
    sightings = wrong_sightings(step.evidence, step.payload) if step.evidence else []
    key = next((each.earlier_key for each in sightings if each.mismatch and each.earlier_key), None)
    return key and f"a callback reported an effect under its earlier key {key[:255]!r}"


def _some(references: list[str]) -> str:
    more = len(references) - _MOST_NAMED
    return ", ".join(references[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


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
