"""Caches each step's verdict, so that a new record means assessing only the steps that it affects."""

from datetime import datetime

from msgspec import Struct

from ledger.rules.state.step import Position, Step
from ledger.rules.verdict import Verdict


class Ranked(Struct, order=True, gc=False):
    """A step's verdict, in a form that sorts. The action takes the one that sorts first."""

    rank: int
    position: Position
    step: str
    verdict: Verdict


class VerdictCache(Struct, gc=False):
    """Adding a record marks steps as `stale`, and `Assessment` works them out again. Emptying it is always safe."""

    stale: dict[str, Step]
    contract: object = None  # None until the first assessment, which takes every step as stale.
    assessments: int = 0  # Counts its uses, so that an assessment can tell whether another has used it since.
    unconfirmed: dict[str, Step] = {}
    # The verdicts of the stages of these names. A step has a readiness verdict only once its turn has come.
    evidence: dict[str, Ranked] = {}
    readiness: dict[str, Ranked] = {}
    action: Verdict | None = None
    action_is_stale: bool = True
    waiters: dict[str, dict[str, Step]] = {}  # For a step, those whose turn depends on it.
    windows: dict[str, tuple[datetime, datetime]] = {}
    """For a verdict that depends on the clock: from when, and until when, it is valid."""

    def invalidate_waiters(self, name: str) -> None:
        self.stale |= self.waiters.pop(name, ())

    def invalidate_action_and_readiness(self) -> None:
        self.action_is_stale = True
        for name in self.readiness:
            self.stale[name] = self.unconfirmed[name]
