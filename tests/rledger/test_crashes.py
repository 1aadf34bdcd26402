"""A worker dies, or loses the ledger, at each place where it can. Running the same code again finishes the work."""

import asyncio
import itertools
from contextlib import suppress

import pytest

import rledger
from tests.checking import assert_verifies
from tests.guarding import CONTRACT, LEASE, Shop, World

HOUR = 3600


class Killed(BaseException):
    pass


class Fuse:
    """Counts the moments just before and just after each contact with the outside, and blows at the chosen one."""

    def __init__(self, place):
        self.left, self.blown = place, False

    def around(self, function, blow):
        def fused(*arguments):
            self._pass(blow)
            try:
                return function(*arguments)
            finally:
                self._pass(blow)

        return fused

    def _pass(self, blow):
        self.left -= 1
        if self.left == -1:
            self.blown = True
            raise blow()


def two_steps(world, call, find):
    with world.guard().action("A", workflow="w") as action:
        first = action.step("pay", call, {"sum": 5}, readback=find)
        action.step("tell", call, {"of": first}, readback=find)


def two_async_steps(world, call, find):
    def awaited(function):
        async def run(payload, key):
            return function(payload, key)

        return run

    async def main():
        async with world.guard(rledger.AsyncLedger).action("A", workflow="w") as action:
            first = await action.step("pay", awaited(call), {"sum": 5}, readback=awaited(find))
            await action.step("tell", awaited(call), {"of": first}, readback=awaited(find))

    asyncio.run(main())


def run_until_done(world, flow, call, find):
    for _ in range(12):
        with suppress(Killed):
            try:
                return flow(world, call, find)
            except rledger.Halted as halted:
                world.sleep(halted.retry_in)
    raise AssertionError(f"still {world.show().reason}")


@pytest.mark.parametrize("flow", [two_steps, two_async_steps])
@pytest.mark.parametrize("fault", [None, "lost_request", "lost_response", "late_commit", rledger.Failed(status=429)])
@pytest.mark.parametrize("mishap", ["death", "lost contact"])
def test_each_step_takes_effect_once_wherever_the_mishap_falls(tmp_path, size, flow, fault, mishap):
    # An odd stride meets places both before a contact and after one.
    stride = size(quick=3, full=1) if flow is two_async_steps else 1
    meet_each_mishap(lambda place: tmp_path / f"{place}.db", flow, fault, mishap, stride)


@pytest.mark.soak
@pytest.mark.parametrize("fault", [None, "late_commit"])
def test_each_step_takes_effect_once_on_postgresql_too(postgres, fault):
    meet_each_mishap(lambda _: postgres.create_database(), two_steps, fault, "death", 1)


def meet_each_mishap(new_store, flow, fault, mishap, stride):
    for place in itertools.count(step=stride):
        world, fuse = World(new_store(place), CONTRACT + "max_attempts = 5"), Fuse(place)
        shop = Shop(world, fault)
        call, find = shop.call, shop.find
        if mishap == "death":
            call, find = fuse.around(call, Killed), fuse.around(find, Killed)
        blow = Killed if mishap == "death" else rledger.Unavailable
        world.on_turn = fuse.around(lambda send, body: send(body), blow)
        run_until_done(world, flow, call, find)
        shown, types = world.show(), world.types()
        assert_verifies(world.story.ledger)
        world.story.ledger.close()
        assert [key for key, _ in shop.effects] == ["A:pay:v1", "A:tell:v1"], place
        assert (shown.state, shown.breaches, shown.dead_letters) == ("completed", [], []), place
        assert shown.steps[1].payload == {"of": "P-1"}
        assert [types.count(kind) for kind in ("action.prepared", "step.added", "action.sealed")] == [1, 2, 1]
        if not fuse.blown:
            break
    assert place >= 12


def unreachable(send, body):
    raise rledger.Unavailable("down")


def test_nothing_is_called_while_the_ledger_is_out_of_reach(world):
    shop = Shop(world)
    with pytest.raises(rledger.Unavailable), world.guard().action("A") as action:
        world.on_turn = unreachable
        action.step("pay", shop.call, wait=10)
    assert (shop.calls, round(world.seconds)) == ([], 10)


def test_a_grant_whose_answer_was_lost_is_handed_back_unused(world):
    lost = []

    def lose_the_first_grant(send, body):
        reply = send(body)
        if b'"granted"' in reply and not lost:
            lost.append(reply)
            raise rledger.Unavailable("lost")
        return reply

    world.on_turn, shop = lose_the_first_grant, Shop(world)
    assert (world.halt(shop).verdict.reason, shop.calls) == ("backoff", [])
    assert (world.step(shop, wait=60), len(shop.calls)) == ("P-1", 1)


@pytest.mark.parametrize("flow", [two_steps, two_async_steps])
def test_no_call_begins_under_a_permit_that_expired_on_its_way(world, flow):
    def slow(send, body):
        reply = send(body)
        world.sleep(LEASE if b'"granted"' in reply else 0)
        return reply

    world.on_turn, shop = slow, Shop(world)
    with pytest.raises(rledger.Halted):
        flow(world, shop.call, shop.find)
    assert (shop.calls, world.show().steps[0].tries[0].error) == ([], "not_sent")


@pytest.mark.parametrize("outage", [30, HOUR])
def test_a_result_outlasts_an_outage_and_is_never_replaced_by_a_second_call(world, outage):
    world.story.apply("")  # No readback could settle it here.
    shop, ledger = Shop(world), world.guard()

    def call(payload, key):
        world.on_turn = lambda send, body: send(body) if world.seconds > outage else unreachable(send, body)
        return shop.call(payload, key)

    results = []
    for _ in range(2):
        with suppress(rledger.Unavailable), ledger.action("A") as action:
            results.append(action.step("pay", call))
        world.sleep(outage)
    assert results == ["P-1"] * (2 if outage < 60 else 1)
    assert (len(shop.calls), world.show().state) == (1, "completed")
