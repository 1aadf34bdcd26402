"""Real ledgers on the real clock: both kinds of function and of ledger, threads, tasks and another process."""

import asyncio
import inspect
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import rledger
from tests.rledger.tools import booking
from tests.rledger.tools.desk import REASON, decide


def finish(result):
    return asyncio.run(result) if inspect.iscoroutine(result) else result


def define(ledger, is_async, paid, **options):
    """Its answer is always lost."""

    def pay(order, key):
        paid.append(key)
        raise TimeoutError

    def find(payload, key):
        return [f"R-{n}" for n, each in enumerate(paid, 1) if each == key]

    if not is_async:

        def refund(order: int, key: str):
            return pay(order, key)

        return ledger.tool(identity=["order"], effect="payment", key="key", readback=find, **options)(refund)

    async def refund(order: int, key: str):
        return pay(order, key)

    async def find_later(payload, key):
        return find(payload, key)

    return ledger.tool(identity=["order"], effect="payment", key="key", readback=find_later, **options)(refund)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("kind", [rledger.Ledger, rledger.AsyncLedger])
def test_an_approved_call_is_carried_out_once_after_the_agent_has_gone(site, kind, is_async):
    paid, agent, runner = [], kind(site.location), kind(site.location)
    refund = define(agent, is_async, paid, approval=True)
    assert inspect.iscoroutinefunction(refund) == is_async
    assert all(finish(refund(order)).startswith("Not done yet") for order in (7, 8))
    finish(agent.close())
    decide(site.ledger, "approve"), decide(site.ledger, "reject", "refund/8")
    refund = define(runner, is_async, paid, approval=True)
    finish(runner.work(until_idle=True))
    assert paid == ["refund/7:call:v1"] and finish(runner.wait("refund/7", 0)).state == "completed"
    assert finish(refund("7")) == "R-1" and REASON in finish(refund(8)) and len(paid) == 1
    finish(runner.close())


def test_parallel_calls_in_threads_pay_once_and_all_get_the_result(site):
    paid, start = [], threading.Barrier(6)
    with rledger.Ledger(site.location) as ledger, ThreadPoolExecutor(6) as pool:
        refund = define(ledger, False, paid, wait=30)
        results = list(pool.map(lambda order: (start.wait(), refund(order))[1], [7, "7", 7.0] * 2))
    assert (results, len(paid)) == (["R-1"] * 6, 1)


def test_parallel_calls_in_tasks_pay_once_for_each_order(site):
    async def main():
        async with rledger.AsyncLedger(site.location) as ledger:
            refund = define(ledger, True, paid, wait=30)
            return await asyncio.gather(*map(refund, [7, 8, "7", "8"]))

    paid = []
    results = asyncio.run(main())
    assert results[:2] == results[2:] and sorted(results[:2]) == ["R-1", "R-2"] and len(paid) == 2


@pytest.mark.parametrize("is_async", [False, True])
def test_with_no_server_nothing_is_sent(is_async):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with rledger.Ledger(f"http://127.0.0.1:{closed.getsockname()[1]}") as ledger:
            said = finish(define(ledger, is_async, paid := [])(7))
    assert said.startswith("Outcome unknown: the ledger that guards this tool is out of reach.") and paid == []


def test_a_runner_in_another_process_rebuilds_the_arguments(site):
    day, guest = booking.ARGUMENTS["day"], booking.GUEST
    with rledger.Ledger(site.location) as ledger:
        book, remind = booking.define(ledger, pytest.fail)
        book(**booking.ARGUMENTS), finish(remind(day, guest=guest))
        decide(site.ledger, "approve", "book/7"), decide(site.ledger, "approve", "remind/2026-03-02")
        ran = subprocess.run([sys.executable, booking.__file__, site.location], capture_output=True, text=True)
        assert sorted(ran.stdout.splitlines()) == [repr((day, guest)), repr(booking.ARGUMENTS)], ran.stderr
        assert (book(**booking.ARGUMENTS), finish(remind(day, guest=guest))) == ({"vat": "booked"}, "M-1")
