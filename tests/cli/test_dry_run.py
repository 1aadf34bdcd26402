"""`rledger ingest --dry-run` says what the real run then does, and changes nothing."""

import json
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from consumers.files.read import BATCH_EVENTS
from ledger.store import open_store
from projections.dry_run import MOST_CAUSES
from tests.cli.running import Shell, failed, planned
from tests.story import event


@pytest.fixture
def either(location):
    return Shell(location)


def lines(*events):
    return b"\n".join(events)


def endings(said):
    return {(each["state"], each["reason"]): each["count"] for each in said["endings"]}


def tried_and_done(shell, *files, status=0, input=None):
    """The dry run's JSON, once it has proved to change nothing, and to agree with the real run."""
    before = shell("export").stdout
    said = shell.json("ingest", *files, "--dry-run", status=status, input=input)
    assert shell("export").stdout == before
    done = shell.json("ingest", *files, status=status, input=input)
    assert {name: said[name] for name in done} == done
    written = {line.split('"action":"')[1].split('"')[0] for line in shell("export").stdout[len(before) :].splitlines()}
    listed = [(row["state"], row["reason"]) for row in shell.json("list") if row["action"] in written]
    assert endings(said) == Counter(listed)
    return said


def in_doubt(shell, count):
    history = (planned("bank", payload={"amount": 12.5}), *failed(error="timeout"))
    shell("ingest", "-", input=lines(*(event(*line, action=f"P{n}") for n in range(count) for line in history)))


def readback(n, amount):
    data = {"result": "found", "reference": f"TX-{n}", "observed": {"amount": amount}}
    return event("1:00:00", "readback.recorded", data, action=f"P{n}")


def test_a_slip_that_would_mark_payments_wrong_is_seen_first(either):
    in_doubt(either, 10)
    slip = lines(*(readback(n, "12.50" if n < 8 else 12.5) for n in range(10)))
    text = either("ingest", "-", "--dry-run", input=slip).stdout
    assert text.startswith("Dry run, so nothing is recorded. It would be: 10 recorded (0 refused)")
    assert ["8", "8", "needs_decision", "wrong_effect"] in map(str.split, text.splitlines())
    wrong, right = tried_and_done(either, "-", input=slip)["endings"]
    assert (wrong["reason"], wrong["changed"], right["state"], right["count"]) == ("wrong_effect", 8, "completed", 2)
    assert wrong["examples"] == [
        {"action": f"P{n}", "why": either.json("show", f"P{n}")["why"], "origin": None} for n in range(3)
    ]
    assert f"P0: {wrong['examples'][0]['why']}" in text


def test_an_action_that_stays_as_it_was_is_not_called_changed(shell):
    in_doubt(shell, 2)
    note = event("1:00", "note.added", {"actor": "ops", "text": "asked the bank"}, action="P0")
    [ending] = tried_and_done(shell, "-", input=note)["endings"]
    assert (ending["count"], ending["changed"], ending["examples"]) == (1, 0, [])


def test_repeats_refusals_dead_letters_and_erased_actions_count_as_in_earnest(either, tmp_path):
    stored, plan = event(*planned(), action="OLD"), event(*planned(), id="plan")
    either("ingest", "-", input=stored)
    either.tell("GONE", planned(), ("0:10", "attempt.succeeded", {"attempt": 1}))
    either("erase", "GONE", "--reason", "asked", "--no-scrub")
    requests = [event("0:10", "attempt.requested", {"attempt": n}) for n in (1, 2, 3)]
    (tmp_path / "one").write_bytes(lines(stored, plan, plan, *requests, b"\xff"))
    (tmp_path / "two").write_bytes(lines(plan, event(*planned("other"), id="plan"), event(*planned(), action="GONE")))
    files = tmp_path / "one", tmp_path / "two"
    text = either("ingest", *files, "--dry-run", status=3).stdout
    assert f"2 attempt_running, first of A at {files[0]}:5: " in text and "; it would hold A" in text
    said = tried_and_done(either, *files, status=3)
    assert [said[name] for name in ("recorded", "refused", "duplicates", "dead_letters", "dropped")] == [4, 2, 3, 2, 1]
    assert [each["examples"][0]["origin"] for each in said["dead_letter_causes"]] == [f"{files[0]}:7", f"{files[1]}:2"]
    assert "came before with other content" in said["dead_letter_causes"][1]["cause"]


def test_a_later_batch_sees_an_earlier_one(shell):
    shell.tell("OLD", planned())
    plan, filler = event(*planned()), event(*planned(), action="B")
    done = event("0:10", "attempt.succeeded", {"attempt": 1})
    said = tried_and_done(shell, "-", input=lines(plan, *[filler] * BATCH_EVENTS, plan, done))
    assert (said["recorded"], said["duplicates"], said["endings"][-1]["state"]) == (3, BATCH_EVENTS, "completed")


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_reference_that_another_action_has_is_seen(either, is_erased):
    either.apply("[destinations.bank]\nunique_references = true")
    paid = ("0:10", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"})
    either.tell("FIRST", planned("bank"), paid)
    if is_erased:
        either("erase", "FIRST", "--reason", "asked", "--no-scrub")
    either.tell("LAST", planned())
    said = tried_and_done(either, "-", input=lines(event(*planned("bank")), event(*paid)))
    assert "FIRST" in said["endings"][0]["examples"][0]["why"]


def test_a_resource_is_seen_as_held_and_then_as_freed(either):
    plan = ("0:00", "action.prepared", {"controls": {"resource": "wallet/1"}})
    either.tell("HOLDER", plan, ("0:01", "attempt.requested", {"attempt": 1}))
    either.tell("LAST", planned())
    events = lines(
        event(*plan),
        event("0:02", "attempt.requested", {"attempt": 1}),
        event("0:03", "attempt.succeeded", {"attempt": 1}, action="HOLDER"),
        event("0:04", "attempt.requested", {"attempt": 2}),
    )
    assert [(each["cause"], each["count"]) for each in tried_and_done(either, "-", input=events)["refusals"]] == [
        ("resource_busy", 1)
    ]


def test_the_restore_hold_is_seen(shell):
    shell.tell("A", planned())
    shell("restore", "--hold")
    said = tried_and_done(shell, "-", input=event("0:10", "attempt.requested", {"attempt": 1}))
    assert [each["cause"] for each in said["refusals"]] == ["restored"]


def test_it_makes_no_store(either):
    result = either("ingest", "-", "--dry-run", input=event(*planned()))
    assert "1 recorded" in result.stdout and "There is no store" in result.stderr
    assert "there is no store" in either("list", status=1).stderr and not Path(either.store).exists()


def test_it_runs_while_another_has_the_write_lock(either):
    in_doubt(either, 1)
    with closing(open_store(either.store)) as store, store.writing() as tx:
        before = tx.marks()
        assert either.json("ingest", "-", "--dry-run", input=readback(0, 12.5))["recorded"] == 1
        assert tx.marks() == before


def test_a_newer_versions_store_is_refused_as_in_earnest(shell):
    shell.tell("A", planned())
    with closing(open_store(shell.store)) as store, store.writing() as tx:
        tx.mark("projections", "999")
    assert "a newer version" in shell("ingest", "-", "--dry-run", input=event(*planned()), status=1).stderr


def test_only_so_many_causes_are_kept(shell):
    unknown = lines(*(event("0:00", f"action.odd{n}") for n in range(MOST_CAUSES + 5)))
    assert "5 with other causes" in shell("ingest", "-", "--dry-run", input=unknown, status=3).stdout


def callback(key, result):
    data = {"destination": "bank", "key": key, "result": result}
    return json.dumps({"id": key, "source": "bank", "type": "callback.received", "data": data}).encode()


def test_callbacks_find_stored_steps_and_new_ones_or_wait(either):
    in_doubt(either, 3)
    either("ingest", "-", input=callback("EARLY:main:v1", "found"))
    either.tell("LAST", planned())
    events = lines(
        event(*planned("bank"), action="EARLY"),
        event(*planned("bank"), action="NEW"),
        *(callback(f"{action}:main:v1", "found") for action in ("NEW", "P1", "NOBODY")),
        callback("P2:main:v1", "reversed"),
    )
    assert "1 callback waits" in either("ingest", "-", "--dry-run", input=events).stdout
    said = tried_and_done(either, "-", input=events)
    named = {example["action"]: each["closed"] for each in said["endings"] for example in each["examples"]}
    assert named == {"EARLY": True, "NEW": True, "P1": True, "P2": False}


def test_tables_that_an_upgrade_must_fill_are_needed_only_for_a_callback(shell):
    in_doubt(shell, 1)
    with closing(open_store(shell.store)) as store, store.writing() as tx:
        tx.mark("projections", "1")
        tx.run("DROP TABLE callbacks")
    assert shell.json("ingest", "-", "--dry-run", input=readback(0, 12.5))["endings"][0]["state"] == "completed"
    assert "rledger status" in shell("ingest", "-", "--dry-run", input=callback("k", "found"), status=1).stderr
