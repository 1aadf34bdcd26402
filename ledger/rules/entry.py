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


class Covers(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The scope of a grant, such as a permit's lease. It is stored, so no later contract or rule can change it."""

    lease: timedelta | None = None
    code: str | None = None
    steps: tuple[str, ...] = ()
    """For `accept`, the steps that it is limited to. For `retry`, those on which the deadline stays."""
    restarted: tuple[str, ...] = ()
    given_up: tuple[str, ...] = ()
    model_calls: int = 0
    lifts_deadline: bool = False
    payload_n: int = 0
    """For `take_payload`, the record that gave the payload."""
    one_effect: bool = False
    """For `compensate`: it undoes only the effect that its `reference` names. Without this, that field is ignored."""
    extra_reversed: bool = False
    """For `confirm_done`: of the step's several effects, those that were reported as reversed are gone."""
    sources: str | None = None
    """Format 1 only: a digest of the approved source versions. It would survive an erasure, so format 2 omits it."""


NOTHING = Covers()


class Ruling(Struct, frozen=True, gc=False):
    """The answer to a request. A refusal's `why` says what would make it possible."""

    name: str
    why: str = ""
    covers: Covers = NOTHING

    @property
    def granted(self) -> bool:
        return self.name == GRANTED


class Entry(Struct, Generic[D], kw_only=True, eq=False, gc=False):
    format: int
    """The format it was stored in. A rule added later must check this, so that old records keep their meaning."""
    n: int
    source: str
    id: str
    data: D
    time: datetime
    """When it counts: a fact's `own_time`, or the time at which a request was judged."""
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
        """Which of two plans or steps wins: the earlier, unless a request was granted between their arrivals.

        Then the first to arrive wins whatever its date, because that grant relied on it.
        """
        return self.grants < other.grants if self.grants != other.grants else self < other
