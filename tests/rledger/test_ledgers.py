"""The ways to the ledger: embedded and over HTTP, beside the user's own modules, and with clocks that disagree."""

import asyncio
import socket
import subprocess
import sys
import threading
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

import rledger
from cli.drill.destination import Behaviour, FakeDestination
from tests.guarding import CONTRACT
from tests.serving import serving


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path / "served.db") as server:
        yield server


def pay(ledger, action_id="A", call=lambda payload, key: payload, **options):
    with ledger.action(action_id) as action:
        return action.step("pay", call, {"sum": Decimal("12.50"), "big": 2**70}, **options)


def test_each_store_keeps_a_result_for_the_next_ledger(location):
    for call in (lambda payload, key: payload, pytest.fail):
        with rledger.Ledger(location, create=True) as ledger:
            assert repr(pay(ledger, call=call)) == repr({"sum": Decimal("12.50"), "big": 2**70})


def test_a_result_outlasts_a_restart_of_postgresql(postgres, postgres_url):
    restart = threading.Timer(0.5, postgres.start)

    def call(payload, key):
        postgres.stop()
        restart.start()  # A thread starts only once, so a second call would fail.
        return "P-1"

    with rledger.Ledger(postgres_url, create=True) as ledger:
        assert pay(ledger, call=call) == "P-1"
        restart.join()
        assert pay(ledger, call=pytest.fail) == "P-1"


def test_no_store_is_made_by_accident(tmp_path):
    with pytest.raises(rledger.Error, match="create=True"):
        rledger.Ledger(tmp_path / "typo.db")
    assert list(tmp_path.iterdir()) == []


def test_over_http_a_publish_token_is_all_that_a_worker_needs(server):
    with rledger.Ledger(server.url, token=server.token("worker", "publish") + "\n") as ledger:
        for call in (lambda payload, key: payload, pytest.fail):
            assert repr(pay(ledger, "invoices/7 ü?", call)) == repr({"sum": Decimal("12.50"), "big": 2**70})
        with pytest.raises(rledger.Error, match="payement"):
            pay(ledger, "B", effect="payement")
        assert pay(ledger, "C", lambda *_: "x" * 2**21)
        with ledger.action("D", workflow="w", seal=False) as action:
            action.step("one", lambda *_: None)
        assert [(due.action, due.reason) for due in ledger.due(workflow="w", limit=5)] == [("D", "plan_open")]
    assert server.ledger.case("invoices/7 ü?").span.verdict.state == "completed"


@pytest.mark.parametrize(("scope", "status"), [(None, "401"), ("read", "403")])
def test_the_wrong_token_is_an_error_and_nothing_is_called(server, scope, status):
    token = server.token("viewer", "read")
    with (
        rledger.Ledger(server.url, token=scope and token) as ledger,
        pytest.raises(rledger.Error, match=status) as caught,
    ):
        pay(ledger, call=pytest.fail)
    assert type(caught.value) is rledger.Error


def test_a_turn_cannot_smuggle_a_decision(server):
    decision = {"id": "1", "type": "x.Decision.Made", "data": {"actor": "boss", "choice": "hold", "reason": "r"}}
    turn = {"action": "A", "events": [{"id": "0", "type": "action.prepared"}, decision]}
    assert server.client("worker", "publish").post("/v1/work", json=turn).status_code == 403
    assert list(server.ledger.scan()) == []


def test_a_server_that_is_down_is_unavailable():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(rledger.Unavailable, match="cannot be reached") as caught:
            pay(rledger.Ledger(f"http://me:hush@127.0.0.1:{deaf.getsockname()[1]}"), call=pytest.fail)
    assert "hush" not in str(caught.value)


def test_another_servers_answer_is_no_permit():
    with FakeDestination(lambda: datetime.now(UTC)) as other, pytest.raises(rledger.Error, match="check the URL"):
        other.behaviour = lambda *_: Behaviour(status=200)
        pay(rledger.Ledger(other.url), call=pytest.fail)


@pytest.mark.parametrize("skew", [timedelta(days=-2), timedelta(days=2)])
def test_the_workers_clock_need_not_agree_with_the_ledgers(tmp_path, skew):
    offset, calls = [skew], []

    def lost_at_first(payload, key):
        calls.append(key)
        if len(calls) == 1:
            raise TimeoutError

    with serving(tmp_path / "db", lambda: datetime.now(UTC) + sum(offset, timedelta())) as server:
        server.ledger.apply_contract(CONTRACT, "ops", "test")
        with rledger.Ledger(server.url) as ledger:
            with pytest.raises(rledger.Halted) as caught:
                pay(ledger, call=lost_at_first, readback=lambda *_: [])
            assert 360 < caught.value.retry_in <= 420
            offset.append(timedelta(seconds=caught.value.retry_in))
            pay(ledger, call=lost_at_first, readback=lambda *_: [])
    assert len(calls) == 2


def test_async_workers_race_over_http_and_one_calls(server):
    calls = []

    async def call(payload, key):
        calls.append(key)
        return await asyncio.sleep(0.05, "P-1")

    async def work(ledger):
        async with ledger.action("A") as action:
            return await action.step("pay", call, wait=60)

    async def main():
        async with rledger.AsyncLedger(server.url) as ledger:
            return await asyncio.gather(*(work(ledger) for _ in range(8)))

    assert (asyncio.run(main()), calls) == (["P-1"] * 8, ["A:pay:v1"])


WORKER = """
import sys, rledger
{imports}
try:
    with rledger.Ledger(sys.argv[1]) as guard, guard.action("A") as action:
        print(action.step("pay", lambda payload, key: "paid"))
except rledger.Error as error:
    print(error)
"""


def beside(folder, modules, location, *, imported):
    for name in modules:
        (folder / f"{name}.py").write_text("" if imported else "raise SystemExit('the wrong module was imported')")
    (folder / "worker.py").write_text(WORKER.format(imports=f"import {', '.join(modules)}" if imported else ""))
    return subprocess.run([sys.executable, folder / "worker.py", location], capture_output=True, text=True).stdout


@pytest.mark.parametrize("imported", [False, True])
def test_over_http_it_works_beside_the_users_own_modules(server, tmp_path, imported):
    assert beside(tmp_path, ["ledger", "cli", "consumers", "projections"], server.url, imported=imported) == "paid\n"


def test_embedded_it_works_beside_the_users_cli_and_a_folder_named_ledger(server, tmp_path):
    (tmp_path / "ledger").mkdir()
    assert beside(tmp_path, ["cli"], server.ledger.store.name, imported=True) == "paid\n"


@pytest.mark.parametrize(("module", "imported"), [("ledger", False), ("ledger", True), ("consumers", False)])
def test_embedded_it_names_a_clash_and_the_way_out(server, tmp_path, module, imported):
    said = beside(tmp_path, [module], server.ledger.store.name, imported=imported)
    assert f"{tmp_path / module}.py hides" in said
    assert "rename yours, or run `rledger serve`" in said
