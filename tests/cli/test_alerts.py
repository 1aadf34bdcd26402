import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner
from standardwebhooks import Webhook, WebhookVerificationError

from cli.main import main
from tests.consumers.alerts.receiver import SECRET, TOKEN, fail, receiving
from tests.story import Story


@pytest.fixture
def receiver():
    with receiving() as running:
        yield running


@pytest.fixture
def store(tmp_path):
    fail(Story(tmp_path / "ledger.db"), "A", "0:00")
    return str(tmp_path / "ledger.db")


def variables(store, receiver):
    return {"RLEDGER_STORE": store, "RLEDGER_WEBHOOK": receiver.url, "RLEDGER_WEBHOOK_SECRET": SECRET}


def run(env, *arguments):
    return CliRunner().invoke(main, arguments, env=env, catch_exceptions=False)


@contextmanager
def running(env, *arguments):
    """A process that has started, and that ends cleanly with the block."""
    command = [sys.executable, "-c", "from cli.main import main; main()", *arguments]
    with subprocess.Popen(command, env=os.environ | env, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.greeting = process.stderr.readline()
            yield process
        finally:
            process.terminate()
            said = process.communicate(timeout=30)[1]
    assert process.returncode == 0, said
    assert TOKEN not in said
    assert SECRET not in said


def test_200_cases_with_one_cause_send_one_signed_alert_across_a_restart(location, receiver):
    story, env = Story(location), variables(location, receiver)
    fail(story, range(200), "0:00")
    with running(env, "alerts"), running(env, "alerts"):
        assert receiver.arrived.acquire(timeout=30)
    assert run(env, "rebuild").exit_code == 0

    # A second cause shows that the restarted process has looked.
    fail(story, ["other"], "0:00", destination="bank")
    with running(env, "alerts"):
        assert receiver.arrived.acquire(timeout=30)
    assert run(env, "alerts", "--once", "--json").stdout == "[]\n"

    verified = [Webhook(SECRET).verify(body, headers)["data"] for headers, body in receiver.requests]
    assert [(each["blocker"], each["count"]) for each in verified] == [
        ("permission_denied@erp", 200),
        ("permission_denied@bank", 1),
    ]
    headers, body = receiver.requests[0]
    with pytest.raises(WebhookVerificationError):
        Webhook(SECRET).verify(body.replace(b"200", b"201"), headers)


def test_serve_sends_alerts_that_link_to_its_own_console(store, receiver):
    with running(variables(store, receiver), "serve", "--port", "0") as server:
        assert receiver.arrived.acquire(timeout=30)
    [body] = receiver.bodies
    assert body["data"]["link"] == f"{server.greeting.split()[-1]}/blocker?id=permission_denied%40erp"


def test_a_dry_run_needs_no_webhook_and_changes_nothing(store, receiver):
    shown = run({"RLEDGER_STORE": store}, "alerts", "--dry-run", "--now", "2026-03-02T09:02:00Z")
    assert shown.stdout == (
        "New blocker: permission_denied@erp holds 1 case, the oldest for 2 min."
        " Owner: operations, due 2026-03-02T13:00:00Z. Restore access to the destination, then retry.\n"
    )
    sent = run(variables(store, receiver), "alerts", "--once", "--json")
    assert json.loads(sent.stdout) == receiver.bodies != []


def test_once_fails_while_an_alert_is_undelivered(store, receiver):
    receiver.answers = [(404, {})]
    failed = run(variables(store, receiver), "alerts", "--once")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert failed.stderr == "Error: the webhook answered 404; 1 not delivered yet, and kept for a later run\n"


def test_a_webhook_that_speaks_no_tls_is_reported_without_its_url(store, receiver):
    failed = run(variables(store, receiver), "alerts", "--once", "--webhook", receiver.url.replace("http:", "https:"))
    assert failed.exit_code == 1
    assert "could not be reached (ConnectError)" in failed.stderr
    assert TOKEN not in failed.output


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"RLEDGER_WEBHOOK": None}, 2, "set RLEDGER_WEBHOOK"),
        ({"RLEDGER_WEBHOOK": f"127.0.0.1/{TOKEN}"}, 1, "the webhook must be an http:// or https:// URL"),
        ({"RLEDGER_WEBHOOK": f"http://127.0.0.1:{TOKEN}"}, 1, "the webhook must be"),
        ({"RLEDGER_WEBHOOK_SECRET": None}, 1, "RLEDGER_WEBHOOK_SECRET must hold"),
        ({"RLEDGER_WEBHOOK_SECRET": "whsec_c2hvcnQ="}, 1, "at least 24 bytes"),
        ({"RLEDGER_WEBHOOK_SECRET": f"é {TOKEN * 3}"}, 1, "in base64"),
        ({"RLEDGER_CONSOLE_URL": "javascript:x"}, 1, "the console's address must be"),
    ],
)
def test_a_wrong_setting_is_named_and_not_quoted(store, receiver, change, status, message):
    refused = run(variables(store, receiver) | change, "alerts", "--once")
    assert (refused.exit_code, receiver.requests) == (status, [])
    assert message in refused.stderr
    assert TOKEN not in refused.output
