"""What the guard and its async twin have in common."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from datetime import datetime
from typing import Any, Generic, TypeVar

from rledger._authorship import Module
from rledger._block import Block, as_name
from rledger._links import connect
from rledger._script import Connection, understood
from rledger._values import Due, Error, Payload, Priority, Reference, Verdict
from rledger._wire import read_due, revive

A = TypeVar("A")


class BaseLedger(Generic[A]):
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
    ) -> A:
        """One business intent, under an ID that is the same on every run. Use it as a context manager.

        The first run's details stand. `seal=False` leaves the plan open, for steps that run in later blocks.
        """
        prepared = {"workflow_version": workflow_version, "intent": intent, "input": input, "link": link}
        prepared |= {"priority": priority, "deadline": deadline, "sources": sources and dict(sources)}
        named = None if workflow is None else as_name(workflow)
        worker = Module.running_in(sys._getframe(1))
        return self._action(Block(self._connection, as_name(id), named, prepared, seal, worker))

    def _action(self, block: Block) -> A:
        raise NotImplementedError

    def _due(self, workflow: str | None, limit: int | None) -> list[Due]:
        if limit is not None and not (isinstance(limit, int) and 0 < limit < 2**62):
            raise Error(f"limit= is a whole number above zero, not {limit!r}")
        return understood(read_due, self._connection.link.due(workflow, limit))


class BaseAction:
    def __init__(self, block: Block) -> None:
        self._block = block

    @property
    def id(self) -> str:
        return self._block.id

    @property
    def verdict(self) -> Verdict | None:
        """The action's, as last heard. None while it has no record."""
        return self._block.orders.verdict

    @property
    def input(self) -> Any:
        """The `input` that the action's first run gave, so that a worker can resume it from its ID alone."""
        block = self._block
        recorded = block.inputs or block.orders
        return block.prepared["input"] if recorded.workflow is None else revive(recorded.input, block.prepared["input"])

    @property
    def provided(self) -> Payload:
        """The information provided so far, by anyone."""
        provided: Payload = revive((self._block.inputs or self._block.orders).provided)
        return provided

    @property
    def to_compensate(self) -> list[str]:
        """The steps that a person has ordered undone, whether or not that has been done."""
        return list(self._block.orders.compensations)
