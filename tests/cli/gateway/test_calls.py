"""What an agent gets, and what the shop does. Effects are counted at the shop."""

import asyncio
import os
import signal
from pathlib import Path

import pytest

from tests.cli.gateway.rig import ABOUT, READBACK, REFUND, in_a_loop, refund, text, until

QUICK = '[destinations.default]\nlease = "1s"\nsettle = "1ms"\nbackoff = "1ms"\nlookup = "authoritative"'


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@in_a_loop
async def test_a_repeat_gets_the_first_result_however_it_is_written(rig, mode):
    async with rig.client(REFUND, mode) as client:
        results = [await refund(client, "7"), await refund(client, 7, "500", part="1"), await refund(client, " 7")]
        other = await refund(client, "7", part=2)
    assert [(each.is_error, text(each), each.structured_content) for each in results] == [
        (False, '{"id": "R-1"}', {"id": "R-1"})
    ] * 3
    assert other.structured_content == {"id": "R-2"} and len(rig.logged("effects")) == 2
    assert rig.states() == {"shop/refund/7/1": "completed", "shop/refund/7/2": "completed"}


@in_a_loop
async def test_a_tool_that_is_wrongly_listed_as_reading_does_pay_twice(rig):
    async with rig.client('[tools.refund]\neffect = "read"') as client:
        await refund(client, "7"), await refund(client, "7")
    assert len(rig.logged("effects")) == 2 and rig.states() == {}


@in_a_loop
async def test_calls_at_once_through_two_gateways_have_one_effect(rig):
    tools = REFUND.replace("wait = 0", "wait = 30")
    async with rig.client(tools) as one, rig.client(tools) as two:
        results = await asyncio.gather(*(refund(client, "7") for client in (one, two) * 4))
    assert set(map(text, results)) == {'{"id": "R-1"}'} and len(rig.logged("effects")) == 1


@in_a_loop
async def test_a_payment_with_other_arguments_halts(rig):
    async with rig.client('name = "outlet"\n' + REFUND) as client:
        await refund(client, "7")
        result = await refund(client, "7", 900)
    assert result.is_error and "other arguments, and that was carried out" in text(result)
    assert text(result).endswith("(Case outlet/refund/7/1)") and len(rig.logged("effects")) == 1


@in_a_loop
async def test_only_listed_tools_are_shown_or_called_and_the_key_is_hidden(rig):
    async with rig.client(REFUND + READBACK + ABOUT) as client:
        guarded, reading = (await client.list_tools()).tools
        refused = [await client.call_tool(name, {}) for name in ("transfer", "find", "Refund")]
        assert rig.logged("calls") == []
        await refund(client, "7")
    assert (guarded.name, guarded.description, reading.name) == ("refund", "Refunds an order.", "about")
    assert list(guarded.input_schema["properties"]) == ["order", "cents", "part", "rate", "note"]
    assert all(each.is_error and text(each).startswith("Refused") for each in refused)
    assert rig.logged("effects")[0]["token"] == rig.shell.json("show", "shop/refund/7/1")["steps"][0]["key"]


@in_a_loop
async def test_wrong_arguments_are_refused_before_anything_is_recorded(rig):
    wrong = [
        ({"cents": 5}, "'order' is a required property"),
        ({"order": " ", "cents": 5}, "order must not be empty"),
        ({"order": "7", "cents": "five"}, "cents: 'five' is not of type 'integer'"),
        ({"order": "7", "cents": "007"}, "cents: '007' is not of type 'integer'"),
        ({"order": "7", "cents": 0}, "cents: 0 is less than the minimum of 1"),
        ({"order": "7", "cents": 5, "token": "mine"}, "the tool has no argument 'token'"),
        ({"order": "7" * 2**20, "cents": 5}, "too large to record"),
    ]
    async with rig.client(REFUND) as client:
        for arguments, said in wrong:
            result = await client.call_tool("refund", arguments)
            assert result.is_error and said in text(result)
        assert (rig.states(), rig.logged("calls")) == ({}, [])
        assert not (await refund(client, "7")).is_error


@pytest.mark.parametrize(
    ("order", "said", "effects"),
    [
        ("lost", "The bank hung up.", 1),
        ("declined", "The card was declined. Ask the bank.", 0),
        ("declined-wordy", "More detail. Ask the bank.", 0),
        ("slow", "the server gave no answer within 0.5 s", 1),
        ("dies", "Connection closed", 1),
    ],
)
@in_a_loop
async def test_an_error_a_timeout_or_a_death_is_unknown_and_is_not_sent_again(rig, order, said, effects):
    async with rig.client(REFUND + "timeout = 0.5\n" * (order == "slow")) as client:
        first, again = await refund(client, order), await refund(client, order)
        assert (len(rig.logged("calls")), len(rig.logged("effects"))) == (1, effects)
        assert not (await refund(client, "next")).is_error
    assert all(each.is_error and text(each).startswith("Outcome unknown") for each in (first, again))
    assert text(first).count(said) == 1
    assert rig.states()[f"shop/refund/{order}/1"] == "outcome_unknown"


@in_a_loop
async def test_a_call_is_cut_off_at_a_lease_that_cannot_be_renewed(rig):
    rig.shell.apply('[destinations.default]\nlease = "1s"\nkey_lifetime = "1d"\nresend_unknown = true')
    async with rig.client(REFUND) as client:
        assert "outlived its permit" in text(await refund(client, "slow"))


@pytest.mark.parametrize("order", ["lost", "dies"])
@in_a_loop
async def test_a_readback_finds_the_effect_and_the_client_takes_a_bare_reference(rig, order):
    async with rig.client(REFUND + READBACK) as client:
        results = [await refund(client, order), await refund(client, order)]
    assert [(each.is_error, text(each)) for each in results] == [(False, "Done. Its reference is R-1")] * 2
    (effect,) = rig.logged("effects")
    assert rig.logged("calls")[1] == {"tool": "find", "order": order, "token": effect["token"]}


@pytest.mark.parametrize(("search_works", "effects"), [(True, 1), (False, 0)])
@in_a_loop
async def test_only_a_clear_absence_permits_a_retry(rig, search_works, effects):
    rig.shell.apply(QUICK)
    if not search_works:
        rig.set("search-is-down")
    async with rig.client(REFUND + READBACK) as client:
        assert "The card was declined." in text(await refund(client, "declined"))
    rig.set("released")
    async with rig.client(REFUND.replace("wait = 0", f"wait = {30 if search_works else 1.5}") + READBACK) as client:
        result = await refund(client, "declined")
    assert (result.is_error, len(rig.logged("effects"))) == (not search_works, effects)


@in_a_loop
async def test_a_look_up_is_given_constants_and_the_calls_own_values(rig):
    arguments = 'arguments = { token = "{token}", limit = 50, order = "{rate}" }'
    async with rig.client(REFUND + READBACK.replace(" }", f", {arguments} }}")) as client:
        await refund(client, "lost")
    assert rig.logged("calls")[1] == {"tool": "find", "token": rig.logged("effects")[0]["token"], "limit": 50}


@pytest.mark.parametrize(("rate", "sent"), [("12.50", [12.5]), ("0.12345678901234567890123", [])])
@in_a_loop
async def test_an_amended_number_is_sent_as_a_number_or_not_at_all(rig, rate, sent):
    async with rig.client(REFUND + "approval = true\nsame = false") as client:
        assert "waits for a person's approval" in text(await refund(client, "7", rate=1.5))
        rig.decide("shop/refund/7/1", "amend", "--set", f"rate={rate}")
        if rig.states() == {"shop/refund/7/1": "awaiting_approval"}:
            rig.decide("shop/refund/7/1", "approve")
        await refund(client, "7", rate=1.5)
    assert [each["rate"] for each in rig.logged("effects")] == sent


@in_a_loop
async def test_the_result_is_recorded_though_the_client_cancels(rig):
    async with rig.client(REFUND, "legacy") as client:
        call = asyncio.create_task(refund(client, "slow"))
        await until(lambda: rig.logged("effects"))
        call.cancel()
        await asyncio.wait([call])
        await client.list_tools()  # The cancellation has arrived by now.
        rig.set("released")
        await until(lambda: rig.states() == {"shop/refund/slow/1": "completed"})
        assert text(await refund(client, "slow")) == '{"id": "R-1"}'


@pytest.mark.parametrize(("flag", "said"), [("broken", "ended before"), ("upgraded", "'refund' has changed")])
@in_a_loop
async def test_a_call_that_finds_the_server_gone_is_not_in_doubt(rig, flag, said):
    async with rig.client(REFUND + ABOUT) as client:
        pid = (await client.call_tool("about")).structured_content["pid"]
        rig.set(flag)
        os.kill(pid, signal.SIGKILL)
        await until(lambda: not Path(f"/proc/{pid}").exists())
        await client.list_tools()
        result, reading = await refund(client, "7"), await client.call_tool("about")
        assert text(result).startswith("Not done yet") and said in text(result) and reading.is_error
        (rig.folder / flag).unlink()
        assert text(await refund(client, "7")) == '{"id": "R-1"}'


@in_a_loop
async def test_a_server_that_exits_on_the_newer_handshake_is_started_again_with_the_older(rig):
    rig.server.append("old")
    async with rig.client(REFUND) as client:
        assert not (await refund(client, "7")).is_error


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@in_a_loop
async def test_resources_prompts_and_instructions_pass_through(rig, mode):
    async with rig.client(ABOUT, mode) as client:
        assert (client.server_info.name, client.instructions) == ("shop", "Be kind.")
        assert [each.uri for each in (await client.list_resources()).resources] == ["shop://terms"]
        assert (await client.read_resource("shop://terms")).contents[0].text == "30 days"
        assert [each.name for each in (await client.list_prompts()).prompts] == ["greet"]
        assert (await client.get_prompt("greet")).messages[0].content.text == "Hello"
