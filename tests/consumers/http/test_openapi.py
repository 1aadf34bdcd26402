import os
import subprocess
import sys

import pytest

from ledger.store import tokens
from tests.serving import envelope

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


@pytest.mark.soak
def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_document(server, tmp_path):
    """RLEDGER_TEST_EXAMPLES makes it a long run. Its output names the seed."""
    server.client("bot", "publish").post("/v1/events", json=envelope("action.prepared", "0"))
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--checks", CHECKS]
    command += ["--phases", "fuzzing", "--max-examples", os.environ.get("RLEDGER_TEST_EXAMPLES", "30")]
    command += ["--header", f"Authorization: Bearer {server.token('ops', *tokens.SCOPES)}"]
    run = subprocess.run([*command, "--suppress-health-check", "all"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert len(list(server.ledger.scan())) > 10


def test_the_schemas_keep_the_names_that_generated_clients_have(server):
    published = """Answer Asked Blocker DeadLetterRow Decision DecisionCall Due EarlierKey Envelope Event
        ExceptionPacket Failed FailureCall Health Heartbeat Listed Note Offer Orders Packet
        Page_projections.queries.Blocker_ Page_projections.queries.DeadLetterRow_ Page_projections.queries.Listed_
        Permit PermitCall Prepared Problem Prohibition Provided PublicVerdict Raised Readback ReadbackCall Replayed
        Reply Requested Rerun Review Said Sealed Shift SourceChanged Started StepOrders StepPacket StepSpec Succeeded
        SuccessCall Told Tried Turn Usage HeartbeatCall PlanDetails Renewal"""
    schemas = server.client("ops", "read").get("/openapi.json").json()["components"]["schemas"]
    assert set(published.split()) - set(schemas) == set()


def test_a_permits_step_is_a_name_or_a_definition_and_its_answer_can_be_timed(api):
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    shapes = schemas["PermitCall"]["properties"]["step"]["anyOf"]
    assert [each.get("type") or each["$ref"] for each in shapes] == ["string", "#/components/schemas/StepSpec"]
    assert schemas["PermitCall"]["required"] == ["action"]
    assert all({"now", "lease"} <= set(schemas[name]["required"]) for name in ("Permit", "Renewal"))
    assert schemas["PlanDetails"]["properties"].items() <= schemas["Prepared"]["properties"].items()
