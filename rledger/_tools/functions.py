"""Makes a tool of a Python function: its arguments become a payload, and a payload its arguments again."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from typing import Any, Protocol, cast

from rledger._drivers import tasks, threads
from rledger._failures import outcomes
from rledger._failures.authorship import Module
from rledger._failures.trace import as_tool_text
from rledger._json import encode_sorted
from rledger._running.workflows import Workflows
from rledger._script import Script
from rledger._tools import identity, injected, texts, values
from rledger._tools.calls import NoResult, Tool, ToolOptions
from rledger._values import Error, Failed, Payload, UnreadableError


class GuardedTool(Protocol):
    __name__: str

    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

    def action_id(self, *args: Any, **kwargs: Any) -> str: ...


def guard_function(
    workflows: Workflows, options: ToolOptions, worker: Module, function: Callable[..., Any]
) -> GuardedTool:
    guarded, connection = _GuardedFunction(workflows, options, worker, function), workflows.connection

    def plain(*args: Any, **kwargs: Any) -> Any:
        return threads.drive(connection, guarded.call(args, kwargs))

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await tasks.drive(connection, guarded.call(args, kwargs))

    wrapper = wraps(function)(awaited if guarded.tool.workflow.is_async else plain)
    vars(wrapper).update(__signature__=guarded.shown, action_id=guarded.action_id)
    wrapper.__annotations__ = {name: hint for name, hint in wrapper.__annotations__.items() if name != options.key}
    return cast(GuardedTool, wrapper)


class _GuardedFunction:
    def __init__(
        self, workflows: Workflows, options: ToolOptions, worker: Module, function: Callable[..., Any]
    ) -> None:
        name, is_async = _checked_name(function), inspect.iscoroutinefunction(function)
        self._name, self._is_async, self._function, self._key = name, is_async, function, options.key
        self._signature, self._inspect_timeout = inspect.signature(function), workflows.connection.inspect_timeout
        parameters = self._signature.parameters.values()
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            raise Error(f"the tool {name!r} must name each of its arguments, and take no *args or **kwargs")
        if "self" in self._signature.parameters:
            raise Error(f"a runner would have no `self` for {name!r}; guard the method of an object that exists")
        for each in parameters:
            injected.refuse(name, each, values.hint_of(function, each, with_marks=True))
        if not is_async and any(map(inspect.iscoroutinefunction, (options.readback, options.classify))):
            raise Error(f"the tool {name!r} is a plain function, so its readback= and classify= cannot be async")
        options.check(name, self._signature.parameters)
        if classify := options.classify:
            options = replace(options, classify=lambda outcome: classify(values.original(outcome)))
        self.shown = self._signature.replace(parameters=[each for each in parameters if each.name != options.key])
        self.tool = Tool(workflows, name, partial(self._invoke, {}, {}), options, is_async=is_async, worker=worker)

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Script[Any]:
        bound = self.shown.bind(*args, **kwargs)
        bound.apply_defaults()
        try:
            payload = {name: self._as_json(name, value) for name, value in bound.arguments.items()}
        except UnreadableError as error:
            return as_tool_text(texts.unreadable(error))
        try:
            call = partial(self._invoke, bound.arguments, payload)
            result = yield from self.tool.call(payload, call, at_default=self._at_default(bound.arguments))
        except NoResult as said:
            return as_tool_text(str(said))
        return texts.DONE if result is None else values.original(result)

    def _at_default(self, arguments: dict[str, Any]) -> set[str]:
        defaults = {name: each.default for name, each in self.shown.parameters.items()}
        return {
            name for name, value in arguments.items() if type(value) is type(defaults[name]) and value == defaults[name]
        }

    def action_id(self, /, *args: Any, **kwargs: Any) -> str:
        """The ID of the action that a call with these arguments has. They may be JSON, as a model wrote them."""
        bound, names, payload = self.shown.bind_partial(*args, **kwargs), self.tool.options.identity, {}
        bound.apply_defaults()
        for name in bound.arguments.keys() & names:
            value = bound.arguments[name]
            with suppress(ValueError, TypeError):
                value = self._from_json(name, value) if values.is_plain(value) else value
            payload[name] = self._as_json(name, value)
        if missing := identity.missing_from(payload, names):
            raise Error(f"a call of {self._name!r} without {', '.join(missing)} has no action")
        return identity.action_id(self._name, payload, names)

    def _as_json(self, name: str, value: Any) -> Any:
        """Raises `Error` unless a runner could rebuild the value. A validator that runs twice may change an amount."""
        what = f"the argument {name!r} of {self._name!r}"
        injected.refuse(self._name, self.shown.parameters[name], type(value))
        try:
            recorded = values.as_json(value, what)
            if values.is_plain(value) or self._from_json(name, values.as_stored(recorded)) == value:
                return recorded
        except (TypeError, ValueError, RecursionError) as error:
            raise Error(f"{what} cannot be recorded as JSON and rebuilt, so no runner could use it: {error}") from None
        raise Error(
            f"{what} would reach a runner as another value; annotate it as {type(value).__name__}, "
            "and see that it comes back from JSON unchanged"
        )

    def _from_json(self, name: str, value: Any) -> Any:
        return values.from_json(value, values.hint_of(self._function, self.shown.parameters[name]))

    def _invoke(self, given: dict[str, Any], given_as_json: Payload, payload: Payload, key: str) -> Any:
        """Calls with the recorded arguments. Where they are this caller's own, it passes the caller's objects."""
        try:
            if unknown := payload.keys() - self.shown.parameters.keys():
                raise TypeError(f"it has no argument {min(unknown)!r}")
            bound = self._signature.bind_partial()
            for name, value in payload.items():
                is_given = name in given and encode_sorted(given_as_json[name]) == encode_sorted(value)
                bound.arguments[name] = given[name] if is_given else self._from_json(name, value)
            bound.arguments.update({self._key: key} if self._key else {})
            bound.apply_defaults()
            self._signature.bind(*bound.args, **bound.kwargs)
        except Exception as error:  # Whatever a validator raises, the function has not run.
            raise Failed("invalid", f"the recorded arguments do not fit the function: {error}") from None
        result = self._function(*bound.args, **bound.kwargs)
        return self._recordable_later(result) if self._is_async else self._recordable(result)

    async def _recordable_later(self, result: Awaitable[Any]) -> Any:
        return self._recordable(await result)

    def _recordable(self, result: Any) -> Any:
        """A result that tells of a failure stays as it is, for the guard to read."""
        stand_in = values.recordable(result)
        return stand_in if stand_in is result or outcomes.of_returned(result, self._inspect_timeout) is None else result


def _checked_name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    if not (callable(function) and name.isidentifier()):
        raise Error("@ledger.tool takes a function with a name; put it below any framework's own decorator")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise Error(f"the tool {name!r} must return its result, and not yield it")
    return name
