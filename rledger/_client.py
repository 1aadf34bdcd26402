"""One action's exchanges with the ledger. A block and all of its steps share them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypedDict

from rledger._failures.authorship import Module
from rledger._json import as_name, copy_as_json
from rledger._script import Connection, Script
from rledger._values import Error, Payload, Priority, Reference
from rledger._wire import Orders, Reply, StepOrders, StepProgress, Turn, WorkerEvent, controls_of, new_event

_DEFAULT_WORKFLOW = "default"


class NotNew(Exception):
    """The action was taken for a new one, and the ledger has it already. Nothing was recorded or called."""


class Details(TypedDict, total=False):
    """What a caller may say of an action, besides its ID, workflow and input. `Ledger.action` explains them."""

    workflow_version: str | int | None
    intent: Any
    link: str | None
    priority: Priority | None
    deadline: datetime | None
    sources: Mapping[str, str | int] | None
    resource: Reference | None
    not_before: datetime | None


@dataclass
class ActionClient:
    connection: Connection
    id: str
    workflow: str | None
    prepared: Payload
    """The details that the caller gave to `ledger.action`."""
    worker: Module | None = None
    """The module that opened the action."""
    is_tool: bool = False
    """Its first step is then its whole plan, and a runner may carry it on."""
    sends_key: bool = True
    """Whether every attempt has sent the step's key, and will. Only then is a resend safe."""
    trusts_absence: bool = True
    before_contact: Callable[[str], None] = lambda destination: None
    """Called before a permit is asked for, or a readback made. A runner may end the run here, by raising."""
    latest: Orders | None = None
    steps: dict[str, StepProgress | StepOrders] = field(default_factory=dict)
    """What the ledger has last said of each step."""

    @property
    def orders(self) -> Orders:
        if self.latest is None:
            raise Error("enter the action first: `with ledger.action(…) as action:`, or `async with` for AsyncLedger")
        return self.latest

    def turn(self, step: str | None, *events: WorkerEvent, seen: int | None = None, until: float = 0) -> Script[Reply]:
        """With `seen`, the ledger records the events only if the action still has exactly that many records."""
        reply = yield from self.connection.turn(Turn(self.id, step, events, seen), until)
        self._keep(reply.orders)
        return reply

    def fetch_orders(self, step: str | None = None, until: float = 0) -> Script[Orders]:
        return (yield from self.turn(step, until=until)).orders

    def deliver(self, step: str, variants: tuple[WorkerEvent, ...]) -> Script[Orders]:
        self._keep(orders := (yield from self.connection.deliver(self.id, step, variants)).orders)
        return orders

    def _keep(self, orders: Orders) -> None:
        self.latest = orders
        for each in orders.progress:
            self.steps[each.name] = each
        if orders.step:
            self.steps[orders.step.name] = orders.step

    def plan(self, orders: Orders) -> tuple[WorkerEvent, ...]:
        """The action's `action.prepared`, unless the ledger has one already."""
        return (self.new_plan(),) if orders.workflow is None else ()

    def adding(self, step: Payload, orders: Orders) -> tuple[WorkerEvent, ...]:
        """The events that put a new step into the plan."""
        if self.is_tool and orders.workflow is None:
            only = {name: value for name, value in step.items() if value is not None}
            return self.new_plan([only]), new_event("action.submitted", running=True)
        return *self.plan(orders), new_event("step.added", **step)

    def new_plan(self, steps: list[Payload] | None = None) -> WorkerEvent:
        """Without `steps`, it is open."""
        details = copy_as_json(self.prepared, "the action")
        return new_event("action.prepared", workflow=self.workflow, open=not steps, steps=steps, **details)

    def require_controls(self) -> None:
        if not self.orders.controls:
            raise Error("the ledger's server would ignore same=, key_format=, resource= and not_before=; upgrade it")

    def check_workflow(self, orders: Orders, *, running: bool) -> None:
        """Reports and compensations may leave the workflow out. For a step, leaving it out means `default`."""
        mine = self.workflow or (_DEFAULT_WORKFLOW if running else None)
        if mine and orders.workflow not in (None, mine):
            raise Error(
                f"{self.id} is recorded under the workflow {orders.workflow!r}, not {mine!r}; "
                "name that workflow to resume it, or give a different intent its own ID"
            )


def new_client(
    connection: Connection, id: Reference, workflow: str | None, input: Any, details: Details, worker: Module | None
) -> ActionClient:
    if unknown := details.keys() - Details.__optional_keys__:
        raise Error(f"an action has no {min(unknown)}=; what its function needs goes into input=")
    prepared: Payload = {**details, "input": input, "sources": (sources := details.get("sources")) and dict(sources)}
    resource, not_before = prepared.pop("resource", None), prepared.pop("not_before", None)
    prepared["controls"] = controls_of(resource=None if resource is None else as_name(resource), not_before=not_before)
    return ActionClient(connection, as_name(id), None if workflow is None else as_name(workflow), prepared, worker)
