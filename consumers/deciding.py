"""Builds a decision's event. The command line, the console and HTTP each read their input into a draft."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from consumers.submitting import compose
from ledger.intake import Delivery
from ledger.rules.case import Case
from ledger.rules.choices import CHOICES, Choice
from ledger.rules.events.types import Decision
from ledger.rules.events.values import Fields

_UNKNOWN_CHOICE = Choice(name="", does="")


class Draft(Struct, frozen=True):
    data: Fields
    """The fields of `decision.made`, as far as the person gave them."""
    via: str
    principal: str
    looked: datetime | None = None
    """When the person looked, if not just now. It becomes the event's time."""
    read_payload: Callable[[Fields], Fields] | None = None
    """Reads the values that were typed for an amendment or a compensation, given the step's present payload."""
    only_step_is_default: bool = False
    not_before: datetime | None = None
    spread: timedelta | None = None
    """For a blocker: the period, from `not_before` or from now, over which its cases' retries begin."""
    event_id: str | None = None
    """An ID need be new only within its action, so a blocker's cases can all have the same."""

    @property
    def choice(self) -> Choice:
        """An unknown choice gives a stand-in with no fields. The error comes later, from `event`."""
        return CHOICES.get(self.data["choice"].lower(), _UNKNOWN_CHOICE)

    def fitted_to(self, case: Case, seen: int | None, blocked_step: str | None = None) -> Self:
        """Fills in what depends on the case. `blocked_step` is the step that a blocker names in it."""
        choice, steps = self.choice, case.known.plan.steps
        data: Fields = {**self.data, "seen": seen}
        if self.only_step_is_default and choice.one_step and len(steps) == 1 and "main" not in steps:
            data["step"] = data.get("step") or next(iter(steps))
        if "step" in choice.fields:  # Else `retry` and `accept` would also cover steps that other blockers halt.
            data["step"] = data.get("step") or blocked_step
        step = steps.get(data.get("step") or "main")
        old = step.payload if step else {}
        if self.read_payload and "fields" in choice.fields:
            data["fields"] = self.read_payload(old)
        if self.read_payload and "with" in choice.fields:
            destination = data["with"].get("destination") or (step.destination if step else None)
            data["with"] = data["with"] | {"destination": destination, "payload": self.read_payload(old)}
        return replace(self, data=data)

    def in_place(self, place: int, count: int, now: datetime) -> Self:
        """For one of a blocker's `count` cases. The first has place 0."""
        if self.spread is None:
            return self
        return replace(self, not_before=max(self.not_before or now, now) + self.spread / count * place)

    def event(self, action: str) -> Delivery:
        """Raises `UnreadableError` if the draft is not a valid decision."""
        data = self.data | {"controls": {"not_before": self.not_before}} if self.not_before else self.data
        return compose(
            action,
            Decision.TYPE,
            data,
            via=self.via,
            principal=self.principal,
            time=self.looked,
            event_id=self.event_id,
        )


def names_in(text: str) -> list[str]:
    """The names in a list that was typed with commas between them."""
    return [name.strip() for name in text.split(",") if name.strip()]


def is_still_to_come(looked: datetime | None, now: datetime, *, other_clock: bool = False) -> bool:
    """Whether `looked` is in the future. Callers refuse such a time, because it would be recorded as now.

    A look that was really taken before an attempt settled could then rule the attempt out.
    """
    return looked is not None and looked > now + timedelta(minutes=1 if other_clock else 0)
