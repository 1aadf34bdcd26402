"""A record as the rules see it."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Generic, TypeVar

from msgspec import Struct

from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Data
from ledger.rules.events.values import natural

RECORDED = "recorded"
GRANTED = "granted"
DUPLICATE = "duplicate"
DEAD_LETTER = "dead_letter"
DROPPED = "dropped"
# Every other ruling is the name of a refusal.
NOT_REFUSALS = frozenset({RECORDED, GRANTED, DUPLICATE, DEAD_LETTER, DROPPED})

D = TypeVar("D", bound=Data, covariant=True)


class Covers(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a grant depended on, kept with it so that no later contract or rule judges it again."""

    lease: timedelta | None = None
    code: str | None = None
    steps: tuple[str, ...] = ()
    """For `accept`, the steps that it is limited to. For `retry`, those on which the deadline stays."""
    restarted: tuple[str, ...] = ()
    given_up: tuple[str, ...] = ()
    model_calls: int = 0
    lifts_deadline: bool = False
    sources: str | None = None
    """In format 1 only: a digest of the approved versions. It outlives an erasure, so later formats leave it out."""


NOTHING = Covers()


class Ruling(Struct, frozen=True):
    """The answer to a request. A refusal's `why` says what would make it possible."""

    name: str
    why: str = ""
    covers: Covers = NOTHING

    @property
    def granted(self) -> bool:
        return self.name == GRANTED


class Entry(Struct, Generic[D], kw_only=True, eq=False):
    format: int
    """A rule that is newer than the record's format must leave it alone."""
    n: int
    source: str
    id: str
    data: D
    time: datetime
    """When it counts: a fact's own time, or the time at which a request was judged."""
    own_time: datetime
    timed: bool
    """Whether the event stated a time itself."""
    contract_version: ContractVersion
    ruling: str = RECORDED
    covers: Covers = NOTHING
    grants: int = 0
    """How many requests the case had granted when this arrived."""
    sources: str | None = None
    """For an approval: a digest of the sources' versions when it arrived. It is worked out, and never stored."""

    @property
    def refused(self) -> bool:
        return self.ruling not in NOT_REFUSALS

    def __lt__(self, other: Entry[Data]) -> bool:
        if self.time != other.time:
            return self.time < other.time
        if self is other:
            return False
        return (natural(self.source), natural(self.id)) < (natural(other.source), natural(other.id))

    def precedes(self, other: Entry[Data]) -> bool:
        """The order of rival plans and steps: what a grant relied on is never replaced by a late fact."""
        return self.grants < other.grants if self.grants != other.grants else self < other
