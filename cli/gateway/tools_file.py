"""The file that lists a gateway's tools. What can be checked without the server is checked here."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import fields

from ledger.rules.contract.parse import parse_duration
from ledger.rules.contract.toml import NotUtf8Error, from_toml, text_of_file
from rledger._values import Effect, KeyFormat

S = TypeVar("S", bound=Struct)
Name = Annotated[str, Meta(min_length=1)]
Names = Annotated[list[Name], Meta(min_length=1)]

DEFAULT_TIMEOUT = 60
_MOST_BYTES = 1024 * 1024
_DAY = 86_400
_FORMS = {
    "name": 'write a name in quotes, such as "shop"',
    "tools": "it holds named tables: write [tools.NAME]",
    "identity": 'list the arguments that make two calls the same action, such as ["order"]',
    "to": 'write the name of a destination in the contract, such as "bank"',
    "effect": 'write "none", "read", "reversible", "record", "notification" or "payment"',
    "approval": "write true or false, without quotes",
    "key": 'name the argument that takes the key, such as "idempotency_key"',
    "was": "write the tool's first name, in quotes",
    "same": 'write true, false, or a list of arguments such as ["cents"]',
    "key_format": 'write "uuid" or "hex"',
    "wait": 'write a number of seconds or a duration such as "5s", of at most a day',
    "timeout": 'write a number of seconds or a duration such as "90s", above zero and of at most a day',
    "tool": "write the name of the look-up tool, in quotes",
    "arguments": 'write a table, such as { order = "{order}" }',
    "references": 'write the way to the references in the answer, such as "refunds.id"',
}


class ToolsFileError(Exception):
    """The message names the key, and says what to write."""


class ReadbackEntry(Struct, frozen=True):
    tool: Name
    arguments: dict[str, Any] | None = None
    references: Annotated[str, Meta(pattern=r"^[^.\[\]*]+(\.[^.\[\]*]+)*$")] | None = None


class Entry(Struct, frozen=True):
    """With no `identity`, it is a reading tool."""

    identity: Names | None = None
    to: Name | None = None
    readback: ReadbackEntry | None = None
    effect: Effect = "record"
    approval: bool = False
    key: Name | None = None
    was: Name | None = None
    same: bool | Names | None = None
    key_format: KeyFormat | None = None
    wait: Annotated[float, Meta(ge=0, le=_DAY)] = 5
    timeout: Annotated[float, Meta(gt=0, le=_DAY)] = DEFAULT_TIMEOUT


class ToolsFile(Struct, frozen=True):
    name: Name | None = None
    tools: dict[str, Entry] = {}


def read_tools_file(path: Path) -> ToolsFile:
    with path.open("rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise ToolsFileError(f"it may have at most {_MOST_BYTES:,} bytes")
    try:
        document = from_toml(text_of_file(content))
    except NotUtf8Error as error:
        raise ToolsFileError(str(error)) from None
    except ValueError as error:
        raise ToolsFileError(f"not TOML: {error}") from None
    listed = _table(document, ToolsFile, "")
    if not listed.tools:
        raise ToolsFileError("it lists no tool; add a table [tools.NAME] for each one that the agent may call")
    if listed.name and listed.name != listed.name.strip():  # Whoever tidied it later would change every action's ID.
        raise ToolsFileError("name: remove the spaces around it")
    return listed


def _entry(table: object, place: str) -> Entry:
    entry = _table(table, Entry, place)
    assert isinstance(table, dict)
    if entry.identity is None and entry.effect != "read":
        raise ToolsFileError(
            f'[{place}] needs an identity: {_FORMS["identity"]}. If the tool only reads, write effect = "read"'
        )
    if entry.identity is None and (idle := table.keys() - {"effect", "timeout"}):
        raise ToolsFileError(f"{place}.{min(idle)} needs an identity; without one, a reading tool passes through")
    return entry


def _table(table: object, kind: type[S], place: str) -> S:
    if not isinstance(table, dict):
        raise ToolsFileError(f"{place} must be a table: write [{place}]")
    known, stated = {each.name: each for each in fields(kind)}, {}
    for key, value in table.items():
        if key not in known:
            nearest = get_close_matches(key.lower()[:100], known, 1, 0)[0]
            where = f" in [{place}]" if place else ""
            raise ToolsFileError(f"unknown key {key!r}{where}; the nearest known one is {nearest!r}")
        stated[key] = _value(key, value, known[key].type, f"{place}.{key}".removeprefix("."))
    if missing := [key for key, each in known.items() if each.required and key not in stated]:
        raise ToolsFileError(f"[{place}] needs {missing[0]}: {_FORMS[missing[0]]}")
    return kind(**stated)


def _value(key: str, value: Any, kind: Any, place: str) -> Any:
    if key == "tools" and isinstance(value, dict):
        return {name: _entry(table, f"tools.{name}") for name, table in value.items()}
    if key == "readback":
        return _table({"tool": value} if isinstance(value, str) else value, ReadbackEntry, place)
    try:
        if isinstance(value, str) and key in ("wait", "timeout"):
            value = parse_duration(value).total_seconds()
        elif isinstance(value, str) and key in ("effect", "key_format"):
            value = value.lower()
        return msgspec.convert(value, kind)
    except (ValueError, msgspec.ValidationError):
        raise ToolsFileError(f"{place}: {_FORMS[key]}") from None
