"""Makes a tool of a Python function: its arguments become a payload, and a payload its arguments again."""

import inspect
from collections.abc import Callable
from decimal import Decimal
from functools import partial, wraps
from typing import Any, get_type_hints

import msgspec

from rledger._drivers import tasks, threads
from rledger._failures.authorship import Module
from rledger._json import copy_as_json, copy_for_caller
from rledger._running.workflows import Workflows
from rledger._script import Script
from rledger._tools import texts
from rledger._tools.calls import NoResult, Tool, ToolOptions
from rledger._values import Error, Failed, Payload


def guard_function(
    workflows: Workflows, options: ToolOptions, worker: Module, function: Callable[..., Any]
) -> Callable[..., Any]:
    guarded, connection = _GuardedFunction(workflows, options, worker, function), workflows.connection

    def plain(*args: Any, **kwargs: Any) -> Any:
        return threads.drive(connection, guarded.call(args, kwargs))

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await tasks.drive(connection, guarded.call(args, kwargs))

    wrapper = wraps(function)(awaited if guarded.tool.workflow.is_async else plain)
    wrapper.__signature__ = guarded.shown  # type: ignore[attr-defined]
    wrapper.__annotations__ = {name: hint for name, hint in wrapper.__annotations__.items() if name != options.key}
    return wrapper


class _GuardedFunction:
    def __init__(
        self, workflows: Workflows, options: ToolOptions, worker: Module, function: Callable[..., Any]
    ) -> None:
        name, is_async = _checked_name(function), inspect.iscoroutinefunction(function)
        self._function, self._key, self._signature = function, options.key, inspect.signature(function)
        parameters = self._signature.parameters.values()
        if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
            raise Error(f"the tool {name!r} must name each of its arguments, and take no *args or **kwargs")
        if not is_async and any(map(inspect.iscoroutinefunction, (options.readback, options.classify))):
            raise Error(f"the tool {name!r} is a plain function, so its readback= and classify= cannot be async")
        options.check(name, self._signature.parameters)
        self.shown = self._signature.replace(parameters=[each for each in parameters if each.name != options.key])
        self.tool = Tool(workflows, name, partial(self._invoke, {}, {}), options, is_async=is_async, worker=worker)

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Script[Any]:
        bound = self.shown.bind(*args, **kwargs)
        bound.apply_defaults()
        payload = {name: _as_json(name, value) for name, value in bound.arguments.items()}
        try:
            result = yield from self.tool.call(payload, partial(self._invoke, bound.arguments, payload))
        except NoResult as said:
            return str(said)
        return texts.DONE if result is None else result

    def _invoke(self, given: dict[str, Any], given_as_json: Payload, payload: Payload, key: str) -> Any:
        """Calls with the recorded arguments. Where they are this caller's own, it passes the caller's objects."""
        try:
            arguments = {
                name: given[name] if name in given and given_as_json[name] == value else self._from_json(name, value)
                for name, value in payload.items()
            }
            if unknown := arguments.keys() - self.shown.parameters.keys():
                raise TypeError(f"it has no argument {min(unknown)!r}")
            arguments |= {self._key: key} if self._key else {}
            bound = self._signature.bind_partial()
            bound.arguments.update(arguments)
            bound.apply_defaults()
            self._signature.bind(*bound.args, **bound.kwargs)
        except (TypeError, ValueError, msgspec.ValidationError) as error:
            raise Failed("invalid", f"the recorded arguments do not fit the function: {error}") from None
        return self._function(*bound.args, **bound.kwargs)

    def _from_json(self, name: str, value: Any) -> Any:
        """As the parameter's annotation has it. With none that can be used, the value stays as JSON has it."""
        try:
            hint = get_type_hints(self._function).get(name, Any)
            return value if value is None else msgspec.convert(value, hint, strict=False, dec_hook=_as_model)
        except (NameError, TypeError):
            return value


def _checked_name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    if not (callable(function) and name.isidentifier()):
        raise Error("@ledger.tool takes a function with a name; put it below any framework's own decorator")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise Error(f"the tool {name!r} must return its result, and not yield it")
    return name


def _as_json(name: str, value: Any) -> Any:
    try:
        value = msgspec.to_builtins(value, builtin_types=(Decimal,), str_keys=True, enc_hook=_fields_of_model)
    except (TypeError, RecursionError) as error:
        raise Error(f"the argument {name!r} cannot be recorded as JSON, so no runner could use it: {error}") from None
    return copy_for_caller(copy_as_json(value, f"the argument {name!r}"), value)


def _fields_of_model(value: Any) -> Any:
    """Frameworks pass structured arguments as Pydantic models."""
    if not hasattr(value, "model_dump"):
        raise TypeError(f"it holds a {type(value).__name__}")
    return value.model_dump(mode="json", by_alias=True)


def _as_model(kind: Any, value: Any) -> Any:
    return kind.model_validate(value) if hasattr(kind, "model_validate") else value
