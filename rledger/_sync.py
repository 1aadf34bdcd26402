"""The guard for threads."""

import inspect
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, Unpack

from rledger._base import BaseAction, BaseLedger
from rledger._client import Details
from rledger._drivers.threads import drive
from rledger._failures.authorship import Module
from rledger._running import hearing
from rledger._running.launching import work_in_threads
from rledger._running.runner import Runner
from rledger._running.workflows import checked_name, named_after
from rledger._script import Script, T
from rledger._values import (
    Category,
    Changes,
    Due,
    Effect,
    Error,
    Failed,
    KeyFormat,
    Payload,
    Pending,
    ReadbackResult,
    Reference,
    Verdict,
)
from rledger._wire import controls_of

Call = Callable[[Payload, str], Any]
Readback = Callable[[Payload, str], ReadbackResult]
Classifier = Callable[[Any], Failed | Pending | None]


class Action(BaseAction):
    """One run of an action, by one thread. It comes from `Ledger.action`."""

    def __enter__(self) -> Self:
        drive(self._connection, self._block.enter())
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        drive(self._connection, self._block.leave(kind is None))

    def step(
        self,
        name: str,
        call: Call,
        payload: Mapping[str, Any] | None = None,
        *,
        to: str | None = None,
        readback: Readback | None = None,
        wait: float = 0,
        effect: Effect = "record",
        approval: bool = False,
        classify: Classifier | None = None,
        same: bool | Sequence[str] = False,
        key_format: KeyFormat | None = None,
    ) -> Any:
        """Runs `call(payload, key)` under a permit, unless the step is done, and returns its result.

        `to` names the destination in the contract. `readback(payload, key)` lists the references of the effects that
        it finds there. The guard waits and retries for up to `wait` seconds, and then raises `Halted`.
        `classify` is given the call's exception or result. It returns a `Failed`, `Pending()`, or None to leave the
        reading to the guard. `same` is True, or the payload's fields that make the intent: a rerun that differs in
        them halts. `key_format` makes the key a UUID, or 32 hexadecimal digits.
        """
        spec = {"destination": to, "payload": payload, "effect": effect, "approval": approval}
        spec["controls"] = controls_of(same=same, key_format=key_format)
        script = self._block.step(name, call, readback, wait, spec, classify)
        return self._run(_not_async(script, call, readback, classify))

    def compensate(
        self,
        step: str,
        call: Call,
        *,
        readback: Readback | None = None,
        wait: float = 0,
        classify: Classifier | None = None,
    ) -> Any:
        """Runs the compensation that a person has ordered for `step`, with the payload that they gave it."""
        script = self._block.compensate(step, call, readback, wait, classify)
        return self._run(_not_async(script, call, readback, classify))

    def raise_exception(
        self,
        code: str,
        message: str | None = None,
        *,
        category: Category = "business",
        needs: Sequence[str] = (),
        evidence: Any = None,
        impact: Any = None,
        recommendation: str | None = None,
    ) -> Payload:
        """Hands the action to its owner, and raises `Halted`. Once that is resolved, it returns what was provided."""
        data = {"code": code, "message": message, "category": category, "needs": needs, "evidence": evidence}
        return self._run(self._block.raise_exception(data | {"impact": impact, "recommendation": recommendation}))

    def provide(self, fields: Mapping[str, Any]) -> None:
        """Gives information that an exception or a person has asked for."""
        self._run(self._block.provide(fields))

    def source_changed(self, sources: Mapping[str, str | int]) -> None:
        """Reports new versions of what the plan was made from. The steps that are left then wait for approval."""
        self._run(self._block.report("source.changed", {"sources": dict(sources)}))

    def model_calls(self, count: int = 1) -> None:
        """Counts calls of a model against the workflow's budget."""
        self._run(self._block.report("usage.recorded", {"model_calls": count}))

    def _run(self, script: Script[T]) -> T:
        return drive(self._connection, self._block.counted(script))


class Ledger(BaseLedger[Action]):
    """A connection to the ledger. It is safe across threads, and many may be open on one store."""

    _action_type = Action

    def due(self, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
        """The actions that a worker can move on now, by priority and then oldest first."""
        return self._due(workflow, limit)

    def workflow(self, name: str) -> Callable[[Callable[[Action], T]], Callable[..., T]]:
        """Registers the function that runs this workflow's actions.

        What it returns runs one at once: call that with an ID, and what else `submit` takes.
        """
        name, worker = checked_name(name), Module.running_in(sys._getframe(1))

        def register(function: Callable[[Action], T]) -> Callable[..., T]:
            workflow = self._workflow(name, function, is_async=False, worker=worker)

            def run_now(id: Reference, input: Any = None, **details: Unpack[Details]) -> Any:
                return drive(self._connection, self._workflows.run_now(workflow, id, input, details))

            return named_after(function, run_now)

        return register

    def submit(self, id: Reference, *, workflow: str, input: Any = None, **details: Unpack[Details]) -> Verdict:
        """Records an action for a runner to carry out. It takes the details that `action` does.

        Submitting an ID again changes nothing. With another `input`, it raises `Error`.
        """
        return drive(self._connection, self._workflows.submit(id, workflow, input, details))

    def work(self, *, concurrency: int = 8, until_idle: bool = False, stop: threading.Event | None = None) -> None:
        """Runs the actions of this ledger's workflows and tools, whenever a worker can move them on.

        It returns on SIGTERM or Ctrl-C, when `stop` is set or, with `until_idle`, once nothing is due or running.
        Calls that have begun are finished first.
        """
        work_in_threads(Runner(self._workflows, concurrency, until_idle, stop))

    def changes(self, after: str | int | None = None, *, wait: float = 0) -> Changes:
        """The new verdicts and granted decisions since the cursor `after`, which may also be "now".

        If there are none, it waits for up to `wait` seconds.
        """
        return drive(self._connection, hearing.changes(self._connection, after, wait))

    def wait(self, id: Reference, timeout: float) -> Verdict:
        """Returns the action's verdict once it has closed, or after `timeout` seconds. Read its `state`."""
        return drive(self._connection, hearing.wait(self._connection, id, timeout))

    def close(self) -> None:
        self._connection.transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _not_async(script: Script[T], *functions: object) -> Script[T]:
    """The check is part of the script, so that the block counts this failure too, and does not seal."""
    if any(inspect.iscoroutinefunction(each) for each in functions if each is not None):
        raise Error("an async function would never run here; use rledger.AsyncLedger")
    return (yield from script)
