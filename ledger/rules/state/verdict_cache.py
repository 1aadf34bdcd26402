"""The steps' verdicts as last worked out, so that a record costs the same however many steps there are."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from ledger.rules.state.plan import Position, Step

if TYPE_CHECKING:
    from ledger.rules.assessment.view import Verdict

# Row, position and name put the verdict that the action takes first.
Ranked = tuple[int, Position, str, "Verdict"]


class VerdictCache(Struct):
    """The fold says what is stale, and `Assessment` works it out again. Emptying it changes no answer."""

    stale: dict[str, Step]
    contract: object = None
    assessments: int = 0
    unconfirmed: dict[str, Step] = {}
    own: dict[str, Ranked] = {}
    """Rows 1 to 9."""
    due: dict[str, Ranked] = {}
    """Rows 16 to 21, of the steps whose turn has come."""
    waiters: dict[str, dict[str, Step]] = {}
    """For a step, those whose turn depends on it."""
    windows: dict[str, tuple[datetime, datetime]] = {}
    """For a verdict that depends on the clock: from when, and until when, it holds."""
    hold: Verdict | None = None
    """Rows 10 to 15."""
    hold_is_stale: bool = True

    def invalidate_waiters(self, name: str) -> None:
        self.stale |= self.waiters.pop(name, ())

    def invalidate_action_wide(self) -> None:
        """Something has changed that rows 10 to 21 read."""
        self.hold_is_stale = True
        self.stale |= {name: self.unconfirmed[name] for name in self.due}
