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
        SuccessCall Told Tried Turn Usage"""
    schemas = server.client("ops", "read").get("/openapi.json").json()["components"]["schemas"]
    assert set(published.split()) - set(schemas) == set()
