"""The caller's values as JSON, and back. Fractions travel as `Decimal`, so that an amount keeps every digit."""

import math
from decimal import Decimal
from typing import Any

import msgspec

from rledger._values import Error, UnreadableError

encode = msgspec.json.Encoder(decimal_format="number").encode
encode_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode
_decode = msgspec.json.Decoder(float_hook=Decimal).decode


def copy_as_json(value: Any, what: str) -> Any:
    """A copy made of JSON's types and `Decimal`. `what` names the value in the error."""
    if type(value) is str and value.isascii():  # Other text may have a lone surrogate, which JSON cannot take.
        return value
    try:
        copy = msgspec.to_builtins(value, builtin_types=(Decimal,), str_keys=True)
        _check_finite(copy)
        encode(copy)
    except (TypeError, ValueError, RecursionError, msgspec.EncodeError) as error:
        raise UnreadableError(f"{what} cannot be written as JSON: {error}") from None
    return copy


def as_read_by_the_ledger(copy: Any) -> Any:
    """What `copy_as_json` gave, with every fraction as a `Decimal`."""
    return _decode(encode(copy))


def as_name(value: Any) -> str:
    """An integer becomes its digits, as it does in any event: 184 and "184" are the same ID."""
    name = copy_as_json(value, "an ID or name")
    if type(name) not in (str, int):
        raise Error(f"an ID or name is a string or an integer, not {value!r:.80}")
    return str(name)


def _check_finite(value: Any) -> None:
    if isinstance(value, (dict, list, tuple)):
        for member in value.values() if isinstance(value, dict) else value:
            if member is not None and type(member) not in (str, int):
                _check_finite(member)
    elif (isinstance(value, float) and not math.isfinite(value)) or (
        isinstance(value, Decimal) and not value.is_finite()
    ):
        raise ValueError(f"{value} is not a number that JSON has")


def copy_for_caller(recorded: Any, like: Any = None) -> Any:
    """A copy of recorded JSON, in which each number has the type of the number at the same place in `like`.

    Elsewhere a fraction is a float, which `json.dumps` takes, unless a float would change its digits.
    """
    if isinstance(recorded, dict):
        fields = like if isinstance(like, dict) else {}
        return {name: copy_for_caller(member, fields.get(name)) for name, member in recorded.items()}
    if isinstance(recorded, list):
        items = like if isinstance(like, list | tuple) and like else [None]
        return [copy_for_caller(member, items[min(place, len(items) - 1)]) for place, member in enumerate(recorded)]
    if isinstance(like, Decimal) and type(recorded) in (int, Decimal):
        return Decimal(recorded)
    if isinstance(recorded, Decimal):
        near = Decimal(repr(float(recorded)))
        if near == recorded and (isinstance(like, float) or near.as_tuple() == recorded.as_tuple()):
            return float(recorded)
    return recorded
