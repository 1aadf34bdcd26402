"""A rerun that gives a recorded step another payload goes on with the recorded one, and leaves a trace."""

from decimal import Decimal

import rledger
from tests.guarding import Shop

MUG, KETTLE = {"cents": 1000, "item": "mug"}, {"cents": 7350, "item": "kettle"}


def test_it_gets_the_first_receipt_and_is_recorded_and_logged_once(world, caplog):
    shop = Shop(world)
    payloads = (MUG, KETTLE, dict(reversed(KETTLE.items())), MUG)
    assert [world.step(shop, payload, effect="payment") for payload in payloads] == ["P-1"] * 4
    assert (shop.calls, world.types().count("step.rerun")) == ([(MUG, "A:pay:v1")], 1)
    assert (world.show().steps[0].other_payloads, world.show().breaches) == ([KETTLE], ["payload_changed"])
    assert len(caplog.records) == 1 and "another payload" in caplog.text and "kettle" not in caplog.text


def test_the_same_payload_spelt_otherwise_and_no_payload_leave_no_trace(world, caplog):
    for payload in ({"sum": 12.5}, {"sum": Decimal("12.50")}, None):
        world.step(Shop(world), payload, effect="payment")
    assert ("step.rerun" in world.types(), caplog.text) == (False, "")


def test_true_is_not_one(world):
    for payload in ({"count": 1}, {"count": True}):
        world.step(Shop(world), payload)
    assert world.types().count("step.rerun") == 1


def test_repeating_the_original_after_an_amendment_is_no_breach(world, caplog):
    shop = Shop(world, rledger.Failed("invalid"))
    world.halt(shop, MUG, effect="payment")
    world.decide("amend", step="pay", fields={"cents": 900})
    assert world.step(shop, MUG, effect="payment") == "P-1"
    assert (world.show().breaches, world.show().steps[0].other_payloads, caplog.text) == ([], [], "")


def test_a_payload_too_large_to_record_stops_nothing(world, caplog):
    world.step(shop := Shop(world), MUG)
    assert world.step(shop, {"text": "x" * 2_000_000}) == "P-1"
    assert "cannot be recorded" in caplog.text
