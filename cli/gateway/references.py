"""A look-up tool's answer as a list of references. An empty list may permit a retry, so anything unclear raises."""

import re
from typing import Any

import msgspec
from mcp import types

from cli.gateway.results import text_of

# Beside an empty list, such a field says that the search failed or did not finish. Names are in lower case letters.
_DOUBT_IF_SET = re.compile(
    r"(is)?errors?(message|code)?|warnings?|hasmore|hasnext\w*|next\w*|incomplete\w*|partial|truncated"
)
_DOUBT_IF_FALSE = ("ok", "success")


class UnclearAnswerError(Exception):
    pass


def references_in(result: types.CallToolResult, path: str | None) -> list[str | int]:
    """`path` has the fields that lead to the list of matches, and then those that lead to a match's reference."""
    if result.is_error:
        raise UnclearAnswerError(f"the look-up failed: {text_of(result)}")
    fields = path.split(".") if path else []
    value, around = _json_of(result, fields), []
    while fields and isinstance(value, dict) and fields[0] in value:
        around.append(value)
        value = value[fields.pop(0)]
    if not isinstance(value, list):
        raise UnclearAnswerError(f"the look-up's answer has no list {f'at {path!r}' if path else 'of references'}")
    if not value and (doubt := next(filter(None, map(_doubt_in, around)), None)):
        raise UnclearAnswerError(f"the look-up's list is empty, but its {doubt!r} says that it may be incomplete")
    return [_reference_of(match, fields) for match in value]


def _json_of(result: types.CallToolResult, fields: list[str]) -> Any:
    value = result.structured_content
    if isinstance(value, dict) and value.keys() == {"result"} and fields[:1] != ["result"]:
        value = value["result"]  # The Python SDK wraps whatever is no object.
    elif value is None and len(result.content) == 1:
        value = text_of(result)
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (msgspec.DecodeError, RecursionError):
        raise UnclearAnswerError("the look-up's answer is not JSON") from None


def _doubt_in(holder: dict[str, Any]) -> str | None:
    for name, value in holder.items():
        word = re.sub("[^a-z]", "", name.lower())
        if (value and _DOUBT_IF_SET.fullmatch(word)) or (value is False and word in _DOUBT_IF_FALSE):
            return name
        if word == "status" and str(value).lower() in ("error", "fail", "failed", "failure"):
            return name
    return None


def _reference_of(match: Any, fields: list[str]) -> str | int:
    for name in fields:
        match = match.get(name) if isinstance(match, dict) else None
    if type(match) is int or (isinstance(match, str) and match.strip()):
        return match
    raise UnclearAnswerError("a match in the look-up's answer has no reference; check `references` in the tools file")
