"""What a command is judged on, besides its action's own records. None of it may have changed when that is stored."""

from datetime import datetime

from msgspec import Struct

from ledger.intake import KAFKA, Delivery
from ledger.rules.contract.model import ContractVersion


class Release(Struct, frozen=True):
    """When the restore hold was released."""

    time: datetime
    last_seq: int

    def came_after(self, seq: int, time: datetime) -> bool:
        """Whether a record was stored before it, or is dated before it. One that is not stored yet has `seq` 0."""
        return 0 < seq <= self.last_seq or time < self.time


class Hold(Struct, frozen=True):
    """The state of the restore hold."""

    everything: bool
    replaying_since: datetime | None
    """For a new store that reads its history from the events topic, and must grant the old requests it finds there."""
    unrecorded: str | None
    """The placings and releases that are not records yet."""
    last_release: Release | None

    def refuses(self, request: Delivery) -> bool:
        if self.everything or self.replaying_since is None:
            return self.everything
        return request.via != KAFKA or (request.time is not None and request.time > self.replaying_since)


class Basis(Struct, frozen=True):
    contract_version: ContractVersion
    hold: Hold
    now: datetime

    def same_as(self, other: "Basis") -> bool:
        """Whether only the time differs."""
        return self.contract_version is other.contract_version and self.hold == other.hold
