"""The operator's rules: what each destination guarantees, budgets, owners and authority."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ledger.rules.choices import ChoiceName
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import Name, Same

CATEGORIES = ("unknown_outcome", "policy", "invalid", "transient", "business")


class Destination(Struct, frozen=True, kw_only=True):
    lookup: Literal["authoritative", "best_effort", "none"] = "best_effort"
    settle: timedelta = timedelta(minutes=2)
    lease: timedelta = timedelta(minutes=5)
    on_absent: Literal["retry", "decide"] = "retry"
    key_lifetime: timedelta = timedelta(0)
    resend_unknown: bool = False
    inconclusive_statuses: tuple[Annotated[int, Meta(ge=100, le=599)], ...] = ()
    verify: bool = False
    approval: bool = False
    paused: bool = False
    same: Same = False
    unique_references: bool = False
    ask_first: bool = False
    approval_over: dict[str, Annotated[int, Meta(ge=0)] | Annotated[float, Meta(ge=0, le=1e30)]] | None = None
    max_attempts: Annotated[int, Meta(ge=1)] = 3
    backoff: timedelta = timedelta(seconds=10)
    max_backoff: timedelta = timedelta(minutes=10)
    retry_for: timedelta = timedelta(hours=24)
    statement_lag: timedelta | None = None
    statement: StatementOptions | None = None


class Workflow(Struct, frozen=True, kw_only=True):
    stall_after: timedelta = timedelta(hours=1)
    allowed_destinations: tuple[Name, ...] | None = None
    approval_lifetime: timedelta | None = None
    max_model_calls: Annotated[int, Meta(ge=0)] | None = None
    resource_limit: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    resource_period: timedelta | None = None


class Owners(Struct, frozen=True, kw_only=True):
    owner: Name = "operations"
    backup: Name = "operations"
    escalate_to: Name = "operations"
    respond_within: timedelta = timedelta(hours=4)
    needs: tuple[Name, ...] = ()


class Operations(Struct, frozen=True, kw_only=True):
    away: tuple[Name, ...] = ()
    topic_decisions: bool = True
    staff_hours_per_day: Annotated[float, Meta(ge=0, le=10**9)] | None = None
    max_open: Annotated[int, Meta(ge=0)] | None = None
    max_age: timedelta | None = None


class Role(Struct, frozen=True, kw_only=True):
    members: tuple[Name, ...] = ()
    may: tuple[ChoiceName, ...] = ()
    amend: tuple[str, ...] = ()


class Contract(Struct, frozen=True, kw_only=True, dict=True):
    """Destinations and workflows have inherited their defaults. Owners are merged on each look-up."""

    destinations: dict[str, Destination] = {}
    workflows: dict[str, Workflow] = {}
    owners: dict[str, dict[str, object]] = {}
    operations: Operations = Operations()
    roles: dict[str, Role] = {}

    @cached_property
    def has_ask_first(self) -> bool:
        return any(each.ask_first for each in self.destinations.values())

    @cached_property
    def has_unique_references(self) -> bool:
        return any(each.unique_references for each in self.destinations.values())

    def makes_more_references_unique(self, old: Contract) -> bool:
        names = {"default", *self.destinations, *old.destinations}
        return any(self.destination(each).unique_references > old.destination(each).unique_references for each in names)

    def destination(self, name: str) -> Destination:
        return self.destinations.get(name) or self.destinations.get("default", _DESTINATION)

    def workflow(self, name: str) -> Workflow:
        return self.workflows.get(name) or self.workflows.get("default", _WORKFLOW)

    def owners_of(self, category: str, reason: str) -> Owners:
        merged: dict[str, object] = {}
        for table in ("default", category, reason):
            merged.update(self.owners.get(table, ()))
        return Owners(**merged)  # type: ignore[arg-type]

    def roles_of(self, actor: str) -> dict[str, Role]:
        return {name: role for name, role in self.roles.items() if actor in role.members}

    def amendable_by(self, actor: str, choice: ChoiceName = "amend") -> list[str]:
        """The payload fields that the actor may change with this choice."""
        roles = (role for role in self.roles_of(actor).values() if "amend" in role.may or choice in role.may)
        return [name for role in roles for name in role.amend]

    def allows(self, actor: str, choice: str) -> bool:
        return not self.roles or any(choice in role.may for role in self.roles_of(actor).values())


_DESTINATION = Destination()
_WORKFLOW = Workflow()


class ContractVersion(Struct, frozen=True, eq=False):
    """A contract that was applied. Version 0 is the defaults, which are in force until the first is applied."""

    number: int = 0
    applied: datetime = LONG_AGO
    actor: str = ""
    text: str = ""
    contract: Contract = Contract()
    previous: ContractVersion | None = None

    def in_force_at(self, time: datetime) -> ContractVersion:
        version = self
        while version.previous and version.applied > time:
            version = version.previous
        return version

    def since(self, older: ContractVersion) -> list[ContractVersion]:
        """The versions after `older`, up to this one, oldest first."""
        versions: list[ContractVersion] = []
        version: ContractVersion | None = self
        while version is not None and version.number > older.number:
            versions.append(version)
            version = version.previous
        return versions[::-1]


DEFAULTS = ContractVersion()
