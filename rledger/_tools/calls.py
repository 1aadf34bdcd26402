"""One call of a tool, with its arguments as JSON. A function's wrapper and the MCP gateway both come here."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

from rledger._block import Block, Steps
from rledger._client import new_client
from rledger._failures import outcomes
from rledger._failures.authorship import Module
from rledger._running.workflows import Workflow, Workflows, checked_name, run_body
from rledger._script import Classifier, Function, Script, log
from rledger._tools import identity, texts
from rledger._values import Effect, Error, Halted, KeyFormat, Payload, Unavailable
from rledger._wire import StepOrders, controls_of

STEP = "call"
_LONGEST_NAME = 200  # It leaves room in an ID for a hash of the arguments.


@dataclass(frozen=True)
class ToolOptions:
    """`Ledger.tool` explains them."""

    identity: Sequence[str]
    to: str | None = None
    readback: Function | None = None
    effect: Effect = "record"
    approval: bool = False
    key: str | None = None
    same: bool | Sequence[str] | None = None
    classify: Classifier | None = None
    key_format: KeyFormat | None = None
    wait: float = 5

    def check(self, tool: str, arguments: Collection[str]) -> None:
        """Raises `Error` for a mistake that would otherwise show only once an agent calls."""
        if problem := next(self._problems(arguments), None):
            raise Error(f"the tool {tool!r}: {problem}")

    def _problems(self, arguments: Collection[str]) -> Iterator[str]:
        if not (isinstance(self.identity, list | tuple) and self.identity):
            yield "`identity` must be a list of one or more of its arguments' names"
        if not (self.same is None or isinstance(self.same, bool | list | tuple)):
            yield "`same` is true, false or a list of its arguments' names"
        given = [name for name in arguments if name != self.key]
        for option, names in (("identity", self.identity), ("same", self.same)):
            for name in (name for name in (names if isinstance(names, list | tuple) else ()) if name not in given):
                yield f"`{option}` names {name!r}, which is none of its arguments ({', '.join(given) or 'it has none'})"
        if self.key is not None and self.key not in arguments:
            yield f"`key` names {self.key!r}, which is none of its arguments"
        for option, kind in (("effect", Effect), ("key_format", KeyFormat)):
            if getattr(self, option) not in (*get_args(kind), *[None] * (option == "key_format")):
                yield f"`{option}` is one of {', '.join(get_args(kind))}, not {getattr(self, option)!r}"
        if not (self.to is None or (isinstance(self.to, str) and self.to)) or not isinstance(self.approval, bool):
            yield "`to` is a destination's name, and `approval` is true or false"
        if not all(each is None or callable(each) for each in (self.readback, self.classify)):
            yield "`readback` and `classify` must be functions"
        if not (isinstance(self.wait, int | float) and self.wait >= 0):
            yield f"`wait` is a number of seconds, not {self.wait!r}"


class NoResult(Exception):
    """The call has no result to give. Its message is the text for the model."""


class Tool:
    """Making one registers it, so that the ledger's runner carries its actions on."""

    def __init__(
        self,
        workflows: Workflows,
        name: str,
        call: Function,
        options: ToolOptions,
        *,
        is_async: bool,
        worker: Module | None,
    ) -> None:
        """`call(payload, key)` does the work. The name begins each action's ID, and is its workflow."""
        if len(checked_name(name)) > _LONGEST_NAME or name.startswith("$"):
            raise Error(f"a tool's name has at most {_LONGEST_NAME} characters, and does not start with $")
        self._connection, self._call, self.options = workflows.connection, call, options
        body = partial(self._step, None, call, 0)
        self.workflow = workflows.add(Workflow(name, body, is_async, worker, is_tool=True))

    def call(self, arguments: Payload, call: Function | None = None) -> Script[Any]:
        """Returns the action's result, which may be None, or raises `NoResult`. `call` stands in for the tool's own."""
        if missing := identity.missing_from(arguments, self.options.identity):
            raise NoResult(texts.missing(missing))
        name = self.workflow.name
        action = identity.action_id(name, arguments, self.options.identity)
        client = new_client(self._connection, action, name, None, {}, self.workflow.worker)
        client.submits, block = True, Block(client, may_seal=True)
        try:
            yield from block.enter()
            return (yield from self._run(block, arguments, call or self._call))
        except Unavailable as error:
            log.warning("The tool %r could not use the ledger: %s", name, error)
            raise NoResult(texts.OUT_OF_REACH) from error

    def _run(self, block: Block, arguments: Payload, call: Function) -> Script[Any]:
        client, before = block.client, Steps(block).get(STEP)
        if client.orders.erased and client.orders.verdict:
            raise NoResult(texts.erased(client.id, client.orders.verdict))
        payload = self._as_recorded(arguments, before.payload) if before else arguments
        try:
            body = partial(self._step, payload, call, self.options.wait)
            result = yield from run_body(replace(self.workflow, body=body), block)
        except Halted as halted:
            raise NoResult(self._text_of(halted, bool(before and before.state == "confirmed"))) from halted
        said = client.steps[STEP]
        if isinstance(said, StepOrders) and said.verdict.state == "skipped":
            raise NoResult(texts.halted(client.id, said.verdict))
        if STEP in client.orders.compensations and client.orders.verdict:
            raise NoResult(texts.undone(client.id, client.orders.verdict))
        return result

    def _step(self, payload: Payload | None, call: Function, wait: float, block: Block) -> Script[Any]:
        """With no payload, it runs the recorded step."""
        options, block.client.sends_key = self.options, self.options.key is not None
        if payload is None and STEP not in block.client.steps:
            raise Error(f"{block.client.id} was not begun by a call of the tool, so it has no arguments")
        same = options.effect == "payment" if options.same is None else options.same
        spec = {"destination": options.to, "payload": payload, "effect": options.effect, "approval": options.approval}
        spec["controls"] = controls_of(same=same or None, key_format=options.key_format)
        return (yield from block.counted(block.step(STEP, call, options.readback, wait, spec, options.classify)))

    def _as_recorded(self, arguments: Payload, recorded: Payload) -> Payload:
        """An argument that is only written another way is no change."""

        def is_same(name: str) -> bool:
            written = partial(identity.canonical, in_any_order=name in self.options.identity)
            return bool(written(arguments.get(name)) == written(recorded.get(name)))

        changed = {name for name in arguments.keys() | recorded.keys() if not is_same(name)}
        kept = {name: value for name, value in recorded.items() if name not in changed}
        return kept | {name: value for name, value in arguments.items() if name in changed}

    def _text_of(self, halted: Halted, was_done: bool) -> str:
        if halted.verdict.reason == "payload_changed":
            return texts.other_arguments(halted.action, halted.verdict, first_is_done=was_done)
        error = halted.__cause__ and outcomes.describe(halted.__cause__, self._connection.inspect_timeout)
        return texts.halted(halted.action, halted.verdict, error=error or None)
