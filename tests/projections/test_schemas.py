import json
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from ledger.rules.contract.parse import ContractError, read_contract
from ledger.rules.events.decode import UnreadableError, read_event
from projections.render.schemas import contract_schema, event_schema

CLI = Path(__file__).parents[2] / "cli"
EVENTS, CONTRACTS = Draft202012Validator(event_schema()), Draft202012Validator(contract_schema())
DECISION = {"actor": "ops", "reason": "r"}


def event(kind, data=None, **envelope):
    return {"id": "1", "type": kind, "subject": "A", "data": data, **envelope}


def reads(reader, text):
    try:
        reader(text)
    except (UnreadableError, ContractError):
        return False
    return True


def test_both_are_valid_schemas():
    Draft202012Validator.check_schema(event_schema())
    Draft202012Validator.check_schema(contract_schema())


@pytest.mark.parametrize(
    ("valid", "value"),
    [
        (True, event("action.prepared")),
        (True, event("com.acme.Action.Sealed", id=7, subject=8, source=None, traceparent="x")),
        (True, event("action.sealed", time="2026-03-02 09:00:00.5+0100")),
        (True, event("action.prepared", {"priority": "HIGH", "open": None, "sources": {"crm": 3, "erp": None}})),
        (True, event("action.prepared", {"steps": [{"name": 1, "payload": None, "effect": "Payment", "x": 1}]})),
        (True, event("attempt.failed", {"attempt": 1, "step": None, "effect": "None", "retry_after": 1.5})),
        (True, event("readback.recorded", {"result": "Found", "references": [1, "b"]})),
        (True, event("attempt.started", data_base64="eyJhdHRlbXB0IjoxfQ==")),
        (True, event("decision.made", DECISION | {"choice": "Compensate", "with": {"name": "undo"}})),
        (False, event("attempt.faild", {"attempt": 1})),
        (False, event("attempt.failed")),
        (False, event("attempt.failed", {"attempt": None})),
        (False, event("attempt.failed", {"attempt": 1, "status": "504"})),
        (False, event("readback.recorded", {"result": "maybe"})),
        (False, event("action.sealed", time="2026-03-02T09:00:00")),
        (False, event("action.sealed", subject="$contract")),
        (False, event("action.sealed", id="a\n")),
        (False, event("action.sealed", id="a" * 256)),
        (False, event("decision.made", DECISION | {"choice": "assign"})),
        (False, event("decision.made", DECISION | {"choice": "hold", "reason": " "})),
    ],
)
def test_the_schema_and_the_reader_agree_on_an_event(valid, value):
    assert (reads(read_event, json.dumps(value).encode()), EVENTS.is_valid(value)) == (valid, valid)


def test_the_demos_events_are_valid():
    for line in (CLI / "demo/events.jsonl").read_text().splitlines()[:40]:
        EVENTS.validate(json.loads(line))


@pytest.mark.parametrize(
    ("valid", "text"),
    [
        (True, ""),
        (True, (CLI / "commands/admins/starter.toml").read_text()),
        (True, (CLI / "demo/contract.toml").read_text()),
        (True, '[destinations.a]\nlookup = "None"\nsettle = "1h 30m"'),
        (True, '[workflows.a]\napproval_lifetime = "2d"\nmax_model_calls = 0'),
        (False, "[destinations.a]\nsettle = 30"),
        (False, '[destinations.a]\nsetle = "30s"'),
        (False, "[destination.a]"),
        (False, "[owners.a]\nowner = 5"),
        (False, '[roles.operations]\nmay = ["everything"]'),
    ],
    ids=lambda value: str(value)[:30],
)
def test_the_schema_and_the_reader_agree_on_a_contract(valid, text):
    assert (reads(read_contract, text), CONTRACTS.is_valid(tomllib.loads(text))) == (valid, valid)
