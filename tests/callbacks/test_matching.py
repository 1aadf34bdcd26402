"""Which step a callback reaches, and when."""

import json

import pytest

from ledger.intake import Counts, Delivery
from ledger.store import callbacks_table
from tests.callbacks.provider import Payer, callback, payment
from tests.story import at, event


def test_a_callback_settles_a_doubt_by_its_key_with_its_own_time(payer):
    payer.plan("A").fail("0:00", "timeout").plan("B").fail("0:00", "timeout")
    told = payer.call("found", id="evt", time="0:05", key="key-A", reference="TX-1")
    assert (told.ruling, told.action, told.n, told.verdict.state) == ("recorded", "A", 4, "completed")
    entry = payer.ledger.case("A").entries[-1]
    assert (entry.time, entry.data.callback.source, entry.data.callback.id) == (at("0:05"), "psp", "evt")
    assert (entry.data.reference, entry.data.references) == ("TX-1", None)
    assert (payer.reason("B"), payer.waiting()) == ("unconfirmed_attempt", [])


def test_a_reversal_reopens_a_completed_case_for_a_person(payer):
    payer.plan("A").succeed("0:00")
    assert payer.call("reversed", reference="ref-A", destination="other").action is None
    assert payer.call("reversed", reference="ref-A").verdict.next == "decide"
    assert payer.reason("A") == "effect_reversed"
    assert payer.tell("9:00:00", "attempt.requested", attempt="again").refused


@pytest.mark.parametrize("in_one_commit", [False, True])
def test_one_that_comes_before_the_success_holds_the_next_step_before_its_permit(payer, in_one_commit):
    payer.open("A", steps=[payment("k"), {"name": "ship"}]).tell("0:00", "attempt.requested", attempt=1)
    bodies = [
        callback("reversed", reference="TX-1", time="0:02"),
        event("0:01", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"}),
        event("0:03", "attempt.requested", {"attempt": 1, "step": "ship"}),
    ]
    deliveries = [Delivery(body, "test", "file") for body in bodies]
    groups = [deliveries] if in_one_commit else [deliveries[:1], deliveries[1:]]
    kept, success, request = outcomes = [each for group in groups for each in payer.ledger.record(group)]
    assert (kept.ruling, kept.action) == ("recorded", None) and "kept until" in kept.why
    assert (success.verdict.reason, request.refused, payer.waiting()) == ("effect_reversed", True, [])
    (counts := Counts()).add(outcomes[:1])
    assert counts.waiting == 1
    counts.add(outcomes[1:])
    assert counts == Counts(recorded=3, refused=1)
    with payer.ledger.store.reading() as tx:
        assert callbacks_table.SOME_WAIT not in tx.marks()


@pytest.mark.parametrize(
    ("name", "kind", "data"),
    [
        ({"key": "later"}, "step.added", payment("later", name="second")),
        ({"key": "later"}, "attempt.started", {"attempt": 2, "key": "later"}),
        ({"key": "k-v2"}, "decision.made", {"actor": "ops", "reason": "r", "choice": "amend", "fields": {"a": 1}}),
        ({"reference": "later"}, "readback.recorded", {"result": "found", "references": ["later"]}),
        ({"reference": "later"}, "decision.made", {"actor": "o", "reason": "r", "choice": "confirm_done"}),
    ],
)
def test_any_record_that_gives_the_name_brings_the_callback(payer, name, kind, data):
    error = "timeout" if data.get("choice") == "confirm_done" else "invalid"
    payer.open("A", open=True, steps=[payment("k")]).fail("0:00", error).call("pending", id="evt", **name)
    assert payer.waiting() == [("evt", [])]
    payer.tell("9:00", kind, **data, **(name if error == "timeout" else {}))
    assert (payer.waiting(), payer.ledger.case("A").entries[-1].data.callback.id) == ([], "evt")


def test_one_that_comes_before_the_plan_prevents_the_permit_and_brings_those_that_wait_for_its_reference(payer):
    payer.call("pending", reference="TX-1")
    payer.call("found", key="key-A", reference="TX-1")
    payer.plan("A")
    assert (payer.tell("0:01", "attempt.requested", attempt=1).ruling, payer.waiting()) == ("already_done", [])


def test_a_success_that_was_judged_before_another_process_kept_the_callback_still_gets_it(payer, location):
    payer.plan("A").tell("0:00", "attempt.requested", attempt=1)
    other, success = Payer(location), event("0:01", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"})

    def work(batch):
        told = batch.receive([Delivery(success, "test", "file")])
        if not batch.is_locked:
            other.call("reversed", reference="TX-1")
        return told[0]

    assert payer.ledger.write(work, ["A"]).verdict.reason == "effect_reversed"
    other.ledger.close()


def test_bulk_work_delivers_those_that_wait_among_many_other_events(payer):
    payer.call("reversed", reference="TX-250")
    lines = [
        (f"A{n}", kind, data)
        for n in range(400)
        for kind, data in (
            ("action.prepared", {"steps": [payment(f"k{n}")]}),
            ("attempt.succeeded", {"attempt": 1, "reference": f"TX-{n}"}),
        )
    ]
    deliveries = [Delivery(event("0:00", kind, data, action=action), "test", "file") for action, kind, data in lines]
    assert sum(len(turn) for turn, _ in payer.ledger.record_in_turns(deliveries)) == 800
    assert [payer.reason(each) for each in ("A249", "A250")] == ["confirmed", "effect_reversed"]


def test_a_repeat_is_a_duplicate_before_and_after_its_step_has_come(payer):
    body = callback("found", key="key-A")
    payer.deliver(body)
    again = payer.deliver(body)
    assert (again.ruling, again.action) == ("duplicate", None)
    payer.plan("A")
    again = payer.deliver(json.dumps(json.loads(body), indent=1).encode())
    assert (again.ruling, again.action, again.n, len(payer.ledger.case("A").entries)) == ("duplicate", "A", 2, 2)
    assert next(payer.ledger.scan()).body == body


def test_a_reused_id_is_a_dead_letter_that_holds_the_first_ones_action(payer):
    payer.plan("A").fail("0:00", "timeout").call("found", id="evt", key="key-A")
    assert payer.call("reversed", id="evt", key="key-A").ruling == "dead_letter"
    assert payer.reason("A") == "unreadable_event"


@pytest.mark.parametrize("names", [{"key": "shared"}, {"key": "key-C", "reference": "ref-D"}])
def test_an_ambiguous_callback_marks_nothing_as_found(payer, names):
    payer.plan("A", "shared").fail("0:00", "timeout").plan("B", "shared").fail("0:00", "timeout")
    payer.plan("C").fail("0:00", "timeout").plan("D").succeed("0:00")
    told = payer.call("found", id="evt", **names)
    assert (told.ruling, told.action) == ("recorded", None) and "find out which" in told.why
    assert [payer.reason(each) for each in "ABCD"] == [*["unconfirmed_attempt"] * 3, "confirmed"]
    assert payer.waiting() == [("evt", ["C", "D"] if len(names) > 1 else ["A", "B"])]


def test_an_ambiguous_reversal_holds_each_action_even_if_it_has_been_stopped(payer):
    payer.plan("A", "shared").succeed("0:00").plan("B", "shared").choose("0:00", "cancel")
    body = callback("reversed", key="shared")
    assert [payer.deliver(body).ruling for _ in range(2)] == ["recorded", "duplicate"]
    assert [payer.reason(each) for each in "AB"] == ["unreadable_event"] * 2


def test_two_steps_of_one_new_plan_make_a_waiting_callback_ambiguous(payer):
    payer.call("found", id="evt", key="k")
    payer.open("A", steps=[payment("k"), payment("k", name="other")])
    assert (payer.waiting(), len(payer.ledger.case("A").entries)) == ([("evt", ["A", "A"])], 1)


def test_another_reference_counts_as_in_any_readback_and_the_answer_says_so(payer):
    payer.plan("A").succeed("0:00").plan("B").succeed("0:00").read("0:05", "found", reference="other")
    assert payer.call("found", key="key-A").why == payer.call("found", key="key-A", reference="ref-A").why == ""
    assert "second effect" in payer.call("found", key="key-A", reference="other A").why
    assert payer.reason("A") == payer.reason("B") == "duplicate_effect"


def test_an_effect_under_an_earlier_key_does_not_pass_for_the_present_one(payer):
    payer.plan("amended").fail("0:00", "invalid").choose("1:00", "amend", fields={"a": 1})
    for action in ("renewed", "sent again"):
        payer.plan(action).fail("0:00", "invalid").choose("1:00", "retry", new_key=True)
    payer.succeed("2:00")
    actions = ("amended", "renewed", "sent again")
    for action in actions:
        payer.call("found", key=f"key-{action}")
    results = [payer.ledger.case(each).entries[-1].data.result for each in actions]
    assert (results, payer.reason("sent again")) == (["mismatch", "found", "mismatch"], "wrong_effect")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"result": "absent", "key": "key-A"}, "cannot say `absent`, since it rules nothing out"),
        ({"result": "Missing", "key": "key-A"}, "cannot say `missing`"),
        ({"result": "found"}, "needs a `key` or a `reference`"),
        ({"result": "found", "key": "key-A", "destination": None}, "`destination`"),
    ],
)
def test_an_unreadable_callback_is_a_dead_letter_that_opens_no_action(tmp_path, data, cause):
    told = Payer(tmp_path / "ledger.db").deliver(callback(**data), "kafka", key="the provider's key")
    assert (told.ruling, told.action) == ("dead_letter", None) and cause in told.why


def test_a_providers_own_subject_and_prefix_are_ignored(tmp_path):
    payer = Payer(tmp_path / "ledger.db").plan("A", "7").fail("0:00", "timeout")
    more = {"subject": "pi_123", "type": "com.psp.Callback.Received"}
    assert payer.deliver(json.dumps(json.loads(callback("FOUND", key=7)) | more).encode()).action == "A"


def test_a_callbacks_reference_is_checked_for_being_unique(payer):
    payer.apply("[destinations.bank]\nunique_references = true")
    payer.plan("A").fail("0:00", "timeout").call("found", key="key-A", reference="ref-B")
    assert payer.plan("B").succeed("0:00").reason("B") == "shared_reference"
