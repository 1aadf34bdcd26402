"""A field's value from what a person typed, at the command line or into a form."""

from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from ledger.rules.events.values import from_json


def typed(name: str, text: str, old: Any = None) -> Any:
    """The value must have the JSON type of `old`, or `ValueError` is raised. With no `old`, it is JSON or text."""
    if isinstance(old, str):
        return text
    try:
        value = json_value(text)
    except ValueError:
        value = text
    if old is not None and kind_of(value) != kind_of(old):
        raise ValueError(f"{name} is {kind_of(old)}, and {text!r} is not")
    # An ID such as 12E45 reads as a number, but would not be written back as it was typed.
    return text if old is None and isinstance(value, Decimal) and str(value) != text else value


def json_value(text: str) -> Any:
    try:
        return from_json(text)
    except (msgspec.DecodeError, InvalidOperation, RecursionError):
        raise ValueError(f"{text!r} is not JSON") from None


def kind_of(value: Any) -> str:
    kinds = {bool: "true or false", list: "a JSON array", dict: "a JSON object", str: "text", type(None): "null"}
    return kinds.get(type(value), "a number such as 1250.50")
