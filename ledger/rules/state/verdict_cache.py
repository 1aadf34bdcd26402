"""The steps' verdicts as last worked out, so that a record costs the same however many steps there are."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.state.step import Position, Step
from ledger.rules.verdict import Verdict


class Ranked(Struct, order=True, gc=False):
    """A step's verdict. The least of them is the one that the action takes."""

    rank: int
    position: Position
    step: str
    verdict: Verdict


class VerdictCache(Struct):
    """Folding a record marks what is stale, and `Assessment` works that out again. Emptying it changes no answer."""

    stale: dict[str, Step]
    contract: object = None
    assessments: int = 0
    unconfirmed: dict[str, Step] = {}
    # The verdicts of three stages. Only a step whose turn has come has one of readiness.
    evidence: dict[str, Ranked] = {}
    readiness: dict[str, Ranked] = {}
    action: Verdict | None = None
    action_is_stale: bool = True
    waiters: dict[str, dict[str, Step]] = {}
    """For a step, those whose turn depends on it."""
    windows: dict[str, tuple[datetime, datetime]] = {}
    """For a verdict that depends on the clock: from when, and until when, it is valid."""

    def invalidate_waiters(self, name: str) -> None:
        self.stale |= self.waiters.pop(name, ())

    def invalidate_action_and_readiness(self) -> None:
        self.action_is_stale = True
        self.stale |= {name: self.unconfirmed[name] for name in self.readiness}
