"""A server that is upgraded, and a tools file or a payload that is edited, while there are actions."""

from tests.cli.gateway.rig import REFUND, in_a_loop, refund, text


@in_a_loop
async def test_a_renamed_tool_keeps_its_ids_with_was(rig):
    async with rig.client('[tools.transfer]\nidentity = ["cents"]') as client:
        first = text(await client.call_tool("transfer", {"cents": 500}))
    async with rig.client('[tools.refund]\nidentity = ["cents"]\nwas = "transfer"') as client:
        assert text(await refund(client, "7")) == first
    assert (list(rig.states()), len(rig.logged("calls"))) == (["shop/transfer/500"], 1)


@in_a_loop
async def test_an_argument_that_the_server_would_drop_is_not_sent(rig):
    async with rig.client(f"{REFUND}approval = true") as client:
        assert "no argument 'curency'" in text(await refund(client, "7", curency="EUR"))
        await refund(client, "7")
        rig.decide("shop/refund/7/1", "amend", "--set", "cent:=50")
        rig.decide("shop/refund/7/1", "approve")
        assert "no argument 'cent'" in text(await refund(client, "7")) and rig.logged("effects") == []
        rig.decide("shop/refund/7/1", "amend", "--set", "cent:=null", "--set", "cents:=50")
        rig.decide("shop/refund/7/1", "approve")
        await refund(client, "7")
    assert [(each["cents"], "cent" in each) for each in rig.logged("effects")] == [(50, False)]


@in_a_loop
async def test_a_changed_destination_is_not_called_an_outage(rig):
    async with rig.client(f"{REFUND}approval = true") as client:
        await refund(client, "7")
    async with rig.client(f'{REFUND}to = "bank"') as client:
        said = text(await refund(client, "7"))
    assert "must keep it" in said and "out of reach" not in said and rig.logged("effects") == []


@in_a_loop
async def test_a_name_whose_accent_an_editor_has_saved_in_another_way_keeps_its_ids(rig):
    for name in ("sh\\u00f6p", "sho\\u0308p"):
        async with rig.client(f'name = "{name}"\n{REFUND}') as client:
            await refund(client, "7")
    assert len(rig.logged("effects")) == 1
