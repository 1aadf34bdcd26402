"""JSON Schemas of an event and of the contract, made from the types that the readers use.

They accept all that the readers accept. The readers check a little more: sizes, and what relates one field to another.
"""

from typing import Any

import msgspec
from msgspec.structs import fields

from ledger.rules.choices import CHOICES
from ledger.rules.contract.parse import DURATION, SECTIONS, duration_text, is_duration
from ledger.rules.events.decode import Envelope
from ledger.rules.events.types import NO_CONTROLS, TYPES, Callback

Schema = dict[str, Any]

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_TIME = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}[Tt ][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?([Zz]|[+-][0-9]{2}:?[0-9]{2})$"
_NULL = {"type": "null"}


def event_schema() -> Schema:
    _, definitions = msgspec.json.schema_components([Envelope, *TYPES.values()])
    for definition in definitions.values():
        for name, member in (members := definition["properties"]).items():
            _loosen(member)
            if name == "sources":
                member["additionalProperties"] = _or_null(member["additionalProperties"])
            if name not in definition["required"]:
                members[name] = _or_null(member)
    definitions["Decision"]["properties"]["reason"]["pattern"] = r"\S"
    definitions["Decision"]["allOf"] = [
        {"if": {"properties": {"choice": {"pattern": f"^{_any_case(name)}$"}}}, "then": {"required": [choice.requires]}}
        for name, choice in CHOICES.items()
        if choice.requires
    ]
    envelope = definitions.pop("Envelope")
    envelope["properties"]["type"] = {"type": "string", "anyOf": [{"enum": list(TYPES)}, _type_pattern(*TYPES)]}
    subject = envelope["properties"]["subject"] | {"not": {"type": "string", "pattern": r"^\$"}}
    envelope["properties"]["subject"] = {"description": "The action's ID. A callback needs none."}
    envelope["required"].remove("subject")
    envelope["if"] = {"properties": {"type": _type_pattern(Callback.TYPE)}}
    envelope["else"] = {"properties": {"subject": subject}, "required": ["subject"]}
    by_type = [
        {"if": {"properties": {"type": _type_pattern(name)}}, "then": _data(kind.__name__, definitions)}
        for name, kind in TYPES.items()
    ]
    return {"$schema": _DRAFT, **envelope, "title": "Recovery Ledger event", "allOf": by_type, "$defs": definitions}


def _data(name: str, definitions: dict[str, Schema]) -> Schema:
    data = {"$ref": f"#/$defs/{name}"}
    if not definitions[name]["required"]:
        return {"properties": {"data": _or_null(data)}}
    return {
        "if": {"properties": {"data_base64": {"type": "string"}}, "required": ["data_base64"]},
        "else": {"properties": {"data": data}, "required": ["data"]},
    }


def contract_schema() -> Schema:
    _, definitions = msgspec.json.schema_components(list(SECTIONS.values()))
    definitions["Destination"]["properties"]["statement"] = _statement(definitions["StatementOptions"])
    sections: Schema = {}
    for section, kind in SECTIONS.items():
        table = definitions[kind.__name__]
        for field in fields(kind):
            if is_duration(field.type):
                default = {} if field.default is None else {"default": duration_text(field.default)}
                table["properties"][field.name] = {"type": "string", "pattern": DURATION, **default}
            _loosen(table["properties"][field.name], numbers_are_names=False)
        table["additionalProperties"] = False
        sections[section] = table if section == "operations" else {"type": "object", "additionalProperties": table}
    title = "Recovery Ledger contract"
    return {"$schema": _DRAFT, "title": title, "type": "object", "properties": sections, "additionalProperties": False}


def _statement(table: Schema) -> Schema:
    for member in table["properties"].values():
        _loosen(member, numbers_are_names=False)
    return table | {"additionalProperties": False}


def _loosen(schema: Schema, *, numbers_are_names: bool = True) -> None:
    """Makes the schema accept what the readers do: integers as names, any letter case, and a space for a time's T."""
    for inner in (*schema.get("anyOf", ()), schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            _loosen(inner, numbers_are_names=numbers_are_names)
    if words := schema.pop("enum", None):
        schema["anyOf"] = [{"enum": words}, {"type": "string", "pattern": f"^({'|'.join(map(_any_case, words))})$"}]
    if schema.get("format") == "date-time":
        del schema["format"]
        schema["pattern"] = _TIME
    if schema.get("pattern") == NO_CONTROLS:
        schema["type"] = ["string", "integer"] if numbers_are_names else "string"


def _or_null(schema: Schema) -> Schema:
    return schema if not schema or _NULL in schema.get("anyOf", ()) else {"anyOf": [schema, _NULL]}


def _type_pattern(*names: str) -> Schema:
    return {"pattern": rf"(^|\.)({'|'.join(map(_any_case, names))})$"}


def _any_case(word: str) -> str:
    return "".join(f"[{each}{each.upper()}]" if each.isalpha() else each.replace(".", r"\.") for each in word)
