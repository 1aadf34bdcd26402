"""The causes worth showing: those that hold cases now, in the queue's order, and then the period's most frequent."""

from collections.abc import Sequence

from msgspec import Struct

from projections.metrics.patterns import Pattern
from projections.queries.lists import Blocker

_EACH = 10


class Cause(Struct, frozen=True):
    id: str
    waiting: int
    """The cases that it holds now, whenever they came."""
    pattern: Pattern | None
    """None if it brought nothing into the queue during the period."""


class Causes(Struct, frozen=True):
    shown: list[Cause]
    more_open: int
    more_cleared: int


def causes_to_show(blockers: Sequence[Blocker], patterns: Sequence[Pattern]) -> Causes:
    """`blockers` come most pressing first, and `patterns` most frequent first."""
    waiting = {each.id: each.count for each in blockers}
    by_cause = {each.cause: each for each in patterns}
    pressing = list(waiting)[:_EACH]
    frequent = [cause for cause in by_cause if cause not in pressing][:_EACH]
    shown = [Cause(cause, waiting.get(cause, 0), by_cause.get(cause)) for cause in (*pressing, *frequent)]
    left_out = (waiting.keys() | by_cause.keys()) - {*pressing, *frequent}
    return Causes(shown, len(left_out & waiting.keys()), len(left_out - waiting.keys()))
