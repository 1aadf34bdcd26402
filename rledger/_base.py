"""What the guard and its async twin have in common."""

import os
import sys
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Generic, TypeVar

from rledger._block import Block, as_name
from rledger._client import ActionClient
from rledger._failures.authorship import Module
from rledger._json import copy_for_caller
from rledger._script import Connection
from rledger._transports import connect
from rledger._values import Due, Error, Payload, Priority, Reference, Verdict
from rledger._wire import controls_of, read_due

A = TypeVar("A", bound="BaseAction")


class BaseLedger(Generic[A]):
    _action_type: type[A]

    def __init__(
        self, location: str | os.PathLike[str], *, create: bool = False, token: str | None = None, patience: float = 60
    ) -> None:
        """`location` is a SQLite file, a postgresql:// URL or a server's URL.

        `create` makes a missing store. An empty store permits everything again, so leave it off in production.
        `patience` is for how many seconds a call's result is offered to a ledger that is out of reach.
        """
        if not (isinstance(patience, int | float) and patience >= 0):
            raise Error(f"patience= is a number of seconds, not {patience!r}")
        self._connection = Connection(connect(location, create=create, token=token), patience)

    def action(
        self,
        id: Reference,
        *,
        workflow: str | None = None,
        workflow_version: str | int | None = None,
        intent: Any = None,
        input: Any = None,
        link: str | None = None,
        priority: Priority | None = None,
        deadline: datetime | None = None,
        sources: Mapping[str, str | int] | None = None,
        seal: bool = True,
        resource: Reference | None = None,
        not_before: datetime | None = None,
    ) -> A:
        """One business intent, under an ID that is the same on every run. Use it as a context manager.

        The first run's details stand. `seal=False` leaves the plan open, for steps that run in later blocks.
        From its first permit until it closes, it has its `resource` to itself. No step runs before `not_before`.
        """
        prepared = {"workflow_version": workflow_version, "intent": intent, "input": input, "link": link}
        prepared |= {"priority": priority, "deadline": deadline, "sources": sources and dict(sources)}
        prepared["controls"] = controls_of(
            resource=resource if resource is None else as_name(resource), not_before=not_before
        )
        named = None if workflow is None else as_name(workflow)
        worker = Module.running_in(sys._getframe(1))
        return self._action_type(Block(ActionClient(self._connection, as_name(id), named, prepared, worker), seal))

    def _due(self, workflow: str | None, limit: int | None) -> list[Due]:
        if limit is not None and not (isinstance(limit, int) and 0 < limit < 2**62):
            raise Error(f"limit= is a whole number above zero, not {limit!r}")
        return read_due(self._connection.transport.due(workflow, limit))


class BaseAction:
    def __init__(self, block: Block) -> None:
        self._block, self._client, self._connection = block, block.client, block.client.connection

    @property
    def id(self) -> str:
        return self._client.id

    @property
    def verdict(self) -> Verdict | None:
        """The action's verdict in the ledger's last reply. None while it has no record."""
        return self._client.orders.verdict

    @property
    def input(self) -> Any:
        """The `input` that the action's first run gave, so that a worker can resume it from its ID alone."""
        recorded, given = self._block.inputs or self._client.orders, self._client.prepared["input"]
        return given if recorded.workflow is None else copy_for_caller(recorded.input, given)

    @property
    def provided(self) -> Payload:
        """The information provided so far, by anyone."""
        provided: Payload = copy_for_caller((self._block.inputs or self._client.orders).provided)
        return provided

    @property
    def to_compensate(self) -> list[str]:
        """The steps that a person has ordered undone, whether or not that has been done."""
        return list(self._client.orders.compensations)
