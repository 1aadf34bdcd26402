"""What the guard and its async twin have in common."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any, Generic, TypeVar

from rledger._block import Block, Steps
from rledger._client import Details, new_client
from rledger._failures.authorship import Module
from rledger._json import copy_for_caller
from rledger._running.workflows import Workflow, Workflows, apply_function
from rledger._script import Connection
from rledger._tools.calls import ToolOptions
from rledger._tools.functions import GuardedTool, guard_function
from rledger._transports import connect
from rledger._values import Due, Effect, Error, KeyFormat, Payload, Priority, Reference, Step, Verdict, checked_seconds
from rledger._wire import read_due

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
        checked_seconds("patience", patience)
        self._connection = Connection(connect(location, create=create, token=token), patience)
        self._workflows = Workflows(self._connection)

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
        details: Details = {"workflow_version": workflow_version, "intent": intent, "link": link, "priority": priority}
        details |= {"deadline": deadline, "sources": sources, "resource": resource, "not_before": not_before}
        client = new_client(self._connection, id, workflow, input, details, Module.running_in(sys._getframe(1)))
        return self._action_type(Block(client, seal))

    def tool(
        self,
        *,
        identity: Sequence[str],
        to: str | None = None,
        readback: Callable[[Payload, str], Any] | None = None,
        effect: Effect = "record",
        approval: bool = False,
        key: str | None = None,
        same: bool | Sequence[str] | None = None,
        classify: Callable[[Any], Any] | None = None,
        key_format: KeyFormat | None = None,
        wait: float = 5,
    ) -> Callable[[Callable[..., Any]], GuardedTool]:
        """Guards a function that an AI agent calls, plain or async. It keeps its signature and docstring.

        `identity` names the arguments that make two calls the same action. `key` names a parameter that is hidden
        from the agent, and given the step's key. The rest is as for `Action.step`, but a payment has `same=True`.
        Where a step would raise `Halted`, the tool returns a text for the model.
        """
        options = ToolOptions(identity, to, readback, effect, approval, key, same, classify, key_format, wait)
        return partial(guard_function, self._workflows, options, Module.running_in(sys._getframe(1)))

    def _workflow(self, name: str, function: Callable[[A], Any], *, is_async: bool, worker: Module) -> Workflow:
        if inspect.iscoroutinefunction(function) != is_async:
            kind, ledger = ("an async", "Ledger") if is_async else ("a plain", "AsyncLedger")
            raise Error(f"the workflow {name!r} must be {kind} function here; for the other kind, use rledger.{ledger}")
        try:
            inspect.signature(function).bind(None)
        except TypeError:
            raise Error(f"the workflow {name!r} must be a function that takes one argument, the action") from None
        body = partial(apply_function, function, self._action_type)
        return self._workflows.add(Workflow(name, body, is_async, worker))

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
    def steps(self) -> Mapping[str, Step]:
        """Each recorded step by its name, as the guard last heard of it."""
        return Steps(self._block)

    @property
    def to_compensate(self) -> list[str]:
        """The steps that a person has ordered undone, whether or not that has been done.

        A step of which only a duplicate effect is to be undone is here until that has been done.
        """
        return list(self._client.orders.compensations)

    def reference_to_undo(self, step: str) -> str | None:
        """The effect that `compensate(step, …)` is to undo: the duplicate that a person named, or the step's own."""
        return self._block.reference_to_undo(step)
