"""One action's exchanges with the ledger. A block and all of its steps share them."""

from dataclasses import dataclass

from rledger._failures.authorship import Module
from rledger._json import copy_as_json
from rledger._script import Connection, Script
from rledger._values import Error, Payload
from rledger._wire import Orders, Reply, Turn, WorkerEvent, new_event

_DEFAULT_WORKFLOW = "default"


@dataclass
class ActionClient:
    connection: Connection
    id: str
    workflow: str | None
    prepared: Payload
    """The details that the caller gave to `ledger.action`."""
    worker: Module | None = None
    """The module that opened the action."""
    latest: Orders | None = None

    @property
    def orders(self) -> Orders:
        if self.latest is None:
            raise Error("enter the action first: `with ledger.action(…) as action:`, or `async with` for AsyncLedger")
        return self.latest

    def turn(self, step: str | None, *events: WorkerEvent, seen: int | None = None, until: float = 0) -> Script[Reply]:
        """With `seen`, the ledger records the events only if the action still has exactly that many records."""
        reply = yield from self.connection.turn(Turn(self.id, step, events, seen), until)
        self.latest = reply.orders
        return reply

    def fetch_orders(self, step: str | None = None, until: float = 0) -> Script[Orders]:
        return (yield from self.turn(step, until=until)).orders

    def deliver(self, step: str, variants: tuple[WorkerEvent, ...]) -> Script[Orders]:
        self.latest = orders = (yield from self.connection.deliver(self.id, step, variants)).orders
        return orders

    def plan(self, orders: Orders) -> tuple[WorkerEvent, ...]:
        """The action's `action.prepared`, unless the ledger has one already."""
        if orders.workflow is not None:
            return ()
        details = copy_as_json(self.prepared, "the action")
        return (new_event("action.prepared", workflow=self.workflow, open=True, **details),)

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
