"""The `with` block: its plan, its reports, compensations, and what is due."""

from contextlib import suppress
from decimal import Decimal

import pytest
from click.testing import CliRunner

import rledger
from cli.main import main
from tests.guarding import LEASE, Shop
from tests.story import event


def nothing(action, shop):
    pass


def only_reports(action, shop):
    action.model_calls(2)
    action.provide({"serial": "S-1"})
    action.source_changed({"order": 1})


def caught_halt(action, shop):
    action.step("one", shop.call)
    with suppress(rledger.Halted):
        action.step("two", shop.call, approval=True)


def caught_exception(action, shop):
    action.step("one", shop.call)
    with suppress(rledger.Halted):
        action.raise_exception("over_limit")


def crash(action, shop):
    action.step("one", shop.call)
    raise KeyError


@pytest.mark.parametrize("body", [nothing, only_reports, caught_halt, caught_exception, crash])
def test_these_blocks_do_not_seal(world, body):
    with world.guard().action("A", workflow="w", seal=False) as action:
        action.step("zero", Shop(world).call)
    with suppress(KeyError), world.guard().action("A", workflow="w") as action:
        body(action, Shop(world))
    assert world.show().open


def test_a_step_name_used_twice_is_an_error_on_every_run(world):
    shop = Shop(world)
    for _ in range(2):
        with pytest.raises(rledger.Error, match="comes twice"), world.guard().action("A") as action:
            for item in ("A1", "B2"):
                action.step("ship", shop.call, {"item": item})
    assert (len(shop.calls), world.show().open) == (1, True)


@pytest.mark.parametrize("other", ["refunds", None])
def test_an_id_of_another_workflow_is_an_error(world, other):
    shop = Shop(world)
    with world.guard().action("A", workflow="returns") as action:
        action.step("pay", shop.call)
    with (
        pytest.raises(rledger.Error, match="under the workflow 'returns'"),
        world.guard().action("A", workflow=other) as it,
    ):
        it.step("pay", shop.call)


def test_a_race_between_two_workflows_adds_nothing_to_the_winners_plan(world):
    shop = Shop(world)
    with pytest.raises(rledger.Error, match="'default', not 'w'"), world.guard().action("A", workflow="w") as action:
        world.step(shop)
        action.step("other", shop.call)
    assert ([step.name for step in world.show().steps], len(shop.calls)) == (["pay"], 1)


def test_a_step_after_the_seal_waits_for_a_person(world):
    shop = Shop(world)
    world.step(shop)
    with pytest.raises(rledger.Halted, match="plan_changed"), world.guard().action("A") as action:
        action.step("extra", shop.call)
    assert len(shop.calls) == 1


def test_a_plan_that_another_system_prepared_is_followed(world):
    world.story.tell(None, "action.prepared", steps=[{"name": "pay", "key": "K", "payload": {"sum": 5}}])
    shop = Shop(world)
    world.step(shop)
    assert shop.calls == [({"sum": 5}, "K")]
    assert world.types() == ["action.prepared", "attempt.requested", "attempt.succeeded"]


def test_an_exception_halts_until_it_is_resolved_and_is_not_raised_again(world):
    shop = Shop(world)

    def run():
        with world.guard().action("A", workflow="w") as action:
            provided = action.raise_exception("no_serial", "none on the form", needs=["serial"])
            action.step("pay", shop.call, provided)

    with pytest.raises(rledger.Halted, match="provide serial"):
        run()
    with world.guard().action("A") as action:
        action.provide({"serial": "S-1"})
        assert action.provided == {"serial": "S-1"}
    with pytest.raises(rledger.Halted, match="must resolve"):
        run()
    world.decide("resolve")
    run()
    assert (shop.calls[0][0], world.show().state) == ({"serial": "S-1"}, "completed")
    assert world.types().count("exception.raised") == 1


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        (lambda it: it.source_changed({"order": 8}), "inputs_changed"),
        (lambda it: it.model_calls(3), "budget_exhausted"),
    ],
)
def test_a_report_can_hold_the_next_step(world, report, reason):
    world.story.apply("[workflows.w]\nmax_model_calls = 2")
    shop = Shop(world)
    with (
        pytest.raises(rledger.Halted, match=reason),
        world.guard().action("A", workflow="w", sources={"order": 7}) as it,
    ):
        report(it)
        it.step("pay", shop.call)
    assert shop.calls == []


def test_a_compensation_runs_once_when_ordered_and_does_not_seal(world):
    shop, bank = Shop(world), Shop(world, "lost_response")
    with world.guard().action("A", seal=False) as action:
        action.step("pay", shop.call)
        with pytest.raises(rledger.Error, match="nobody has ordered"):
            action.compensate("pay", bank.call)
    world.decide("compensate", step="pay", **{"with": {"name": "refund", "payload": {"sum": Decimal("9.90")}}})
    for name in ("pay", "refund"):
        with world.guard().action("A") as action:
            assert action.to_compensate == ["pay"]
            assert action.compensate(name, bank.call, readback=bank.find) == "P-1"
    assert repr(bank.calls) == repr([({"sum": Decimal("9.90")}, "A:refund:v1")])
    assert (world.show().state, "action.sealed" in world.types()) == ("compensated", False)


def test_a_stopped_action_takes_no_step(world):
    shop = Shop(world)
    world.halt(shop, approval=True)
    world.decide("cancel")
    records = len(world.types())
    for name in ("pay", "new"):
        with pytest.raises(rledger.Halted, match="stopped"), world.guard().action("A") as action:
            action.step(name, shop.call, wait=60)
    assert (shop.calls, len(world.types())) == ([], records)


def test_an_imported_action_is_neither_due_nor_run(world):
    world.story.deliver(event("0:00", "action.prepared", {"steps": [{"name": "pay"}]}, source="import:temporal"))
    shop = Shop(world)
    assert (world.halt(shop).verdict.reason, shop.calls, world.guard().due()) == ("imported", [], [])


def test_an_erased_action_is_not_run_again(world):
    shop = Shop(world)
    world.step(shop)
    erased = CliRunner().invoke(
        main, ["--store", str(world.location), "erase", "A", "--actor", "ops", "--reason", "asked", "--yes"]
    )
    assert erased.exit_code == 0, erased.output
    assert (world.halt(shop, wait=60).verdict.reason, len(shop.calls)) == ("erased", 1)


def test_a_restored_store_permits_nothing(world):
    world.story.ledger.write_locked(lambda batch: batch.tx.mark("restored", "yes"))
    shop = Shop(world)
    assert (world.halt(shop, wait=60).verdict.reason, shop.calls) == ("restored", [])
    assert world.show().refusals == ["restored"]


def test_due_lists_what_a_worker_can_move_on_now(world):
    ledger = world.guard()
    for name, fault, options in [
        ("done", None, {}),
        ("denied", rledger.Failed("permission"), {}),
        ("backing-off", rledger.Failed("not_sent"), {"priority": "high"}),
        ("settling", "lost_request", {"workflow": "w"}),
        ("unsealed", None, {"seal": False}),
    ]:
        shop = Shop(world, fault)
        with suppress(rledger.Halted), ledger.action(name, **options) as action:
            action.step("pay", shop.call, readback=shop.find)
    assert [due.action for due in ledger.due()] == ["unsealed"]
    world.sleep(2 * LEASE)
    listed = [(due.action, due.next) for due in ledger.due()]
    assert listed == [("backing-off", "attempt"), ("settling", "reconcile"), ("unsealed", "wait")]
    assert [due.action for due in ledger.due(workflow="w") + ledger.due(limit=1)] == ["settling", "backing-off"]


def test_the_first_runs_input_is_there_for_a_later_one(world):
    for given in ({"sum": Decimal("1.10")}, None):
        with world.guard().action("A", input=given) as action:
            assert repr(action.input) == repr({"sum": Decimal("1.10")})
            action.step("pay", Shop(world).call)


def test_an_action_works_only_inside_its_block(world):
    shop, action = Shop(world), world.guard().action("A")
    with pytest.raises(rledger.Error, match="enter the action first"):
        action.step("pay", shop.call)
    with action:
        pass
    with pytest.raises(rledger.Error, match="has ended"):
        action.step("pay", shop.call)
    assert shop.calls == []


@pytest.mark.parametrize("bad", ["", "$contract", "a\nb", "x" * 256, None, 1.5])
def test_an_id_that_cannot_be_one_is_refused(world, bad):
    with pytest.raises(rledger.Error), world.guard().action(bad):
        pass
