"""A function's arguments and result as JSON, and its arguments rebuilt from their annotations."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from pathlib import PurePath
from types import NoneType, SimpleNamespace
from typing import Any, get_type_hints

import msgspec

from rledger._introspection import class_names, declares
from rledger._json import as_read_by_the_ledger, copy_as_json, copy_for_caller, encode_sorted

_PLAIN = (str, int, float, bool, Decimal, NoneType)
_URLS = {"pydantic.AnyUrl", "pydantic_core.Url"}


def hint_of(function: Callable[..., Any], parameter: inspect.Parameter, *, with_marks: bool = False) -> Any:
    """Each is resolved by itself, so that one that cannot be does not spoil the others. That one stays text."""
    if parameter.annotation is parameter.empty:
        return Any
    holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
    try:
        names = getattr(inspect.unwrap(function), "__globals__", {})
        return get_type_hints(holder, names, include_extras=with_marks)["hint"]
    except (NameError, AttributeError, TypeError, SyntaxError):
        return str(parameter.annotation)


def is_plain(value: Any) -> bool:
    """Whether JSON can stand in for it, even without an annotation."""
    if type(value) is dict:
        return all(type(name) is str and is_plain(each) for name, each in value.items())
    return all(map(is_plain, value)) if type(value) in (list, tuple) else type(value) in _PLAIN


def as_json(value: Any, what: str) -> Any:
    """Raises `TypeError` for a kind of value that JSON cannot hold, and `UnreadableError` for one such as NaN."""
    try:
        built = msgspec.to_builtins(value, builtin_types=(Decimal,), str_keys=True, enc_hook=_simpler)
    except UnicodeError:  # `copy_as_json` says so in the guard's words.
        built = value
    recorded = copy_as_json(built, what)
    if isinstance(value, set | frozenset):  # Its order differs from one process to the next.
        return sorted(recorded, key=encode_sorted)
    return recorded


def as_stored(recorded: Any) -> Any:
    """As the ledger would give it to a runner."""
    return copy_for_caller(as_read_by_the_ledger(recorded))


def _simpler(value: Any) -> Any:
    if declares(value, "model_dump"):
        # Pydantic's own JSON would tell 12.5 from 12.50, and have asterisks in place of a secret.
        return value.model_dump(by_alias=True, round_trip=True)
    if isinstance(value, PurePath | IPv4Address | IPv6Address) or class_names(value) & _URLS:
        return str(value)
    raise TypeError(f"it holds a {type(value).__name__}")


def from_json(value: Any, hint: Any) -> Any:
    """Raises `ValueError` if it does not fit. With no hint that can be used, the value stays as JSON has it."""
    if value is None or hint is Any or isinstance(hint, str):
        return value
    if hint is str and type(value) in (int, float, Decimal):
        return str(value)
    try:
        return msgspec.convert(value, hint, strict=False, dec_hook=_build)
    except (TypeError, NameError):  # A type that msgspec does not support, such as a union of models.
        return _build(hint, value) if "pydantic" in sys.modules else value
    except msgspec.ValidationError as error:
        with suppress(Exception):  # Frameworks convert with Pydantic, which takes more, such as "07" for a number.
            return sys.modules["pydantic"].TypeAdapter(hint).validate_python(value)
        raise ValueError(str(error)) from None


def _build(kind: Any, value: Any) -> Any:
    if pydantic := sys.modules.get("pydantic"):
        return pydantic.TypeAdapter(kind).validate_python(value, strict=False)
    return kind(value) if issubclass(kind, PurePath | IPv4Address | IPv6Address) else value


class _Fields(dict[str, Any]):
    original: Any


class _Items(list[Any]):
    original: Any


def recordable(result: Any) -> Any:
    """A result that has Pydantic models as JSON, which a repeat can get. `original` gives the result back."""
    try:
        if is_plain(result) or not _has_models(result):
            return result
        built = as_json(result, "the result")
    except Exception:  # The call has been made, so its result must not be taken for a failure.
        return result
    if not isinstance(built, dict | list | tuple):
        return result
    stand_in = _Fields(built) if isinstance(built, dict) else _Items(built)
    stand_in.original = result
    return stand_in


def _has_models(value: Any) -> bool:
    try:
        msgspec.to_builtins(value, str_keys=True)
    except TypeError:
        return True
    return False


def original(result: Any) -> Any:
    return result.original if isinstance(result, _Fields | _Items) else result
