"""What the readbacks behind a `wrong_effect` observed, beside what was planned."""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from msgspec import Struct

from ledger.rules.events.values import frozen
from ledger.rules.state.step import Step
from ledger.rules.state.step_summary import wrong_sightings


class Difference(Struct, frozen=True, kw_only=True):
    action: str
    step: str
    field: str | None = None
    """Null for a `mismatch` that shows no differing field."""
    observed: Any = None
    planned: Any = None
    same_number: bool = False
    """They are one number, which one of them gives as text."""


def differences_of(action: str, step: Step) -> Iterator[Difference]:
    """Every reading of every field, since `confirm_as_planned` clears them all."""
    sightings = wrong_sightings(step.evidence, step.payload) if step.evidence else []
    if any(not each.differing(step.payload) for each in sightings):
        yield Difference(action=action, step=step.name)
    readings = ((name, each.observed[name]) for each in sightings for name in each.differing(step.payload))
    for name, observed in {(name, frozen(value)): (name, value) for name, value in readings}.values():
        planned = step.payload[name]
        alike = _is_text_of(observed, planned) or _is_text_of(planned, observed)
        yield Difference(
            action=action, step=step.name, field=name, observed=observed, planned=planned, same_number=alike
        )


def _is_text_of(text: Any, number: Any) -> bool:
    if isinstance(text, str) and type(number) in (int, Decimal):
        with suppress(InvalidOperation):
            return bool(Decimal(text) == number)
    return False
