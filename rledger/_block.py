"""One run of a `with ledger.action(…)` block: its steps, its reports, and whether it seals the plan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import msgspec
from msgspec.structs import replace

from rledger._client import ActionClient
from rledger._json import as_name, copy_as_json, copy_for_caller
from rledger._script import Classifier, Function, Script, T
from rledger._step import StepRunner, halt
from rledger._values import Error, Payload, Step, Unavailable, checked_seconds
from rledger._wire import ASSUMED_NEW, Orders, StepOrders, new_event

_MOST_RACES = 100


@dataclass
class Block:
    client: ActionClient
    may_seal: bool
    step_names: set[str] = field(default_factory=set)
    unfinished: int = 0
    """The calls on this block that are still running or have raised, even if the caller caught that."""
    inputs: Orders | None = None
    """The latest orders that came with `input` and `provided`. Most replies leave those out, as they may be large."""
    ended: bool = False
    replays_all: bool = False
    """Whether the run must come to every recorded step before it may add one."""
    undoing: dict[str, str] = field(default_factory=dict)
    """By step: the compensation that is running, or whose reference the caller has been told."""

    def enter(self) -> Script[None]:
        if self.client.latest is not None:
            raise Error("an action's block runs once; call ledger.action(…) again for the next run")
        yield from self.client.connection.redeliver(self.client.id)
        self.inputs = yield from self.client.fetch_orders()
        self.client.check_workflow(self.inputs, running=False)
        if self.client.prepared.get("controls"):
            self.client.require_controls()

    def enter_as_new(self) -> Script[None]:
        """Enters without reading the action. If it exists after all, the first step raises `NotNew`."""
        yield from self.client.connection.redeliver(self.client.id)
        self.client.latest = self.inputs = ASSUMED_NEW

    def leave(self, normally: bool) -> Script[None]:
        client, self.ended = self.client, True
        if not (normally and self.may_seal and self.step_names and not self.unfinished):
            return
        until = client.connection.timer() + client.connection.patience
        for _ in range(_MOST_RACES):
            if not client.orders.open or client.orders.stopped or client.orders.imported:
                return
            yield from client.turn(None, new_event("action.sealed"), seen=client.orders.seen, until=until)
        raise self._too_busy()

    def counted(self, script: Script[T]) -> Script[T]:
        """Runs one of the action's methods. One that raises stays `unfinished`, so the block will not seal."""
        if self.client.orders and self.ended:  # `orders` itself raises if the block was never entered.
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
        payload = copy_as_json(dict(payload) if isinstance(payload, Mapping) else payload, f"the payload of {name!r}")
        if not isinstance(payload, dict):
            raise Error(f"the payload of {name!r} must be a JSON object, such as a dict")
        runner, orders = self._runner(name, call, readback, wait, classify), self.client.orders
        runner.spec = spec | {"name": runner.name, "payload": payload}
        runner.has_payload = spec["payload"] is not None
        runner.steps_of_this_run = self.step_names if self.replays_all else None
        if spec.get("controls"):
            self.client.require_controls()
            runner.spec["controls"] = copy_as_json(spec["controls"], f"same= or key_format= of {name!r}")
        if runner.name in orders.compensations.values() or runner.name in orders.extra_effects:
            raise Error(f"{name!r} is a compensation; run it with action.compensate(…)")
        if runner.name in orders.steps:
            return (yield from runner.run((yield from runner.fetch_orders())))
        # A new step needs no fresh orders. If another worker has added it since, the ledger will record nothing.
        return (yield from runner.run(replace(orders, step=None)))

    def compensate(
        self, undone: str, call: Function, readback: Function | None, wait: float, classify: Classifier | None = None
    ) -> Script[Any]:
        self.may_seal = False
        if self.client.orders.compensations.get(undone) in self.client.orders.extra_effects:
            self._compensation_of(undone)  # If another worker has done it since, the next orders no longer list it.
        yield from self.client.fetch_orders()
        runner = self._runner(self._compensation_of(undone), call, readback, wait, classify)
        result = yield from runner.run((yield from runner.fetch_orders()))
        del self.undoing[undone]
        return result

    def reference_to_undo(self, undone: str) -> str | None:
        name, said = self._compensation_of(undone), self.client.steps.get(undone)
        return self.client.orders.extra_effects.get(name) or (said.reference if said else None)

    def _compensation_of(self, undone: str) -> str:
        """The same one until it has been run, or a call could undo one effect under the key that is for another."""
        orders = self.client.orders
        is_its_own_name = undone in orders.compensations.values() or undone in orders.extra_effects
        name = self.undoing.get(undone) or orders.compensations.get(undone) or (undone if is_its_own_name else None)
        if name is None:
            raise Error(f"nobody has ordered a compensation of the step {undone!r} of {self.client.id}")
        self.undoing[undone] = name
        return name

    def _runner(
        self, name: str, call: Function, readback: Function | None, wait: float, classify: Classifier | None
    ) -> StepRunner:
        name = as_name(name)
        if not callable(call) or not (readback is None or callable(readback)):
            raise Error(f"the call and the readback of {name!r} must be functions that take (payload, key)")
        if not (classify is None or callable(classify)):
            raise Error(f"classify= of {name!r} must be a function that takes the call's exception or result")
        checked_seconds("wait", wait)
        if name in self.step_names:
            raise Error(f"the step {name!r} comes twice in this block; in a loop, give each its own name")
        self.step_names.add(name)
        return StepRunner(self.client, name, call, readback, classify, until=self.client.connection.timer() + wait)

    def report(self, kind: str, data: Payload, event_id: str | None = None) -> Script[None]:
        client, event = self.client, new_event(kind, **copy_as_json(data, f"the data of {kind}"))
        event = replace(event, id=event_id or event.id)
        for _ in range(_MOST_RACES):
            client.check_workflow(client.orders, running=False)
            # If no workflow is named, sending a plan would record the action under `default` for good.
            plan = client.plan(client.orders) if client.workflow else ()
            if (yield from client.turn(None, *plan, event, seen=client.orders.seen if plan else None)).answers:
                return
        raise self._too_busy()

    def provide(self, fields: Mapping[str, Any]) -> Script[None]:
        yield from self.report("information.provided", {"fields": dict(fields)})
        self.inputs = yield from self.client.fetch_orders()

    def raise_exception(self, data: Payload) -> Script[Payload]:
        """The event's ID is a hash of its content, so a rerun does not raise again what a person has resolved."""
        data = copy_as_json(data | {"code": as_name(data["code"])}, "the exception")
        content = msgspec.json.encode(data, order="sorted")
        yield from self.report("exception.raised", data, f"exception-{sha256(content).hexdigest()[:32]}")
        self.inputs = orders = yield from self.client.fetch_orders()
        if data["code"] in orders.exceptions or orders.stopped:
            raise halt(self.client.id, orders)
        provided: Payload = copy_for_caller(orders.provided)
        return provided

    def _too_busy(self) -> Unavailable:
        return Unavailable(f"{self.client.id} gets new records faster than this worker can answer them; run it again")


@dataclass(eq=False, repr=False)
class Steps(Mapping[str, Step]):
    """`action.steps`."""

    _block: Block

    def __getitem__(self, name: str) -> Step:
        said = self._block.client.steps[as_name(name)]
        verdict, sent = (said.verdict, said.sent or said) if isinstance(said, StepOrders) else (said, said)
        about = {"key": sent.key, "payload": copy_for_caller(sent.payload), "attempts": said.attempts}
        return Step(state=verdict.state, reason=verdict.reason, reference=said.reference, **about)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._block.client.steps))

    def __len__(self) -> int:
        return len(self._block.client.steps)
