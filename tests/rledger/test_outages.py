"""The ledger is away while a call runs."""

import asyncio
import threading
import time
from contextlib import suppress
from datetime import timedelta

import pytest

import rledger
from consumers.http import service
from ledger.intake import Delivery
from ledger.rules.events.values import to_json
from projections.opening import open_ledger
from tests.guarding import CONTRACT, LEASE, SETTLE, Shop
from tests.rledger.test_permits import RESENDING, Beating, beats
from tests.serving import Clock, envelope, serving


def away_until(world, seconds):
    def on_turn(send, body):
        if world.seconds < seconds:
            raise rledger.Unavailable("away")
        return send(body)

    world.on_turn = on_turn


@pytest.mark.parametrize(("a_try_takes", "wait", "tries"), [(0, 0, 3), (6, 0, 2), (30, 0, 1), (30, 100, 4)])
def test_only_quick_failures_are_tried_again_when_the_wait_is_over(world, a_try_takes, wait, tries):
    shop, writes = Shop(world), []

    def locked(send, body):
        if b"attempt.requested" not in body:
            return send(body)
        writes.append(world.sleep(a_try_takes))
        raise rledger.Unavailable("locked")

    world.on_turn = locked
    with pytest.raises(rledger.Unavailable):
        world.step(shop, wait=wait)
    assert (len(writes), shop.calls) == (tries, [])


def test_a_result_is_still_offered_to_a_slow_ledger_for_all_of_the_patience(world):
    shop, lost = Shop(world), []

    def locked_once(send, body):
        if b"attempt.succeeded" in body and not lost:
            lost.append(world.sleep(30))
            raise rledger.Unavailable("locked")
        return send(body)

    world.on_turn = locked_once
    assert (world.step(shop), len(shop.effects), world.show().state) == ("P-1", 1, "completed")


def test_a_worker_that_was_cut_off_is_heard_before_a_rival_calls(world, caplog):
    beating, back = Beating(world), LEASE + SETTLE + 20
    away_until(world, back)
    beating.until(back - 0.05)
    world.sleep(back - world.seconds)
    rival, calls = world.guard(), []
    rival._connection.sleep = lambda seconds: beating.until(world.seconds + seconds)
    with pytest.raises(rledger.Halted) as caught, rival.action("A") as action:
        action.step("main", lambda *_: calls.append(1), readback=lambda *_: [])
    assert (calls, caught.value.verdict.reason, world.show().breaches) == ([], "attempt_running", ["permit_overrun"])
    assert caplog.text.count("was not recorded") == 1


def test_a_dead_workers_step_is_still_taken_over_in_one_run(world):
    Beating(world)
    world.sleep(LEASE + SETTLE + 20)
    with world.guard().action("A") as action:
        assert action.step("main", lambda *_: "P-1", readback=lambda *_: []) == "P-1"


@pytest.mark.parametrize(("took", "breaches"), [(LEASE - 10, []), (LEASE + 10, ["permit_overrun"])])
def test_a_result_that_an_outage_delays_is_a_breach_only_if_the_call_overran(world, took, breaches):
    def call(payload, key):
        world.sleep(took)
        away_until(world, LEASE + 30)
        return "P-1"

    (shop := Shop(world)).call = call
    assert (world.step(shop), world.show().breaches) == ("P-1", breaches)


@pytest.mark.parametrize(("blocks", "breaches"), [(True, ["permit_overrun"]), (False, [])])
def test_an_async_call_that_cannot_be_cancelled_says_that_it_is_still_running(tmp_path, blocks, breaches):
    store = open_ledger(str(tmp_path / "ledger.db"), create=True)
    store.apply_contract(f'[destinations.default]\nlease = "1500ms"\n{RESENDING}', "ops", "test")

    async def call(payload, key):
        for _ in range(200 * blocks):
            if beats(store):
                return "P-1"
            time.sleep(0.05)
        return await asyncio.sleep(60)

    async def main():
        async with rledger.AsyncLedger(store.store.name) as ledger, ledger.action("A") as action:
            await action.step("pay", call)

    with suppress(rledger.Halted):
        asyncio.run(main())
    assert (bool(beats(store)), [each.name for each in store.case("A").breaches()]) == (blocks, breaches)


def test_a_server_that_has_just_started_takes_heartbeats_before_a_rivals_request(tmp_path, monkeypatch):
    waiting, heard = threading.Event(), threading.Event()

    class HeldUntilHeard:
        to_thread = staticmethod(asyncio.to_thread)

        async def sleep(seconds):
            waiting.set()
            await asyncio.to_thread(heard.wait, 30)

    monkeypatch.setattr(service, "asyncio", HeldUntilHeard)
    monkeypatch.setattr(service, "HEARTBEATS_FIRST_SECONDS", 600)
    with serving(tmp_path / "ledger.db", clock := Clock()) as server:
        server.ledger.apply_contract(CONTRACT, "ops", "test")
        worker, rival, answers = server.client(), server.client(), []
        worker.post("/v1/events", json=envelope("action.prepared"))
        assert worker.post("/v1/permits", json={"action": "A", "attempt": 1}).status_code == 200
        clock.now += timedelta(hours=1)
        absent = envelope("readback.recorded", result="absent") | {"time": clock.now}
        assert server.ledger.record([Delivery(to_json(absent), "test", "file")])[0].verdict.next == "attempt"
        asking = threading.Thread(target=lambda: answers.append(rival.post("/v1/permits", json={"action": "A"})))
        asking.start()
        assert waiting.wait(30)
        worker.post("/v1/events", json=envelope("attempt.heartbeat", attempt=1))
        heard.set()
        asking.join()
        assert answers[0].json()["ruling"] == "attempt_running"


def test_more_tasks_than_threads_do_not_wait_for_a_locked_store_in_turn(world):
    ledger, sent, queued = world.guard(rledger.AsyncLedger), [], threading.Event()
    first_wave = threading.Barrier(32, lambda: world.sleep(30))

    def locked(send, body):
        sent.append(body)
        if len(sent) <= 32:
            queued.wait(60)
            first_wave.wait(60)
        raise rledger.Unavailable("locked")

    async def enter(number):
        async with ledger.action(number):
            pass

    async def main():
        tasks = asyncio.gather(*map(enter, range(40)), return_exceptions=True)
        await asyncio.sleep(0)
        queued.set()
        return await tasks

    world.on_turn = locked
    assert ({str(each) for each in asyncio.run(main())}, len(sent)) == ({"locked"}, 32)
