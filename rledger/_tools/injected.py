"""Refuses a parameter that a framework fills in. No runner could give it, and it often holds the tool call's ID."""

import re
from collections.abc import Iterator
from inspect import Parameter
from typing import Any, get_args, get_origin

from rledger._values import Error

_CLASSES = {
    "pydantic_ai.RunContext",
    "langchain_core.RunnableConfig",
    "langchain_core.InjectedToolArg",  # The base of InjectedToolCallId, InjectedState and InjectedStore.
    "langchain_core._DirectlyInjectedToolArg",
    "langchain_core.BaseCallbackManager",
    "langchain_core.BaseRunManager",
    "langgraph.ToolRuntime",
    "mcp.Context",
}
_WRITTEN = re.compile(r"\b(RunContext|RunnableConfig|ToolRuntime|Injected\w+)\b")
_NAMES = ("tool_call_id", "callbacks", "run_manager")


def refuse(tool: str, parameter: Parameter, hint: Any) -> None:
    """`hint` is the annotation, which is text if it could not be resolved, or the class of a value that was given."""
    if parameter.name in _NAMES or (_WRITTEN.search(hint) if isinstance(hint, str) else _CLASSES & {*_names_in(hint)}):
        raise Error(
            f"the tool {tool!r} cannot take {parameter.name!r}, which a framework fills in and a runner could not; "
            "take that in an unguarded tool, and have it call this one with plain arguments"
        )


def _names_in(hint: Any) -> Iterator[str]:
    """The classes of a hint, of its parts and of its `Annotated` marks, each as `package.Class`."""
    own = get_origin(hint) or hint
    for kind in (own if isinstance(own, type) else type(own)).__mro__:
        yield f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
    for part in get_args(hint):
        yield from _names_in(part)
