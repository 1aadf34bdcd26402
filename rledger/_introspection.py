"""Looks at other libraries' objects by their attributes and their classes' names, so that none is imported."""

import inspect
from collections.abc import Awaitable, Mapping
from concurrent.futures import Future
from types import FrameType, NoneType
from typing import Any

_STATUS_NAMES = ("status_code", "http_status", "status")
_MISSING = object()
_PLAIN_TYPES = (str, dict, NoneType, int, bool, float)


def is_plain(value: object) -> bool:
    """Whether it is of a built-in type that has no attributes worth looking at. A subclass may have some."""
    kind = type(value)
    return type(kind) is type and kind in _PLAIN_TYPES  # Another metaclass could claim to equal anything.


def attribute(value: object, *path: str) -> Any:
    """`attribute(error, "response", "headers")` is `error.response.headers`, or None if that fails in any way."""
    try:
        for name in path:
            value = getattr(value, name)
    except Exception:
        return None
    return value


def item(value: Any, *path: str) -> Any:
    """As `attribute`, for nested mappings."""
    try:
        for name in path:
            value = value.get(name) if isinstance(value, Mapping) else None
    except Exception:
        return None
    return value


def declares(value: object, name: str) -> bool:
    """Unlike `hasattr`, it runs none of the object's code, so a lazy object loads nothing."""
    if is_plain(value):
        return hasattr(value, name)
    return inspect.getattr_static(value, name, _MISSING) is not _MISSING


def is_response(value: object) -> bool:
    """An HTTP response has headers as well as a status. A payment or an order has only a status."""
    return declares(value, "headers") and any(declares(value, name) for name in (*_STATUS_NAMES, "code"))


def error_status(holder: object) -> int | None:
    """The HTTP status of a response or an exception, if it has one that is not a success."""
    # Many exceptions have a `code` that has nothing to do with HTTP.
    for name in (*_STATUS_NAMES, "code") if is_response(holder) else _STATUS_NAMES:
        status = attribute(holder, name)
        if isinstance(status, int):
            return int(status) if 300 <= status <= 599 else None
    return None


def never_ran(result: object) -> bool:
    """Whether it is work that is still to be done. A coroutine is closed, so that Python does not warn of it too."""
    if is_plain(result):
        return False
    if inspect.iscoroutine(result):
        result.close()
    if class_names(result) & {"contextlib._GeneratorContextManager", "contextlib._AsyncGeneratorContextManager"}:
        return True  # Such as `httpx.stream(…)`, which sends nothing until it is entered.
    return isinstance(result, Awaitable | Future) or inspect.isgenerator(result) or inspect.isasyncgen(result)


def class_names(value: object) -> set[str]:
    """Its class and that class's bases, each named as `package.Class`."""
    return {f"{str(kind.__module__).partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__}


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
