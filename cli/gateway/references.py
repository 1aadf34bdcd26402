"""A look-up tool's answer as a list of references. An empty list may permit a retry, so anything unclear raises."""

import re
from typing import Any

import msgspec
from mcp import types

from cli.gateway.results import text_of

# What may stand beside an empty list. Any other field may say that the search failed, or has more pages.
# Names are compared in lower case, with letters only.
_HARMLESS: dict[str, tuple[object, ...]] = {
    "ok|success|complete|islast|islastpage": (True,),
    "hasmore|has(next|previous)(page)?|(is)?(error|truncated)|partial|incomplete(results)?|timedout": (False,),
    "count|total|total(count|items|results|size)|offset": (0,),
    "page|pages|totalpages": (0, 1),
    "status|statuscode": ("ok", "success", 200),
    "object": ("list",),
}
_HARMLESS_WITH_ANY_VALUE = ("url", "limit", "pagesize", "perpage", "requestid")
_EMPTY: tuple[object, ...] = (None, "", [])


class UnclearAnswerError(Exception):
    pass


def references_in(result: types.CallToolResult, path: str | None, asked: dict[str, Any]) -> list[str | int]:
    """`path` has the fields that lead to the list of matches, and then those that lead to a match's reference."""
    if result.is_error:
        raise UnclearAnswerError(f"the look-up failed: {text_of(result)}")
    fields = path.split(".") if path else []
    value = whole = _json_of(result, fields)
    while fields and isinstance(value, dict) and fields[0] in value:
        value = value[fields.pop(0)]
    if not isinstance(value, list):
        raise UnclearAnswerError(f"the look-up's answer has no list {f'at {path!r}' if path else 'of references'}")
    if not value and isinstance(whole, dict) and (doubt := _doubt_in(whole, asked)):
        raise UnclearAnswerError(f"the look-up's list is empty, but its {doubt!r} may say that it is incomplete")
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


def _doubt_in(holder: dict[str, Any], asked: dict[str, Any]) -> str | None:
    """The first field that is not known to be harmless. One that only repeats an argument of the search is."""
    for name, value in holder.items():
        if isinstance(value, dict):
            if inner := _doubt_in(value, asked):
                return inner
        elif not (value in _EMPTY or (name in asked and asked[name] == value) or _is_harmless(name, value)):
            return name
    return None


def _is_harmless(name: str, value: Any) -> bool:
    word, value = re.sub("[^a-z]", "", name.lower()), value.lower() if isinstance(value, str) else value
    known = (each for names, values in _HARMLESS.items() if re.fullmatch(names, word) for each in values)
    return word in _HARMLESS_WITH_ANY_VALUE or any(type(each) is type(value) and each == value for each in known)


def _reference_of(match: Any, fields: list[str]) -> str | int:
    for name in fields:
        match = match.get(name) if isinstance(match, dict) else None
    if type(match) is int or (isinstance(match, str) and match.strip()):
        return match
    raise UnclearAnswerError("a match in the look-up's answer has no reference; check `references` in the tools file")
