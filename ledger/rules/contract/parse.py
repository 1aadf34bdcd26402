"""A contract's TOML: read, checked, and written out in full."""

import re
from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec.structs import asdict, fields

from ledger.rules.contract.model import Contract, Destination, Operations, Owners, Role, Workflow
from ledger.rules.contract.statement import RowStatus, StatementOptions
from ledger.rules.contract.toml import from_toml
from ledger.rules.events.times import TICK
from ledger.rules.events.types import MAX_EVENT_BYTES

T = TypeVar("T", bound=msgspec.Struct)

MAX_CONTRACT_BYTES = MAX_EVENT_BYTES
SECTIONS: dict[str, type[msgspec.Struct]] = {
    "destinations": Destination,
    "workflows": Workflow,
    "owners": Owners,
    "operations": Operations,
    "roles": Role,
}
DURATION = r"^(?:\s*[0-9]{1,12}(?:\.[0-9]{1,6})?\s*(?:ms|s|m|h|d))+\s*$"

_UNITS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1_000, "ms": 1}
_PART = re.compile(r"([0-9.]+)\s*(ms|s|m|h|d)")
_LONGEST_DAYS = 36_500
_FORMS = {
    "same": 'write true, or a list of fields such as ["cents"]',
    "approval_over": "write fields with amounts of 0 or more, such as { cents = 100000 }",
    "compare": 'write fields with their columns, such as { cents = "Amount" }',
    "status_means": 'write words with their meanings, such as { settled = "booked" }',
}
_NEVER_ZERO = ("lease", "respond_within", "stall_after", "approval_lifetime", "resource_period")


class ContractError(ValueError):
    """The text is not a valid contract. The message names the key, and says what to write."""


def parse_duration(text: object) -> timedelta:
    if not isinstance(text, str) or not re.match(DURATION, text):
        raise ValueError(f'{text!r} is no duration: write a number and a unit (ms, s, m, h, d), such as "90s"')
    milliseconds = sum(Decimal(number) * _UNITS[unit] for number, unit in _PART.findall(text))
    if milliseconds > _LONGEST_DAYS * _UNITS["d"]:
        raise ValueError(f"{text!r} is longer than {_LONGEST_DAYS:,} days")
    return timedelta(microseconds=int(milliseconds * 1000))


def duration_text(duration: timedelta) -> str:
    milliseconds = Decimal(duration // TICK) / 1000
    for unit, size in _UNITS.items():
        if milliseconds and milliseconds % size == 0:
            return f"{milliseconds // size}{unit}"
    return f"{milliseconds}ms" if milliseconds else "0s"


def is_duration(kind: object) -> bool:
    return kind is timedelta or timedelta in get_args(kind)


def read_contract(text: str) -> Contract:
    """Reads a contract that is about to be applied, with all of today's limits and checks."""
    if len(text.encode()) > MAX_CONTRACT_BYTES:
        raise ContractError(f"a contract may have at most {MAX_CONTRACT_BYTES:,} bytes")
    contract = read_stored_contract(text)
    _check_owners(contract)
    for name, workflow in contract.workflows.items():
        if workflow.resource_limit is not None and workflow.resource_period is None:
            raise ContractError(f'workflows.{name}.resource_limit needs a resource_period, such as "1h"')
    return contract


def read_stored_contract(text: str) -> Contract:
    """Old contracts must stay readable, so add no check here. A new or tighter check goes into `read_contract`."""
    document = _document(text)
    _check_keys(document, SECTIONS, "")
    return Contract(
        destinations=_inheriting(document, "destinations", Destination),
        workflows=_inheriting(document, "workflows", Workflow),
        owners=_named(document, "owners"),
        operations=Operations(**_table(document.get("operations", {}), Operations, "operations")),
        roles={name: Role(**table) for name, table in _named(document, "roles").items()},
    )


def is_blank(text: str) -> bool:
    """Whether it has only space and comments. That is what arrives when a command that was piped in has failed."""
    return not _document(text)


def _document(text: str) -> dict[str, Any]:
    try:
        return from_toml(text)
    except ValueError as error:
        raise ContractError(f"not TOML: {error}") from None


def tables(contract: Contract) -> dict[str, Any]:
    """The contract as TOML's values, with every default that applies."""

    def plain(table: dict[str, Any]) -> dict[str, Any]:
        return {key: written(value) for key, value in table.items() if value is not None}

    def written(value: Any) -> Any:
        if isinstance(value, StatementOptions):
            return plain(asdict(value))
        return duration_text(value) if isinstance(value, timedelta) else value

    owners = {"default": {}, **contract.owners} | {"default": asdict(contract.owners_of("default", "default"))}
    return {
        "destinations": {n: plain(asdict(contract.destination(n))) for n in ("default", *contract.destinations)},
        "workflows": {n: plain(asdict(contract.workflow(n))) for n in ("default", *contract.workflows)},
        "owners": {name: plain(table) for name, table in owners.items()},
        "operations": plain(asdict(contract.operations)),
        "roles": {name: asdict(role) for name, role in contract.roles.items()},
    }


def _inheriting(document: dict[str, Any], section: str, kind: type[T]) -> dict[str, T]:
    stated = _named(document, section)
    return {name: kind(**_merged(stated.get("default", {}), table)) for name, table in stated.items()}


def _merged(default: dict[str, Any], table: dict[str, Any]) -> dict[str, Any]:
    """The keys of a `statement` table are inherited one by one, as all others are."""
    merged = default | table
    if "statement" in merged:
        merged["statement"] = StatementOptions(**default.get("statement", {}) | table.get("statement", {}))
    return merged


def _named(document: dict[str, Any], section: str) -> dict[str, dict[str, Any]]:
    named = document.get(section, {})
    if not isinstance(named, dict) or not all(isinstance(table, dict) for table in named.values()):
        example = "NAME" if section == "roles" else "default"
        raise ContractError(f"{section} holds named tables: put its keys under [{section}.{example}]")
    return {name: _table(table, SECTIONS[section], f"{section}.{name}") for name, table in named.items()}


def _table(table: object, kind: type[msgspec.Struct], place: str) -> dict[str, Any]:
    """The keys that the table states, checked and converted."""
    if not isinstance(table, dict):
        raise ContractError(f"{place} must be a table: write [{place}]")
    types = _types(kind)
    _check_keys(table, types, f" in [{place}]")
    stated = {}
    for key, value in table.items():
        if StatementOptions in get_args(types[key]):
            stated[key] = _table(value, StatementOptions, f"{place}.{key}")
            continue
        try:
            stated[key] = _value(key, value, types[key])
        except ValueError as error:
            raise ContractError(f"{place}.{key}: {error}") from None
    return stated


@cache
def _types(kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in fields(kind)}


def _value(key: str, value: Any, kind: Any) -> Any:
    if is_duration(kind):
        duration = parse_duration(value)
        if key in _NEVER_ZERO and not duration:
            raise ValueError("it must be longer than zero")
        return duration
    inner = get_args(kind)[0] if get_origin(kind) in (tuple, Union) else kind
    if key == "status_means" and isinstance(value, dict):
        value = {word: _word(meaning, RowStatus) for word, meaning in value.items()}
    if get_origin(inner) is Literal:
        value = [_word(each, inner) for each in value] if isinstance(value, list) else _word(value, inner)
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise ValueError(_FORMS.get(key, str(error))) from None


def _word(value: object, literal: Any) -> str:
    """One of a fixed set of words, in any letter case."""
    if (word := str(value).lower()) not in get_args(literal):
        words = (each if each.isidentifier() else repr(each) for each in get_args(literal))
        raise ValueError(f"{value!r} is not one of {', '.join(words)}")
    return word


def _check_keys(table: dict[str, Any], known: Iterable[str], place: str) -> None:
    for key in table:
        if key not in known:
            nearest = get_close_matches(key.lower()[:100], known, 1, 0)[0]
            raise ContractError(f"unknown key {key!r}{place}; the nearest known one is {nearest!r}")


def _check_owners(contract: Contract) -> None:
    if not contract.roles:
        return
    for table in ("default", *contract.owners):
        owners = contract.owners_of(table, table)
        for key in ("owner", "backup", "escalate_to"):
            if (name := getattr(owners, key)) not in contract.roles:
                raise ContractError(f"owners.{table}.{key} is {name!r}, which is no role: add [roles.{name}]")
