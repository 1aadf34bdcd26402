"""Long calls: heartbeats, and the limits on renewing a permit."""

import asyncio
import time
from contextlib import closing

import pytest

import rledger
from projections.opening import open_ledger
from rledger._script import Pause, Permit
from tests.guarding import CONTRACT, LEASE, Shop

RESENDING = 'resend_unknown = true\nkey_lifetime = "1d"\n'


class Beating:
    """A permit's heartbeats, driven by hand on the world's clock."""

    def __init__(self, world, *, renewable=True):
        world.story.tell(None, "action.prepared")
        world.story.tell(None, "attempt.requested", attempt="1")
        self.world, self.permit = world, Permit(world.guard()._connection, "A", "main", "1", LEASE, renewable, LEASE)
        self.script = self.permit.heartbeats()
        self.wanted = next(self.script)

    def until(self, seconds):
        while not isinstance(self.wanted, Pause) or self.world.seconds + self.wanted.seconds <= seconds:
            if isinstance(self.wanted, Pause):
                self.wanted = self.script.send(self.world.sleep(max(self.wanted.seconds, 0)))
                continue
            try:
                self.wanted = self.script.send(self.world.turn(self.wanted.body))
            except rledger.Unavailable as error:
                self.wanted = self.script.throw(error)
        return self.world.types().count("attempt.heartbeat")


def test_heartbeats_renew_a_permit_and_never_beyond_the_ledgers_lease(world):
    beating = Beating(world)
    assert beating.until(3 * LEASE + 1) == 9
    assert LEASE - 1 < beating.permit.left() <= (world.show().not_before - world.story.now).total_seconds()


def test_a_heartbeat_that_is_heard_of_too_late_renews_nothing(world):
    beating = Beating(world)
    world.on_turn = lambda send, body: (send(body), world.sleep(LEASE - 50))[0]
    assert beating.until(LEASE / 2) == 1
    assert beating.permit.expires == LEASE


def test_heartbeats_go_on_after_an_outage(world):
    def down_for_a_while(send, body):
        if world.seconds < 200:
            raise rledger.Unavailable("down")
        return send(body)

    beating, world.on_turn = Beating(world), down_for_a_while
    assert beating.until(LEASE) >= 1
    assert beating.permit.expires > LEASE + 200


def test_where_keys_are_resent_a_call_only_says_that_it_has_overrun(world):
    world.story.apply(CONTRACT + RESENDING)
    beating = Beating(world, renewable=False)
    assert (beating.until(LEASE - 1), beating.until(LEASE + 1), beating.permit.expires) == (0, 1, LEASE)
    assert world.show().state == "in_flight"


def test_a_contract_that_turns_to_resending_ends_the_renewals(world):
    beating = Beating(world)
    world.story.apply(CONTRACT + RESENDING)
    beating.until(LEASE - 1)
    assert beating.permit.expires == LEASE


@pytest.fixture
def store(tmp_path):
    with closing(open_ledger(str(tmp_path / "ledger.db"), create=True)) as ledger:
        yield ledger


def beats(store):
    return sum(entry.data.TYPE == "attempt.heartbeat" for entry in store.case("A").entries)


def test_a_real_thread_beats_beside_a_long_call(store):
    store.apply_contract('[destinations.default]\nlease = "2s"', "ops", "test")

    def call(payload, key):
        for _ in range(600):
            if beats(store) >= 2:
                return "P-1"
            time.sleep(0.05)
        raise TimeoutError

    with rledger.Ledger(store.store.name) as ledger, ledger.action("A") as action:
        assert action.step("pay", call) == "P-1"


def run_async(store, call):
    async def main():
        async with rledger.AsyncLedger(store.store.name) as ledger, ledger.action("A") as action:
            return await action.step("pay", call)

    return asyncio.run(main())


def test_heartbeats_carry_an_async_call_past_its_first_lease(store):
    store.apply_contract('[destinations.default]\nlease = "3s"', "ops", "test")
    assert run_async(store, lambda *_: asyncio.sleep(3.5, "P-1")) == "P-1"
    assert beats(store) >= 2


def test_heartbeats_go_on_while_an_async_call_blocks_its_loop(store):
    store.apply_contract('[destinations.default]\nlease = "2s"', "ops", "test")

    async def call(payload, key):
        for _ in range(200):
            if beats(store):
                return "P-1"
            time.sleep(0.05)
        raise TimeoutError

    assert run_async(store, call) == "P-1"


def test_an_async_call_that_outlives_its_permit_is_cancelled_and_proves_nothing(store):
    store.apply_contract(f'[destinations.default]\nlease = "1500ms"\n{RESENDING}', "ops", "test")
    cancelled = []

    async def call(payload, key):
        try:
            await asyncio.sleep(60)
        except asyncio.CancelledError:
            cancelled.append(key)
            raise rledger.Failed("not_sent") from None

    with pytest.raises(rledger.Halted) as caught:
        run_async(store, call)
    assert (cancelled, caught.value.verdict.state, beats(store)) == (["A:pay:v1"], "outcome_unknown", 0)


def test_a_cancelled_worker_leaves_its_attempt_to_the_lease(world):
    async def main():
        async with world.guard(rledger.AsyncLedger).action("A") as action:
            await action.step("pay", lambda *_: asyncio.current_task().cancel() and asyncio.sleep(60))

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert (world.halt(Shop(world)).verdict.reason, world.show().open) == ("attempt_running", True)


def test_the_async_twin_has_the_same_methods_and_arguments():
    from inspect import getmembers, isfunction, signature

    def surface(kind):
        public = [(name, each) for name, each in getmembers(kind, isfunction) if name[0] != "_"]
        return {name: [(it.name, it.default) for it in signature(each).parameters.values()] for name, each in public}

    assert surface(rledger.AsyncAction) == surface(rledger.Action)
    assert surface(rledger.AsyncLedger) == surface(rledger.Ledger)


def test_the_async_twin_reports_and_compensates(world):
    shop = Shop(world)

    async def main():
        ledger = world.guard(rledger.AsyncLedger)
        async with ledger.action("A") as action:
            await action.step("pay", shop.call)
            await action.model_calls(1)
            await action.source_changed({"order": 2})
            await action.provide({"serial": "S"})
            with pytest.raises(rledger.Halted):
                await action.raise_exception("fraud", category="policy")
        world.decide("compensate", step="pay", **{"with": {"name": "refund"}})
        async with ledger.action((await ledger.due())[0].action) as action:
            await action.compensate("pay", shop.call)

    asyncio.run(main())
    assert world.types()[4:8] == ["usage.recorded", "source.changed", "information.provided", "exception.raised"]
    assert (world.show().state, len(shop.effects)) == ("compensated", 2)
