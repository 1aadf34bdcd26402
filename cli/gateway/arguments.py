"""A tool's arguments, checked against its input schema."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

import msgspec
from jsonschema import Draft202012Validator, SchemaError, exceptions, validators  # type: ignore[import-untyped]
from referencing import Registry
from referencing.exceptions import Unresolvable

from cli.gateway.tools_file import ToolsFileError
from rledger._json import copy_as_json, encode
from rledger._tools.identity import canonical
from rledger._values import Payload, UnreadableError

_LONGEST_PROBLEM = 300
_OPEN = ("additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "dependentSchemas", "$ref")
_MOST_BYTES = 1_000_000  # An event may have 1 MiB.


class ArgumentError(Exception):
    pass


class Schema:
    def __init__(self, tool: str, schema: dict[str, Any]) -> None:
        kind = validators.validator_for(schema, Draft202012Validator)
        try:
            kind.check_schema(schema, format_checker=None)
        except SchemaError as error:
            raise ToolsFileError(f"the server's input schema for {tool!r} is not valid: {error.message}") from None
        # With an empty registry, no `$ref` is fetched from the network.
        self._validator = validators.extend(kind, {"pattern": _pattern})(schema, registry=Registry())
        self.properties: dict[str, Any] = schema.get("properties", {})
        # Most servers drop an argument that they do not know. A mistyped amount must not be lost in that way.
        self._takes_others = "properties" not in schema or any(schema.get(word) not in (None, False) for word in _OPEN)
        self.required: list[str] = schema.get("required", [])
        self._defaults = {
            name: each["default"]
            for name, each in self.properties.items()
            if isinstance(each, dict) and each.get("default") is not None
        }

    def checked(self, arguments: Payload) -> Payload:
        """The arguments as they can be sent. Where the schema wants 7 and gets "7", or the reverse, that is mended."""
        arguments = _sendable(arguments)
        for name in () if self._takes_others else sorted(arguments.keys() - self.properties.keys()):
            if arguments.pop(name) is not None:  # An amendment can take a field back only by setting it to null.
                raise ArgumentError(f"the tool has no argument {name[:100]!r}")
        if not (errors := self._errors(arguments)):
            return arguments
        for name in {each.path[0] for each in errors if each.path}:
            mended = arguments | {name: _written_otherwise(arguments[name])}
            if not any(each.path and each.path[0] == name for each in self._errors(mended)):
                arguments = mended
        if error := exceptions.best_match(self._errors(arguments)):
            place = ".".join(map(str, error.absolute_path))
            raise ArgumentError(f"{place}: {error.message}".removeprefix(": ")[:_LONGEST_PROBLEM])
        return arguments

    def with_defaults(self, arguments: Payload, identity: Sequence[str]) -> Payload:
        """A default that the schema itself refuses is left to the server, unless the action's ID needs it."""
        for name, default in self._defaults.items():
            if name not in arguments and (name in identity or not self._errors(arguments | {name: default})):
                arguments = arguments | {name: default}
        return arguments

    def _errors(self, arguments: Payload) -> list[Any]:
        try:
            return list(self._validator.iter_errors(arguments))
        except (Unresolvable, re.error, RecursionError) as error:
            raise ArgumentError(f"they cannot be checked against the server's schema: {error!s:.200}") from None


def without(schema: dict[str, Any], argument: str | None) -> dict[str, Any]:
    shown = dict(schema)
    if "properties" in schema:
        shown["properties"] = {name: each for name, each in schema["properties"].items() if name != argument}
    if "required" in schema:
        shown["required"] = [name for name in schema["required"] if name != argument]
    return shown


def with_floats(value: Any, *, exactly: bool = False) -> Any:
    """The ledger gives 12.50 back as a `Decimal`, which the SDK would send as text."""
    if isinstance(value, dict):
        return {name: with_floats(each, exactly=exactly) for name, each in value.items()}
    if isinstance(value, list):
        return [with_floats(each, exactly=exactly) for each in value]
    if isinstance(value, Decimal) and exactly and Decimal(repr(float(value))) != value:
        raise ArgumentError(f"{value} has more digits than the SDK can send")
    return float(value) if isinstance(value, Decimal) else value


def _sendable(arguments: Payload) -> Payload:
    try:
        copy: Payload = with_floats(copy_as_json(arguments, "the arguments"), exactly=True)
    except UnreadableError as error:
        raise ArgumentError(str(error)) from None
    if len(encode(copy)) > _MOST_BYTES:
        raise ArgumentError(f"they are too large to record, at over {_MOST_BYTES:,} bytes")
    return copy


def _written_otherwise(value: Any) -> Any:
    """A number or a truth value as text, or the reverse, if an action's ID would take the two for equal."""
    if isinstance(value, int | float):
        return canonical(value)
    if isinstance(value, str):
        with suppress(msgspec.DecodeError):
            other = msgspec.json.decode(value, type=int | float | bool)
            return other if canonical(other) == canonical(value) else value
    return value


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[Any]:
    r"""Schemas have JavaScript's patterns. One that Python cannot read, such as `\p{L}`, is left to the server."""
    with suppress(re.error):
        yield from Draft202012Validator.VALIDATORS["pattern"](validator, pattern, instance, schema)
