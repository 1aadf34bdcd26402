"""The gateway as a process: its streams, its signals, its runner, and a ledger behind a server."""

import asyncio
import json
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest
from mcp import Client

from cli.gateway.server.transports import way_to
from tests.cli.gateway.rig import ABOUT, REFUND, in_a_loop, refund, text, until
from tests.cli.running import Shell
from tests.serving import serving

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "agent", "version": "1"}}


def send(process, method, params, **id):
    print(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}), file=process.stdin, flush=True)


async def begin_a_slow_refund(rig, process):
    send(process, "initialize", HELLO, id=1)
    assert json.loads(process.stdout.readline())["id"] == 1
    send(process, "notifications/initialized", {})
    send(process, "tools/call", {"name": "refund", "arguments": {"order": "slow", "cents": 500}}, id=2)
    await until(lambda: rig.logged("effects"))


def wait_until_stopping(process):
    for n in range(3, 10_000):
        send(process, "tools/call", {"name": "about"}, id=n)
        if "the gateway is stopping" in process.stdout.readline():
            return


@in_a_loop
async def test_a_client_that_hangs_up_has_its_result_recorded(rig):
    with rig.process(REFUND) as process:
        await begin_a_slow_refund(rig, process)
        process.stdout.close(), process.stdin.close()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.6)
        rig.set("released")
        assert (process.wait(30), process.stderr.read()) == (0, "")
    assert rig.states() == {"shop/refund/slow/1": "completed"}


@in_a_loop
async def test_sigterm_lets_a_call_finish_and_standard_output_has_only_the_protocol(rig):
    with rig.process(REFUND + ABOUT, RLEDGER_LOG_LEVEL="debug") as process:
        await begin_a_slow_refund(rig, process)
        process.terminate()
        wait_until_stopping(process)
        rig.set("released")
        assert process.wait(30) == 0
        assert [json.loads(line)["result"]["structuredContent"] for line in process.stdout] == [{"id": "R-1"}]
    assert rig.states() == {"shop/refund/slow/1": "completed"}


@in_a_loop
async def test_a_second_signal_ends_it_at_once_and_the_next_gateway_does_not_send_again(rig):
    with rig.process(REFUND + ABOUT) as process:
        await begin_a_slow_refund(rig, process)
        process.terminate()
        wait_until_stopping(process)
        process.terminate()
        assert process.wait(30) == -15
    async with rig.client(REFUND) as client:
        assert text(await refund(client, "slow")).startswith("Outcome unknown")
    assert len(rig.logged("effects")) == 1


def test_it_ends_cleanly_with_no_input(rig):
    argv = rig.shell.argv(*rig.words(REFUND))
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, "")
    warning = "Put name = 'shop' into the file: under another name, calls could be repeated."
    assert done.stderr == f"The shop is open.\n{warning}\nServing 1 tool as 'shop' over stdio\n"


@in_a_loop
async def test_an_approved_call_is_carried_out_by_a_gateway_of_that_name_with_no_agent(rig):
    tools = REFUND + "approval = true"
    for name in ("", 'name = "other"\n'):
        async with rig.client(name + tools) as client:
            result = await refund(client, "7", 900 if name else 500)
        assert result.is_error and "waits for a person's approval" in text(result)
    assert rig.logged("calls") == []
    rig.decide("other/refund/7/1", "approve"), rig.decide("shop/refund/7/1", "approve")
    with rig.process(tools) as process:
        await until(lambda: rig.states()["shop/refund/7/1"] == "completed")
        process.stdin.close()
        assert (process.wait(30), process.stdout.read()) == (0, "")
    async with rig.client(tools) as client:
        assert text(await refund(client, "7")) == '{"id": "R-1"}'
    assert [each["cents"] for each in rig.logged("effects")] == [500]


@in_a_loop
async def test_with_a_ledger_behind_a_server_the_child_has_no_token_and_an_outage_stops_calls(rig):
    with ExitStack() as stack:
        served = stack.enter_context(serving(rig.shell.store))
        rig.shell = Shell(served.url)
        variables = {"RLEDGER_TOKEN": served.token("gateway", "publish"), "SHOP_KEY": "k"}
        async with rig.stdio_client(REFUND + ABOUT, **variables) as client:
            assert text(await refund(client, "7", note=(long := "ü" * 100_000))) == '{"id": "R-1"}'
            await asyncio.to_thread(stack.close)
            result = await refund(client, "8")
            environment = (await client.call_tool("about")).structured_content["environment"]
    assert result.is_error and "the ledger that guards this tool is out of reach" in text(result)
    assert [each["note"] for each in rig.logged("effects")] == [long]
    assert environment["SHOP_KEY"] == "k" and "RLEDGER_TOKEN" not in environment


@pytest.mark.parametrize(("store", "passed_on"), [("postgresql:///ledger", False), ("ledger.db", True)])
def test_the_child_gets_postgresqls_password_only_if_it_is_not_the_ledgers(monkeypatch, store, passed_on):
    monkeypatch.setenv("PGPASSWORD", "secret")
    assert ("PGPASSWORD" in way_to(["server"], store).environment) == passed_on


@in_a_loop
async def test_clients_of_both_versions_share_a_gateway_over_http_and_other_sites_are_refused(rig):
    with rig.process(REFUND, "--port", "0") as process:
        assert process.where.startswith("http://127.0.0.1:")
        for mode in ("auto", "legacy"):
            async with Client(process.where, mode=mode) as client:
                assert text(await refund(client, "7")) == '{"id": "R-1"}'
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
        with httpx.Client(trust_env=False, headers={"Accept": "application/json, text/event-stream"}) as web:
            tried = ({}, {"Host": "shop.example"}, {"Origin": "https://shop.example"})
            assert [web.post(process.where, json=hello, headers=each).status_code for each in tried] == [200, 421, 403]
        async with Client(process.where) as client:
            call = asyncio.create_task(refund(client, "slow"))
            await until(lambda: len(rig.logged("effects")) == 2)
            call.cancel()
        process.terminate()
        rig.set("released")
        assert (process.wait(30), process.stdout.read()) == (0, "")
    assert rig.states() == {"shop/refund/7/1": "completed", "shop/refund/slow/1": "completed"}


@in_a_loop
async def test_mcp_server_git_runs_behind_the_gateway_from_a_drafted_file(rig):
    def git(*words):
        return subprocess.run(["git", "-C", repository, *words], check=True, capture_output=True, text=True).stdout

    repository = str(rig.folder / "repository")
    subprocess.run(["git", "init", "--quiet", repository], check=True)
    git("config", "user.name", "Ada"), git("config", "user.email", "ada@example.com")
    rig.server = [sys.executable, "-m", "mcp_server_git", "--repository", repository]
    drafted = subprocess.run(rig.shell.argv("mcp", "init", "--", *rig.server), capture_output=True, text=True).stdout
    commit = '[tools.git_commit]\nidentity = ["repo_path", "message"]'
    async with rig.stdio_client(drafted.replace("# [tools.git_commit]\n# identity = []", commit), "legacy") as client:
        results = []
        for name in ("a", "b"):  # Without the gateway, the second call would commit `b`.
            (rig.folder / "repository" / name).touch(), git("add", name)
            results.append(await client.call_tool("git_commit", {"repo_path": repository, "message": "Add a"}))
        refused = await client.call_tool("git_reset", {"repo_path": repository})
        status = await client.call_tool("git_status", {"repo_path": repository})
    assert text(results[0]) == text(results[1]) and git("rev-parse", "HEAD").strip() in text(results[0])
    assert git("rev-list", "--count", "HEAD") == "1\n"
    assert refused.is_error and "new file:   b" in text(status)
