"""Callbacks about what a step no longer has, and reversals that no step has got."""

import pytest

from tests.callbacks.provider import callback
from tests.cli.running import Shell
from tests.projections.test_views import select
from tests.story import at

WHO = "--actor", "ops", "--reason", "looked"
RETENTION = "erase", "--closed-before", "2026-03-03", "--reason", "retention"


def paid_again(payer):
    payer.plan("A").succeed("0:00").read("5:00", "reversed").choose("9:00", "confirm_absent")
    payer.choose("10:00", "retry", new_key=True).tell("11:00", "attempt.requested", attempt=2)
    payer.tell("11:10", "attempt.succeeded", attempt=2, reference="new")
    return payer


def words(result):
    return " ".join(result.output.split())


@pytest.mark.parametrize("result", ["found", "pending", "reversed"])
@pytest.mark.parametrize("names", [{"key": "key-A"}, {"reference": "ref-A"}, {"key": "key-A", "reference": "ref-A"}])
def test_a_late_one_about_the_reversed_payment_reaches_its_step_and_changes_nothing(payer, result, names):
    assert (paid_again(payer).call(result, **names).action, payer.reason("A")) == ("A", "confirmed")


@pytest.mark.parametrize("names", [{"key": "key-A-v2"}, {"key": "key-A-v2", "reference": "ref-A"}])
def test_a_reversal_under_the_new_key_is_no_repeat(payer, names):
    assert paid_again(payer).call("reversed", **names).verdict.reason == "effect_reversed"


def test_the_old_key_is_not_spent_if_its_effect_was_seen_to_stand_after_all(payer):
    payer.plan("A").succeed("0:00").read("5:00", "reversed").choose("9:00", "confirm_absent")
    payer.choose("10:00", "retry", new_key=True).choose("11:00", "confirm_done")
    assert payer.call("reversed", key="key-A").verdict.reason == "effect_reversed"


def test_the_case_says_why_a_found_became_a_mismatch(payer):
    payer.plan("A").fail("0:00", "invalid").choose("1:00", "retry", new_key=True).succeed("2:00")
    payer.call("found", key="key-A", time="3:00")
    assert "a callback reported an effect under its earlier key 'key-A'" in payer.show("9:00").why


def test_a_struck_reference_matches_unless_another_step_has_it(payer):
    for action, struck in (("A", "other name"), ("B", "ref-C")):
        payer.plan(action).succeed("0:00").read("1:00", "found", reference=struck)
        payer.choose("2:00", "strike_reference", reference=struck)
    payer.plan("C").succeed("0:00")
    assert [payer.call("reversed", reference=each).action for each in ("other name", "ref-C")] == ["A", "C"]
    assert [payer.reason(each) for each in "ABC"] == ["effect_reversed", "confirmed", "effect_reversed"]


def test_waiting_reversals_are_counted_and_warned_of(payer, location):
    shell = Shell(location)
    payer.now = at("0:00")
    payer.plan("A").fail("0:00", "timeout").call("found", reference="stray")
    assert (shell.json("status")["reversals_waiting"], shell("status").stderr) == (0, "")
    payer.call("reversed", reference="TX-1"), payer.call("reversed", key="k", reference="TX-2", destination="bnak")
    assert shell.json("status")["reversals_waiting"] == 2
    for command in (["status"], ["callbacks"], ["callbacks", "--limit", "1"]):
        assert "2 reversals match no step" in words(shell(*command))
    assert "1 reversal at 'bank' matches no step" in words(shell("decide", "A", "confirm_done", "--dry-run", *WHO))
    payer.tell("0:00", "attempt.succeeded", attempt="1", reference="TX-1")
    assert shell.json("status")["reversals_waiting"] == 1


def test_retention_keeps_a_reversal_while_a_step_there_is_in_doubt(payer, location):
    shell, misspelt = Shell(location), callback("reversed", reference="TX-2", destination="bnak")
    payer.now = at("0:00")
    payer.plan("A").fail("0:00", "timeout").call("reversed", id="kept", reference="TX-1")
    payer.deliver(misspelt), payer.call("found", reference="stray")
    tried = words(shell(*RETENTION, "--dry-run"))
    assert "would erase 2 callbacks" in tried and "include 1 reversal" in tried and "Kept: 1 reversal" in tried
    erased = shell.json(*RETENTION)
    assert [erased[name] for name in ("callbacks", "reversals", "reversals_kept")] == [2, 1, 1]
    assert payer.waiting() == [("kept", [])]
    assert "action" not in payer.deliver(misspelt).why + shell("ingest", "-", input=misspelt).stdout
    payer.choose("0:00", "confirm_done", reference="TX-1")
    assert payer.reason("A") == "effect_reversed"


def test_an_unknown_result_is_answered_with_the_allowed_ones(payer):
    assert "found, pending, mismatch or reversed" in payer.call("returned", key="k").why


def test_the_view_shows_the_reference_that_stands(payer, location):
    payer.apply("[destinations.erp]\nverify = true")
    for action in "AB":
        payer.plan(action).succeed("0:00").read("1:00", "found", reference=f"second-{action}")
    payer.choose("2:00", "compensate", reference="ref-B", **{"with": {"name": "refund"}})
    payer.tell("3:00", "attempt.succeeded", step="refund", attempt=1)
    payer.action = "A"
    payer.read("2:00", "reversed").choose("3:00", "confirm_done", reference="second-A")
    payer.plan("C", destination="erp").succeed("0:00").choose("1:00", "confirm_done", reference="its other name")
    rows = select(location, "SELECT * FROM rledger_steps WHERE step = 'main' ORDER BY action")
    assert [(row["reference"], row["reference_count"], row["state"]) for row in rows] == [
        ("second-A", 1, "done"),
        ("second-B", 1, "done"),
        ("ref-C", 2, "done"),
    ]
    assert payer.call("reversed", reference="ref-B").action == "B"
