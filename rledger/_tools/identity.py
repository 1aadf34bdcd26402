"""When two calls of a tool are the same. A model may write one value in several ways, and each must give one ID."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from hashlib import sha256
from typing import Any

from rledger._json import encode_sorted
from rledger._values import Payload

_LONGEST_ID = 255
_LARGEST_EXPONENT = 100


def canonical(value: Any, *, in_any_order: bool = False) -> Any:
    """JSON with every number and truth value as text, so that 7, 7.0, "7" and " 7" are equal.

    Actions' IDs depend on it, so it must never change.
    """
    if isinstance(value, dict):
        return {name: canonical(each, in_any_order=in_any_order) for name, each in value.items() if each is not None}
    if isinstance(value, list | tuple):
        items = [canonical(each, in_any_order=in_any_order) for each in value]
        return sorted(items, key=encode_sorted) if in_any_order else items
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Decimal):
        number = Decimal(str(value)) or Decimal(0)  # Not -0.
        digits = f"{number:f}" if abs(number.adjusted()) < _LARGEST_EXPONENT else str(number)
        return digits.rstrip("0").removesuffix(".") if "." in digits and "E" not in digits else digits
    return value if value is None else unicodedata.normalize("NFC", str(value)).strip()


def missing_from(arguments: Payload, identity: Sequence[str]) -> list[str]:
    """Calls that all left an argument empty would be taken for one action."""
    return [name for name in identity if canonical(arguments.get(name)) in (None, "", [], {})]


def action_id(tool: str, arguments: Payload, identity: Sequence[str]) -> str:
    """Such as `refund/4417`. The arguments go by their names, so the order in which `identity` lists them is free."""
    values = [canonical(arguments[name], in_any_order=True) for name in sorted(identity)]
    if all(isinstance(each, str) and _is_printable(each) for each in values):
        readable = "/".join([tool, *(each.replace("%", "%25").replace("/", "%2F") for each in values)])
        if len(readable) <= _LONGEST_ID:
            return readable
    return f"{tool}/%%{sha256(encode_sorted(values)).hexdigest()[:32]}"


def _is_printable(text: str) -> bool:
    """`isprintable` grows with each version of Unicode, so a newer Python would give another ID. 3.2 is frozen."""
    return text.isprintable() and all(unicodedata.ucd_3_2_0.category(each) != "Cn" for each in text)
