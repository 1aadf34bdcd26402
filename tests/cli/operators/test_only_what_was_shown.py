"""A decision for a blocker touches the step that the blocker holds, as of when the person looked."""

import pytest

from tests.cli.running import failed, planned
from tests.story import at

BY = ("--actor", "ops", "--reason", "checked")
TWO_STEPS = [{"name": "post", "destination": "crm"}, {"name": "pay", "destination": "bank", "after": []}]


def decide_all(shell, choice, blocker, *words, status=0):
    seen = shell.json("blockers", "show", blocker)["seen"]
    return shell.json("decide", choice, "--blocker", blocker, "--seen", seen, *BY, *words, status=status)


def reasons(shell):
    return [step["reason"] for step in shell.json("show", "A")["steps"]]


def test_a_retry_lifts_no_block_on_another_step(shell):
    shell.tell(
        "A",
        ("0:00", "action.prepared", {"steps": TWO_STEPS}),
        *failed(step="post", status=401)[1:],
        *failed(step="pay", error="policy")[1:],
    )
    decide_all(shell, "retry", "permission_denied@crm")
    assert reasons(shell) == ["safe_retry", "policy_denied"]


def test_a_retry_lifts_no_deadline_from_another_step(shell):
    shell.tell("A", ("0:00", "action.prepared", {"steps": TWO_STEPS, "deadline": at("1:00")}))
    decide_all(shell, "retry", "deadline_passed@crm")
    assert reasons(shell) == ["first_attempt", "deadline_passed"]


def test_an_accept_covers_no_duplicate_of_another_step(shell):
    twice = {"result": "found", "references": [1, 2]}
    found = (("1:00", "readback.recorded", twice | {"step": name}) for name in ("post", "pay"))
    shell.tell("A", ("0:00", "action.prepared", {"steps": TWO_STEPS}), *found)
    decide_all(shell, "accept", "duplicate_effect@crm")
    assert reasons(shell) == ["confirmed", "duplicate_effect"]


@pytest.mark.parametrize("dry_run", [(), ("--dry-run",)])
def test_an_absence_rules_out_only_what_had_settled_when_the_person_looked(shell, dry_run):
    shell.apply('[destinations.default]\nlookup = "none"')
    for action, time in (("SETTLED", "0:10"), ("SETTLING", "59:00"), ("SINCE", "2:00:00")):
        attempt = (time, "attempt.requested", {"attempt": 1}), (time, "attempt.failed", {"attempt": 1})
        shell.tell(action, planned(), *attempt)
    looked = ("--now", at("1:00:00").isoformat(), *dry_run)
    results = decide_all(shell, "confirm_absent", "cannot_verify@default", *looked, status=1)["results"]
    rulings = {each["action"]: each["ruling"] for each in results}
    assert rulings == {"SETTLED": "granted", "SETTLING": "too_early", "SINCE": "stale"}


def test_whoever_approves_is_shown_what_a_rerun_asked_for(shell):
    for action in ("A", "B"):
        shell.tell(action, planned(approval=True, payload={"item": "mug"}))
    shell.tell("A", ("1:00", "step.rerun", {"payload": {"item": "kettle"}}))
    shell.tell("B", ("1:00", "step.added", {"name": "main", "payload": {"item": "mug"}}))
    assert '{"item":"kettle"}' in shell("show", "A").stdout
    assert "kettle" in shell("replay", "A", "--format", "html").stdout.partition("Not sent")[2][:300]
    blocker = "approval_required@default"
    assert shell.json("blockers", "show", blocker)["other_payloads"] == ["A"]
    for words in (("blockers", "show", blocker), ("decide", "approve", "--blocker", blocker, "--dry-run", *BY)):
        assert "In A, a rerun asked for another payload" in shell(*words).stderr


def test_search_finds_every_key_that_the_plan_handed_out(shell):
    for time, key in (("5:00", "late-v1"), ("1:00", "early-v1")):
        shell.tell("A", (time, *planned(key=key)[1:]))
    shell("decide", "A", "accept", *BY)
    for value in (1, 2):
        shell("decide", "A", "amend", "--set", f"n={value}", *BY)
    found = [key for key in ("early-v1", "early-v2", "early-v3", "late-v2") if shell.actions("list", "--key", key)]
    assert found == ["early-v1", "early-v2", "early-v3"]
    assert shell.json("verify")["passed"]


def test_naming_a_step_that_the_blocker_does_not_hold_decides_nothing(shell):
    shell.apply('[destinations.default]\nlookup = "none"')
    timeouts = (line for name in ("post", "pay") for line in failed(step=name, error="timeout")[1:])
    shell.tell("A", ("0:00", "action.prepared", {"steps": TWO_STEPS}), *timeouts)
    decided = decide_all(shell, "confirm_done", "cannot_verify@crm", "--step", "pay", status=1)
    assert ([each["ruling"] for each in decided["results"]], reasons(shell)) == (
        ["left_blocker"],
        ["cannot_verify"] * 2,
    )
