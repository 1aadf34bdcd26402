"""One call of a tool, with its arguments as JSON. A function's wrapper and the MCP gateway both come here."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

from rledger._block import Block, Steps
from rledger._client import NotNew, new_client
from rledger._failures import outcomes
from rledger._failures.authorship import Module
from rledger._json import copy_as_json, encode_sorted
from rledger._running.workflows import Workflow, Workflows, checked_name, run_body
from rledger._script import Classifier, Function, Script, log
from rledger._tools import identity, texts
from rledger._values import Effect, Error, Failed, Halted, KeyFormat, Payload, Unavailable, UnreadableError
from rledger._wire import StepOrders, controls_of

STEP = "call"
_WITH_KEY = {"sends_key": True}  # The plan's `execution`.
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
        elif any(self.identity.count(name) > 1 for name in self.identity):
            yield "`identity` names an argument twice"
        if not (isinstance(self.same, bool | None) or (isinstance(self.same, list | tuple) and self.same)):
            yield "`same` is true, false or a list of one or more of its arguments' names"
        given = [name for name in arguments if name != self.key]
        for option, names in (("identity", self.identity), ("same", self.same)):
            for name in (name for name in (names if isinstance(names, list | tuple) else ()) if name not in given):
                yield f"`{option}` names {name!r}, which is none of its arguments ({', '.join(given) or 'it has none'})"
        if self.key is not None and self.key not in list(arguments):
            yield f"`key` names {self.key!r}, which is none of its arguments"
        if self.effect not in get_args(Effect):
            yield f"`effect` is one of {', '.join(get_args(Effect))}, not {self.effect!r}"
        if self.key_format not in (None, *get_args(KeyFormat)):
            yield f"`key_format` is one of {', '.join(get_args(KeyFormat))}, not {self.key_format!r}"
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

    def call(self, arguments: Payload, call: Function | None = None, at_default: Collection[str] = ()) -> Script[Any]:
        """Returns the action's result, which may be None, or raises `NoResult`. `call` stands in for the tool's own.

        An argument `at_default` is no change to a call from before the tool had that argument.
        """
        if missing := identity.missing_from(arguments, self.options.identity):
            raise NoResult(texts.missing(missing))
        try:
            arguments = copy_as_json(arguments, "an argument")
        except UnreadableError as error:
            raise NoResult(texts.unreadable(error)) from error
        try:
            with suppress(NotNew):  # Most calls are new. Trying that first saves a turn, and settles a race.
                yield from (block := self._block(arguments)).enter_as_new()
                return (yield from self._run(block, arguments, call or self._call))
            yield from (block := self._block(arguments)).enter()
            if before := block.client.steps.get(STEP):
                added = set(at_default) - before.payload.keys()
                arguments = {name: value for name, value in arguments.items() if name not in added}
            return (yield from self._run(block, arguments, call or self._call))
        except Unavailable as error:
            log.warning("The tool %r could not use the ledger: %s", self.workflow.name, error)
            raise NoResult(texts.OUT_OF_REACH) from error

    def _block(self, arguments: Payload) -> Block:
        """The arguments are also the action's `input`, which keeps what was asked for when a person amends the step."""
        name = self.workflow.name
        action = identity.action_id(name, arguments, self.options.identity)
        client = new_client(self._connection, action, name, arguments, {}, self.workflow.worker)
        client.is_tool, client.prepared["execution"] = True, _WITH_KEY if self.options.key else None
        return Block(client, may_seal=True)

    def _run(self, block: Block, arguments: Payload, call: Function) -> Script[Any]:
        client, before, keys_sent = block.client, Steps(block).get(STEP), []
        if client.orders.erased and client.orders.verdict:
            raise NoResult(texts.erased(client.id, client.orders.verdict))

        def noted(payload: Payload, key: str) -> Any:
            keys_sent.append(key)
            return call(payload, key)

        payload = _as_recorded(arguments, before.payload) if before else arguments
        try:
            result = yield from run_body(partial(self._step, payload, noted, self.options.wait), block)
        except UnreadableError as error:
            if keys_sent:
                raise
            raise NoResult(texts.unreadable(error)) from error
        except Halted as halted:
            said, verdict = client.steps.get(STEP), halted.verdict
            if verdict.reason == "payload_changed" and said and encode_sorted(said.payload) != encode_sorted(payload):
                is_done, is_undone = bool(before and before.state == "confirmed"), client.orders.undoes_all_of(STEP)
                text = texts.other_arguments(client.id, verdict, first_is_done=is_done, first_is_to_be_undone=is_undone)
                raise NoResult(text) from halted
            text = self._text_of(block, halted, has_called=bool(keys_sent))
            first = _first_arguments(block, arguments)
            is_ignored = before and _differences(arguments, before.payload) and _differences(arguments, first)
            raise NoResult(f"{text} {texts.ARGUMENTS_IGNORED}" if is_ignored else text) from halted
        said = client.steps[STEP]
        assert isinstance(said, StepOrders)
        if said.verdict.state == "skipped":
            raise NoResult(self._text_of(block, Halted(client.id, said.verdict), has_called=False))
        if caveat := _caveat(block, said, arguments):
            raise NoResult(caveat)
        return result

    def _step(self, payload: Payload | None, call: Function, wait: float, block: Block) -> Script[Any]:
        """With no payload, it runs the recorded step."""
        options = self.options
        self._heed_the_first_calls_key(block)
        if payload is None and STEP not in block.client.steps:
            raise Error(f"{block.client.id} was not begun by a call of the tool, so it has no arguments")
        call, spec = partial(self._call_as, block.client.id, call), self._spec(payload)
        return (yield from block.counted(block.step(STEP, call, options.readback, wait, spec, options.classify)))

    def _heed_the_first_calls_key(self, block: Block) -> None:
        """`key` may have been added or removed since. A search for a key that was never sent finds nothing."""
        assert block.inputs
        client, has_key = block.client, self.options.key is not None
        had_key = has_key if block.inputs.workflow is None else block.inputs.execution == _WITH_KEY
        if had_key and not has_key and not block.inputs.is_closed:
            raise Error(f"{client.id} was begun by a tool with `key`, and only one that has it may go on with it")
        client.sends_key, client.trusts_absence = had_key and has_key, had_key or not has_key

    def _call_as(self, action: str, call: Function, payload: Payload, key: str) -> Any:
        """If `refund/7` were amended to refund order 8, then `refund/8` could refund that order again."""
        names = self.options.identity
        if identity.missing_from(payload, names) or identity.action_id(self.workflow.name, payload, names) != action:
            raise Failed(
                "invalid",
                f"{', '.join(names)} must stay as in the ID {action}; amend it back, restore `identity`, or cancel",
            )
        return call(payload, key)

    def _spec(self, payload: Payload | None) -> Payload:
        options = self.options
        same = options.effect == "payment" if options.same is None else options.same
        if not isinstance(same, bool):  # The ledger refuses a list that names a field which the payload lacks.
            same = list(same) if set(same) <= set(payload or ()) else True
        spec = {"destination": options.to, "payload": payload, "effect": options.effect, "approval": options.approval}
        return spec | {"controls": controls_of(same=same, key_format=options.key_format)}

    def _text_of(self, block: Block, halted: Halted, *, has_called: bool) -> str:
        """A hold or an approval comes before `ask_first` and the restore hold, so the verdict may tell of neither."""
        said = block.client.steps.get(STEP)
        must_ask = isinstance(said, StepOrders) and said.ask_first
        may_have_forgotten = not has_called and (must_ask or block.client.orders.restored)
        error = halted.__cause__ and outcomes.describe(halted.__cause__, self._connection.inspect_timeout)
        return texts.halted(halted.action, halted.verdict, error=error or None, may_have_forgotten=may_have_forgotten)


def _as_recorded(arguments: Payload, recorded: Payload) -> Payload:
    """An argument that is only written another way is no change."""
    changed = _differences(arguments, recorded)
    kept = {name: value for name, value in recorded.items() if name not in changed}
    return kept | {name: value for name, value in arguments.items() if name in changed}


def _first_arguments(block: Block, otherwise: Payload) -> Payload:
    return block.inputs.input if block.inputs and isinstance(block.inputs.input, dict) else otherwise


def _differences(one: Payload, other: Payload) -> set[str]:
    names = one.keys() | other.keys()
    return {name for name in names if identity.canonical(one.get(name)) != identity.canonical(other.get(name))}


def _caveat(block: Block, done: StepOrders, arguments: Payload) -> str | None:
    """The text for a step that is done, where its bare result would mislead."""
    action, orders = block.client.id, block.client.orders
    assert orders.verdict
    if orders.undoes_all_of(STEP):
        return texts.undone(action, orders.verdict)
    first = _first_arguments(block, arguments)
    amended = _differences(done.payload, first) & _differences(done.payload, arguments)
    changes = {name: done.payload.get(name) for name in sorted(amended)}
    return texts.done_but(action, orders.verdict, done.result, amended=changes, is_stopped=orders.stopped)
