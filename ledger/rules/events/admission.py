"""What an arriving event must satisfy, beyond the types of its fields.

These checks never run on a stored record. So a new or tighter check belongs here: in `types.py` it could make old
records unreadable.
"""

from collections.abc import Iterator

from ledger.rules.choices import CHOICES
from ledger.rules.events.types import Callback, Decision, Event, Prepared, Readback, StepSpec


def problems(event: Event) -> Iterator[str]:
    """Each reason why the event may not be recorded."""
    if event.source == "$ledger":
        yield "the `source` $ledger is the ledger's own"
    data = event.data
    if type(data) is Callback:
        if not (data.key or data.reference):
            yield "a callback needs a `key` or a `reference`, or both (at `data`)"
    elif event.subject.startswith("$"):
        yield "a `subject` that starts with $ is the ledger's own"
    if type(data) is Prepared:
        yield from _of_plan(data)
    elif type(data) is StepSpec:
        yield from _of_step(data, "data")
    elif type(data) is Decision:
        yield from _of_decision(data)
    elif type(data) is Readback and data.result == "absent" and data.references:
        yield "an `absent` readback cannot list matches in `references` (at `data`)"


def _of_step(step: StepSpec, place: str) -> Iterator[str]:
    if step.after and step.name in step.after:
        yield f"the step {step.name!r} cannot come after itself (at `{place}`)"
    if controls := step.controls:
        if controls.key_format and step.key:
            yield f"the step {step.name!r} has a `key` of its own, so it takes no `key_format` (at `{place}`)"
        names = controls.same if isinstance(controls.same, tuple) and step.payload else ()
        for name in (name for name in names if name not in step.payload):
            yield f"`same` names {name[:100]!r}, which the payload lacks; if it is optional, send null (at `{place}`)"


def _of_plan(plan: Prepared) -> Iterator[str]:
    if plan.statement:
        if plan.plan or plan.open:
            yield "an action that stands for a statement's row has `steps: []`, and is not open (at `data`)"
    elif plan.steps == () and not plan.open:
        yield "a plan that is not open needs at least one step (at `data`)"
    earlier: set[str] = set()
    for place, step in enumerate(plan.steps or ()):
        yield from _of_step(step, f"data.steps[{place}]")
        if step.name in earlier:
            yield f"two steps are named {step.name!r} (at `data`)"
        for name in step.after or ():
            if name not in earlier:
                yield f"the step {step.name!r} comes after {name!r}, which is no earlier step (at `data`)"
        earlier.add(step.name)


def _of_decision(decision: Decision) -> Iterator[str]:
    if decision.with_:
        yield from _of_step(decision.with_, "data.with")
    if not decision.reason.strip():
        yield "a decision needs a `reason` that is not blank (at `data`)"
    if decision.controls and decision.controls.not_before and "controls" not in CHOICES[decision.choice].fields:
        yield f"`not_before` goes with `retry`, not with `{decision.choice}` (at `data.controls`)"
    if decision.statement and not (decision.choice == "confirm_absent" and decision.statement.covers_from):
        yield "`statement` goes with `confirm_absent` only, and needs `covers_from` (at `data.statement`)"
    needed = CHOICES[decision.choice].requires
    if needed and not getattr(decision, "with_" if needed == "with" else needed):
        yield f"`{decision.choice}` needs `{needed}` (at `data`)"
