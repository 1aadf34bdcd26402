"""`rledger serve` and `rledger tokens`."""

import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.cli.running import Shell, planned
from tests.story import event


@contextmanager
def served(shell, *options, stop=signal.SIGTERM):
    with subprocess.Popen(shell.argv(*options, "serve", "--port", 0), stderr=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stderr.readline().split()[-1], trust_env=False, timeout=60) as client:
                yield client
        finally:
            process.send_signal(stop)
            said = process.communicate(timeout=30)[1]
    assert process.returncode == 0 and "Traceback" not in said, said


def test_revoking_the_last_token_leaves_the_server_closed_across_a_restart(location):
    shell = Shell(location)
    shell.tell("A", planned())
    with served(shell) as api:
        assert api.base_url.host == "127.0.0.1" and api.get("/v1/queue").status_code == 200
        bearer = {"Authorization": f"Bearer {shell('tokens', 'create', 'ops', '--scope', 'read').stdout.strip()}"}
        assert [api.get("/v1/queue", headers=headers).status_code for headers in (bearer, {})] == [200, 401]
        shell("tokens", "revoke", shell.json("tokens", "list")[0]["id"])
        assert api.get("/v1/queue", headers=bearer).status_code == 401
    shell("rebuild")
    with served(shell, stop=signal.SIGINT) as api:
        assert [api.get(path).status_code for path in ("/v1/queue", "/", "/health")] == [401, 303, 200]


def test_a_token_is_shown_once_and_stored_only_as_a_digest(shell):
    shell.tell("A", planned())
    made = shell.json("tokens", "create", "ops", "--scope", "Decide", "--scope", "read")
    secret = made.pop("token").split("_")[-1]
    assert shell.json("tokens", "list") == [made] and made["scopes"] == ["read", "decide"]
    stored = b"".join(file.read_bytes() for file in Path(shell.store).parent.iterdir())
    assert made["id"].encode() in stored and secret.encode() not in stored
    assert secret not in shell("tokens", "list").output
    assert shell.json("tokens", "revoke", made["id"]) == shell.json("tokens", "revoke", made["id"]) != made


def test_a_decider_who_is_in_no_role_is_told(shell):
    shell.apply('[roles.operations]\nmembers = ["ops"]\nmay = ["retry"]')
    assert "none of the contract's roles" in shell("tokens", "create", "opps", "--scope", "decide").stderr
    assert "roles" not in shell("tokens", "create", "ops", "--scope", "decide").stderr


def test_mistakes_get_one_line(shell):
    assert "there is no store" in shell("serve", status=1).stderr
    shell.tell("A", planned())
    assert "has no tokens" in shell("serve", "--host", "192.0.2.1", status=1).stderr
    assert "no token with that ID" in shell("tokens", "revoke", "none", status=1).stderr
    assert "cannot name an actor" in shell("tokens", "create", "", "--scope", "read", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in shell("serve", "--port", taken.getsockname()[1], status=1).stderr


def test_an_erased_action_gives_no_permit_and_still_has_a_page(shell):
    shell.tell("A", planned(), ("0:10", "attempt.succeeded", {"attempt": 1}))
    shell("erase", "A", "--actor", "ops", "--reason", "asked", "--yes")
    with served(shell) as api:
        permit = api.post("/v1/permits", json={"action": "A"})
        assert (permit.status_code, permit.json()["ruling"]) == (409, "erased")
        for path in ("/v1/history?action=A", "/case?action=A", "/case-file?action=A"):
            assert "ops erased the" in api.get(path).text


def test_metrics_give_consumer_lag(shell, broker, topic):
    kafka = ("--kafka", broker.address, "--topic", topic, "--ledger-topic", f"{topic}.ledger")
    broker.create_topic(topic)
    shell.tell("A", planned())
    shell(*kafka, "publish", "-", input=event(*planned(), action="B"))
    with served(shell, *kafka) as api:
        response = api.get("/metrics")
    assert response.headers["content-type"] == "text/plain; version=0.0.4; charset=utf-8"
    assert f'rledger_consumer_lag{{partition="0",topic="{topic}"}} 1.0' in response.text
