"""Reads JSON without rounding its numbers, compares values by meaning, and sorts names in natural order."""

import re
from collections.abc import Hashable
from decimal import Decimal
from typing import Any

import msgspec

Fields = dict[str, Any]

_DIGITS = re.compile(r"([0-9]+)")

from_json = msgspec.json.Decoder(float_hook=Decimal).decode
to_json = msgspec.json.Encoder(decimal_format="number").encode


def frozen(value: Any) -> Hashable:
    """A hashable form that is equal exactly when the JSON means the same: 12.50 is 12.5, and true is not 1."""
    if isinstance(value, dict):
        return frozenset((name, frozen(member)) for name, member in value.items())
    if isinstance(value, list):
        return ("list", *map(frozen, value))
    if isinstance(value, bool):
        return ("bool", value)
    return value  # type: ignore[no-any-return]


def same(one: Any, other: Any) -> bool:
    return one is other or (one == other and frozen(one) == frozen(other))


def changed_fields(one: Fields, other: Fields) -> list[str]:
    return [name for name in one | other if not (name in one and name in other and same(one[name], other[name]))]


def natural(text: str) -> tuple[list[str | int], str]:
    """A sort key under which "e9" comes before "e10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(_DIGITS.split(text))], text


def depth(value: Any) -> int:
    levels, layer = 0, [value]
    while layer := [each for each in layer if isinstance(each, dict | list)]:
        levels += 1
        layer = [member for each in layer for member in (each.values() if isinstance(each, dict) else each)]
    return levels
