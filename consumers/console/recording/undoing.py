"""The decisions that undo a step, or one of its duplicates."""

from itertools import count

from msgspec.structs import replace

from consumers.console.recording.drafts import Decider, plain_draft, read_destination
from consumers.console.recording.reading import Reading
from consumers.console.recording.sent import UNDO_EXTRA
from consumers.deciding import Draft
from ledger.rules.assessment.assess import Assessment
from ledger.rules.state.step import Step


def read_compensation(reading: Reading, decider: Decider, view: Assessment, step: Step) -> list[Draft]:
    """If the effect was undone by hand, the same commit records that, so no worker can undo it again."""
    draft, by_hand = plain_draft(reading, decider, "compensate"), "by_hand" in reading.typed
    reference = reading.name("reference", "Choose the one to undo." if reading.sent.choice == UNDO_EXTRA else None)
    undone_as = reading.name("undone_as")
    if undone_as and not by_hand:
        reading.fail("undone_as", "Tick the box if it was undone by hand, or empty this field.")
    done = draft.data | {"choice": "confirm_done", "reference": undone_as}
    if ordered := view.extras_undone(step).get(reference) if reference else view.compensation_of(step):
        _check_ordered(reading, view, ordered)
        return [replace(draft, data=done | {"step": ordered.name})]
    new_step = _new_step(reading, decider, view, step)
    drafts = [replace(draft, data=draft.data | {"reference": reference, "with": new_step})]
    if not by_hand:
        return drafts
    skips = [
        replace(draft, data=draft.data | {"choice": "skip", "step": each.name})
        for each in _orders_to_withdraw(reading, view, step, reference)
    ]
    return [*skips, *drafts, replace(draft, data=done | {"step": new_step["name"]})]


def free_name(view: Assessment, step: Step) -> str:
    names = (f"undo_{step.name[:200]}" + (f"_{number}" if number > 1 else "") for number in count(1))
    return next(name for name in names if name not in view.known.plan.steps)


def _orders_to_withdraw(reading: Reading, view: Assessment, step: Step, reference: str | None) -> list[Step]:
    """If the effect that was to stand has been undone by hand, another must stand in its place."""
    if not view.extras_undone(step) or list(view.standing_references(step)) != [reference]:
        return []
    unsent = [each for each in view.extras_undone(step).values() if not view.may_have_worked(each)]
    if not unsent:
        error = "The others have been undone too, so nothing stands. Choose “Hold”, and have it put right."
        reading.fail("reference", error)
    return unsent[-1:]


def _check_ordered(reading: Reading, view: Assessment, ordered: Step) -> None:
    """Someone has ordered this already. All that is left to record is that no worker need carry it out."""
    if "by_hand" not in reading.typed:
        error = f"This is ordered already, as the step “{ordered.name}”. There is nothing to record"
        reading.fail("by_hand", f"{error}, unless it was undone by hand.")
    elif view.may_have_worked(ordered) and "undone_as" not in reading.typed:
        error = f"“{ordered.name}” has been sent too, so this may have been undone twice."
        reading.fail("undone_as", f"{error} Give the reference of the undoing that was done by hand.")


def _new_step(reading: Reading, decider: Decider, view: Assessment, step: Step) -> dict[str, object]:
    name = reading.name("with", "Give the new step a name.")
    if name in view.known.plan.steps and "by_hand" in reading.typed:  # No worker will ever see the name.
        name = free_name(view, step)
    elif name in view.known.plan.steps:
        reading.fail("with", "This case has a step of that name already. Choose another.")
    destination = read_destination(reading, decider, reading.name("destination") or step.destination, step)
    texts = reading.field_texts()
    payload = reading.field_values(texts, step.payload)
    reading.ask_about_numbers(texts, payload, step.payload, undoing=True)
    if not payload and "by_hand" not in reading.typed:
        doubt = "Every detail is empty, so a worker would be told nothing about what to send."
        reading.ask("fields", None, doubt, {"empty": "It needs no details"})
    return {"name": name, "destination": destination, "payload": payload}
