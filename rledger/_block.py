"""One run of a `with ledger.action(…)` block: its plan, its reports, and whether it seals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from rledger._authorship import Module
from rledger._script import Connection, Script
from rledger._step import Classifier, Function, Stepping, halt
from rledger._values import Error, Payload, Unavailable
from rledger._wire import Orders, Reply, Turn, WorkerEvent, plain, revive, say

T = TypeVar("T")

_DEFAULT_WORKFLOW = "default"
_MOST_RACES = 100


@dataclass
class Block:
    connection: Connection
    id: str
    workflow: str | None
    prepared: Payload
    may_seal: bool
    worker: Module | None = None
    """The module that opened the action."""
    names: set[str] = field(default_factory=set)
    unfinished: int = 0
    """The calls on this block that are still running or have raised, even if the caller caught that."""
    inputs: Orders | None = None
    latest: Orders | None = None
    ended: bool = False

    @property
    def orders(self) -> Orders:
        if self.latest is None:
            raise Error("enter the action first: `with ledger.action(…) as action:`, or `async with` for AsyncLedger")
        return self.latest

    def enter(self) -> Script[None]:
        if self.latest is not None:
            raise Error("an action's block runs once; call ledger.action(…) again for the next run")
        yield from self.connection.pay_debt(self.id)
        self.inputs = (yield from self.turn()).orders
        self.check_workflow(self.inputs, running=False)

    def leave(self, normally: bool) -> Script[None]:
        self.ended = True
        if not (normally and self.may_seal and self.names and not self.unfinished):
            return
        until = self.connection.timer() + self.connection.patience
        for _ in range(_MOST_RACES):
            if not self.orders.open or self.orders.stopped or self.orders.imported:
                return
            yield from self.turn(events=(say("action.sealed"),), seen=self.orders.seen, until=until)
        raise self._too_busy()

    def counted(self, script: Script[T]) -> Script[T]:
        if self.orders and self.ended:
            raise Error("the action's block has ended; open another with ledger.action(…)")
        self.unfinished += 1
        result = yield from script
        self.unfinished -= 1
        return result

    def step(
        self,
        name: str,
        call: Function,
        readback: Function | None,
        wait: float,
        spec: Payload,
        classify: Classifier | None = None,
    ) -> Script[Any]:
        payload = {} if spec["payload"] is None else spec["payload"]
        payload = plain(dict(payload) if isinstance(payload, Mapping) else payload, f"the payload of {name!r}")
        if not isinstance(payload, dict):
            raise Error(f"the payload of {name!r} must be a JSON object, such as a dict")
        stepping = self._stepping(name, call, readback, wait, classify)
        stepping.spec = spec | {"name": stepping.name, "payload": payload}
        if stepping.name in self.orders.compensations.values():
            raise Error(f"{name!r} is a compensation; run it with action.compensate(…)")
        if stepping.name in self.orders.steps:
            return (yield from stepping.follow((yield from self.turn(stepping.name, until=stepping.until)).orders))
        # No need to look first: if another worker has added the step since, the ledger says so and records nothing.
        return (yield from stepping.follow(replace(self.orders, step=None)))

    def compensate(
        self, undone: str, call: Function, readback: Function | None, wait: float, classify: Classifier | None = None
    ) -> Script[Any]:
        self.may_seal = False
        orders = (yield from self.turn()).orders
        name = orders.compensations.get(undone) or (undone if undone in orders.compensations.values() else None)
        if name is None:
            raise Error(f"nobody has ordered a compensation of the step {undone!r} of {self.id}")
        stepping = self._stepping(name, call, readback, wait, classify)
        return (yield from stepping.follow((yield from self.turn(name, until=stepping.until)).orders))

    def _stepping(
        self, name: str, call: Function, readback: Function | None, wait: float, classify: Classifier | None
    ) -> Stepping:
        name = as_name(name)
        if not callable(call) or not (readback is None or callable(readback)):
            raise Error(f"the call and the readback of {name!r} must be functions that take (payload, key)")
        if not (classify is None or callable(classify)):
            raise Error(f"classify= of {name!r} must be a function that takes the call's exception or result")
        if not (isinstance(wait, int | float) and wait >= 0):
            raise Error(f"wait= is a number of seconds, not {wait!r}")
        if name in self.names:
            raise Error(f"the step {name!r} comes twice in this block; in a loop, give each its own name")
        self.names.add(name)
        until = self.connection.timer() + wait
        return Stepping(block=self, name=name, call=call, readback=readback, classify=classify, until=until)

    def report(self, kind: str, data: Payload, event_id: str | None = None) -> Script[None]:
        said = say(kind, **plain(data, f"the data of {kind}"))
        said = replace(said, id=event_id or said.id)
        for _ in range(_MOST_RACES):
            self.check_workflow(self.orders, running=False)
            # With no workflow named, a plan would claim the ID for `default`.
            plan = self.plan(self.orders) if self.workflow else ()
            if (yield from self.turn(events=(*plan, said), seen=self.orders.seen if plan else None)).answers:
                return
        raise self._too_busy()

    def provide(self, fields: Mapping[str, Any]) -> Script[None]:
        yield from self.report("information.provided", {"fields": dict(fields)})
        self.inputs = (yield from self.turn()).orders

    def raise_exception(self, data: Payload) -> Script[Payload]:
        """Its ID is its content's, so a rerun does not raise again what a person has resolved."""
        data = plain(data | {"code": as_name(data["code"])}, "the exception")
        content = msgspec.json.encode(data, order="sorted")
        yield from self.report("exception.raised", data, f"exception-{sha256(content).hexdigest()[:32]}")
        self.inputs = orders = (yield from self.turn()).orders
        if data["code"] in orders.exceptions or orders.stopped:
            raise halt(self.id, orders)
        provided: Payload = revive(orders.provided)
        return provided

    def plan(self, orders: Orders) -> tuple[WorkerEvent, ...]:
        if orders.workflow is not None:
            return ()
        return (say("action.prepared", workflow=self.workflow, open=True, **plain(self.prepared, "the action")),)

    def check_workflow(self, orders: Orders, *, running: bool) -> None:
        """Reports and compensations may leave the workflow out. For a step, that means `default`."""
        mine = self.workflow or (_DEFAULT_WORKFLOW if running else None)
        if mine and orders.workflow not in (None, mine):
            raise Error(
                f"{self.id} is recorded under the workflow {orders.workflow!r}, not {mine!r}; "
                "name that workflow to resume it, or give a different intent its own ID"
            )

    def turn(
        self,
        step: str | None = None,
        events: tuple[WorkerEvent, ...] = (),
        *,
        seen: int | None = None,
        until: float = 0,
    ) -> Script[Reply]:
        return self.heard((yield from self.connection.turn(Turn(self.id, step, events, seen), until)))

    def heard(self, reply: Reply) -> Reply:
        self.latest = reply.orders
        return reply

    def _too_busy(self) -> Unavailable:
        return Unavailable(f"{self.id} gets new records faster than this worker can answer them; run it again")


def as_name(value: Any) -> str:
    """As in any event, 184 is "184"."""
    name = plain(value, "an ID or name")
    if type(name) not in (str, int):
        raise Error(f"an ID or name is a string or an integer, not {value!r:.80}")
    return str(name)
