"""Each text that a model can get, in each situation that gives it, beside the effects that the bank has counted."""

import pytest

from ledger.rules import reasons
from rledger import Failed, Found, Unavailable
from rledger._tools import texts
from tests.guarding import CONTRACT
from tests.rledger.tools.desk import REASON, Desk

SAID = f'The person\'s reason: "{REASON}"'
UNKNOWN, OTHER = "Outcome unknown", "This call was not sent. The same thing is on record with other arguments, and that"
UNDO = {"step": "call", "with": {"name": "undo"}}
OBSTACLES = [
    ("reject", {}, "Not done, and it will not be: a person rejected it."),
    ("cancel", {}, "Not done, and it will not be: a person cancelled it."),
    ("skip", {"step": "call"}, "Not done, and it will not be: a person skipped it."),
    ("hold", {}, "Not done: it is on hold."),
    ("request_information", {"needs": ["receipt"]}, "Not done: more information has been asked for."),
]


def test_only_a_reason_that_needs_proof_of_no_effect_says_not_done():
    for reason in reasons.REASONS:
        verdict = texts.Verdict(state=reason.state, reason=reason.code, next="", step="", not_before=None, why="")
        if texts.halted("A", verdict).startswith("Not done"):
            assert reason.stage in ("readiness", "action", "step"), reason.code
            assert reason not in (reasons.ASK_FIRST, reasons.UNREADABLE_EVENT, reasons.STEP_CONFIRMED)


def test_a_call_that_waits_for_approval(world):
    desk = Desk(world, approval=True)
    assert [desk.call(), desk.call()] == 2 * [
        "Not done yet: it waits for a person's approval. If it is approved, it is carried out without you. "
        "Do not say that it is done. Do not get round this with other arguments or another tool. "
        "The same call again is safe, and tells you how it stands. (Case refund/7)"
    ]
    desk.work()
    assert desk.effects == 0
    desk.decide("approve"), desk.work()
    assert (desk.effects, world.show().state) == (1, "completed")
    assert (desk.call(), desk.effects) == ("P-1", 1)


@pytest.mark.parametrize(("choice", "fields", "text"), OBSTACLES)
def test_a_person_stands_in_the_way(world, choice, fields, text):
    desk = Desk(world, approval=True)
    desk.call(), desk.decide("approve"), desk.decide(choice, **fields), desk.work()
    for said in (desk.call(), desk.call()):
        assert said.startswith(text) and SAID in said
    assert desk.effects == 0


@pytest.mark.parametrize(
    ("fault", "contract", "text"),
    [
        (Failed("permission"), "", "Not done: the service denied access."),
        (Failed("policy"), "", "Not done: a policy forbade it."),
        (Failed("invalid", "too much"), "", "Not done: the arguments were rejected."),
        (Failed("conflict", effect="none"), "", "Not done: the service reported a conflict."),
        (Failed("not_sent"), "max_attempts = 1", "Not done: every attempt failed."),
        (Failed("rate_limited"), "", "Not done yet: it may be carried out later"),
    ],
)
def test_a_failure_that_proves_no_effect(world, fault, contract, text):
    desk = Desk(world, fault, contract=contract)
    said = desk.call()
    assert said.startswith(text) and f"The error was: Failed: {fault}" in said
    assert desk.call().startswith(text) and desk.effects == 0


def test_what_may_be_carried_out_later_is(world):
    desk = Desk(world, contract="paused = true")
    assert desk.call().startswith("Not done yet: it may be carried out later") and desk.effects == 0
    world.story.apply(CONTRACT), desk.work()
    assert desk.effects == 1


def test_a_lost_request_is_unknown_until_it_is_ruled_out(world):
    desk = Desk(world, "lost_request", contract='on_absent = "decide"')
    assert desk.call().startswith(UNKNOWN)
    desk.settle()
    assert desk.call().startswith("Not done: the attempt had no effect.") and desk.effects == 0


@pytest.mark.parametrize("has_readback", [True, False])
@pytest.mark.parametrize("choice", [None, "cancel", "reject", "hold"])
def test_an_attempt_in_doubt_is_unknown_whatever_a_person_does(world, choice, has_readback):
    desk = Desk(world, "late_commit", has_readback=has_readback)
    assert desk.call().startswith(UNKNOWN)
    if choice:
        desk.decide(choice)
    said = desk.call()
    assert said.startswith(UNKNOWN) and desk.effects == 1
    assert ("but perhaps too late" in said and SAID in said) == (choice in ("cancel", "reject"))


def test_a_running_call_is_unknown_to_another(world):
    desk, heard = Desk(world), []
    desk.during_call = lambda: heard.append(desk.call())
    assert (desk.call(), desk.effects) == ("P-1", 1)
    assert heard[0].startswith("Outcome unknown: an earlier call has not reported back.")


def test_a_success_that_must_be_verified_is_unknown(world):
    desk = Desk(world, contract="verify = true", has_readback=False)
    assert desk.call().startswith(UNKNOWN) and desk.effects == 1


def test_an_amended_call_is_unknown_while_its_first_key_cannot_be_checked(world):
    desk = Desk(world, Failed("invalid"), readback=lambda payload, key: 1 / 0)
    desk.call(), desk.forgotten_effect(), desk.amend(cents=1000)
    assert desk.call().startswith(UNKNOWN)
    assert not desk.call(cents="1000").startswith("Not done") and desk.effects == 1


def test_a_done_call_that_is_held_gives_its_result(world):
    desk = Desk(world, "late_commit")
    desk.call(), desk.decide("hold"), desk.settle()
    assert (desk.call(), world.show().reason, desk.effects) == ("P-1", "held", 1)


def test_a_call_that_was_stopped_too_late(world):
    desk = Desk(world, "late_commit")
    desk.call(), desk.decide("reject"), desk.settle()
    said = desk.call()
    assert said.startswith('This took effect. The result was "P-1". A person rejected it, but it has not been undone.')
    assert SAID in said and desk.effects == 1


@pytest.mark.parametrize("options", [{}, {"effect": "record"}, {"same": ["note"]}])
def test_the_result_of_an_amended_call_says_what_was_changed(world, options):
    desk = Desk(world, approval=True, **options)
    desk.call(), desk.amend(cents=1000), desk.decide("approve"), desk.work()
    assert desk.call().startswith(
        'Done, but not as you asked: a person changed these arguments to {"cents":1000}. The result was "P-1".'
    )
    assert (desk.call(cents=1000), desk.cents_sent) == ("P-1", [1000])


def test_a_call_that_itself_sends_amended_arguments_says_so(world):
    desk = Desk(world, Failed("invalid"))
    desk.call(), desk.amend(cents=1000)
    assert desk.call().startswith("Done, but not as you asked") and (desk.cents_sent, desk.effects) == ([1200, 1000], 1)


def test_an_amendment_cannot_make_it_another_actions_work(world):
    desk = Desk(world, approval=True)
    desk.call(), desk.amend(order=8), desk.decide("approve"), desk.work()
    assert desk.call().startswith("Not done: the arguments were rejected.") and desk.effects == 0
    desk.amend(order=7), desk.decide("approve"), desk.work()
    assert (desk.call(), desk.effects) == ("P-1", 1)


def test_other_arguments_after_a_payment(world):
    desk = Desk(world)
    desk.call()
    assert desk.call(cents=1500).startswith(f"{OTHER} was carried out. A person will compare the two.")
    assert desk.call() == "P-1"
    desk.decide("accept", code="payload_changed")
    said = desk.call(cents=1500)
    assert said.startswith(f"{OTHER} was carried out. These arguments will not be sent.") and SAID in said
    desk.compensate()
    assert desk.call(cents=1500).startswith(f"{OTHER} was carried out, and then ordered undone.")
    assert desk.cents_sent == [1200]


def test_other_arguments_while_the_first_are_in_doubt(world):
    desk = Desk(world, "late_commit")
    desk.call()
    assert desk.call(cents=1500).startswith(f"{OTHER} is not confirmed.")
    assert desk.call().startswith(UNKNOWN) and desk.effects == 1


def test_the_first_caller_is_not_told_that_its_arguments_came_second(world):
    desk = Desk(world, approval=True)
    desk.call(), desk.call(cents=1500)
    assert desk.call().startswith("Not done: the same thing has also been asked for with other arguments.")
    desk.decide("take_payload", step="call"), desk.decide("approve"), desk.work()
    assert desk.call().startswith('Done, but not as you asked: a person changed these arguments to {"cents":1500}.')
    assert (desk.call(cents=1500), desk.cents_sent) == ("P-1", [1500])


@pytest.mark.parametrize(
    ("found", "code"), [(Found(["P-1"], observed={"cents": 99}), "wrong_effect"), (["P-1", "P-2"], "duplicate_effect")]
)
def test_a_flawed_effect_is_no_plain_success_even_once_accepted(world, found, code):
    desk = Desk(world, "lost_answer", readback=lambda payload, key: found)
    assert desk.call().startswith("This took effect, but perhaps twice or not as asked, and that must be checked.")
    desk.decide("accept", code=code), desk.settle()
    assert desk.call().startswith("This took effect, but perhaps twice or not as asked, and a person has accepted")
    assert len(desk.bank.calls) == 1


def test_a_compensation_is_not_called_done_until_it_is(world):
    desk = Desk(world)
    desk.call(), desk.compensate()
    said = desk.call()
    assert said.startswith("This was done, and a person has ordered it undone. That is not confirmed.") and SAID in said
    desk.work()  # A tool runs no compensation.
    assert world.show().reason == "runner_gave_up" and desk.call().startswith("This was done, and a person has ordered")
    desk.decide("confirm_done", step="undo")
    assert desk.call().startswith("This was done, and has been undone.") and desk.effects == 1


@pytest.mark.parametrize(
    ("decisions", "text", "effects"),
    [
        ([("approve", {})], "This was done earlier, and its details have been erased.", 1),
        (
            [("approve", {}), ("compensate", UNDO), ("confirm_done", {"step": "undo"})],
            "This was done earlier, and has",
            1,
        ),
        ([("reject", {})], "A person closed this earlier", 0),
        ([("skip", {"step": "call"})], "A person closed this earlier", 0),
    ],
)
def test_an_erased_call_is_never_sent_again(world, decisions, text, effects):
    desk = Desk(world, approval=True)
    desk.call()
    for choice, fields in decisions:
        desk.decide(choice, **fields), desk.call()
    desk.erase()
    assert desk.call().startswith(text) and desk.call(cents=1).startswith(text) and desk.effects == effects


@pytest.mark.parametrize("restored", ["under the hold", "with ask_first"])
@pytest.mark.parametrize(("choice", "fields"), [(None, {}), *(each[:2] for each in OBSTACLES)])
def test_a_ledger_that_may_have_forgotten_never_says_not_done(world, restored, choice, fields):
    desk = Desk(world, approval=True, contract="ask_first = true" * (restored == "with ask_first"))
    desk.forgotten_effect()
    if restored == "under the hold":
        desk.place_restore_hold()
    assert desk.call().startswith("Outcome unknown: it may have been done earlier.")
    if choice:
        desk.decide(choice, **fields)
        said = desk.call()
        assert said.startswith(UNKNOWN) and SAID in said
    assert desk.effects == 1


def test_the_restore_hold_sends_nothing(world):
    desk = Desk(world)
    desk.forgotten_effect(), desk.place_restore_hold()
    assert desk.call().startswith(UNKNOWN) and desk.effects == 1


@pytest.mark.parametrize(("has_readback", "text"), [(True, "P-1"), (False, UNKNOWN)])
def test_ask_first_finds_a_forgotten_effect_or_does_not_know(world, has_readback, text):
    desk = Desk(world, contract="ask_first = true", has_readback=has_readback)
    desk.forgotten_effect()
    assert desk.call().startswith(text) and desk.effects == 1


def test_with_ask_first_a_call_that_asked_and_was_refused_knows(world):
    desk = Desk(world, Failed("invalid"), contract="ask_first = true")
    assert desk.call().startswith("Not done: the arguments were rejected.") and desk.effects == 0


@pytest.mark.parametrize("arrives", [False, True])
@pytest.mark.parametrize("turns_before", range(2))
def test_the_ledger_goes_out_of_reach_at_each_turn(world, turns_before, arrives):
    desk, turns, reachable = Desk(world), [], world.on_turn

    def failing(send, body):
        turns.append(body)
        if len(turns) <= turns_before:
            return send(body)
        if arrives and len(turns) == turns_before + 1:
            send(body)
        raise Unavailable("it is down")

    world.on_turn = failing
    assert desk.call() == texts.OUT_OF_REACH
    world.on_turn = reachable
    desk.settle(), desk.call(), desk.settle()
    assert (desk.call(), desk.effects) == ("P-1", 1)


@pytest.mark.parametrize("arguments", [{"order": None}, {"order": " "}, {"cents": float("nan")}, {"note": "\ud800"}])
def test_arguments_that_cannot_be_recorded_are_not_sent(world, arguments):
    desk = Desk(world)
    assert desk.call(**arguments).startswith("This call was not sent") and desk.effects == 0
    assert not world.guard().changes()


def test_arguments_that_are_too_large_are_not_sent_first_or_second(world):
    desk, large = Desk(world), "x" * 2**20
    assert desk.call(note=large).startswith("This call was not sent") and desk.effects == 0
    assert desk.call() == "P-1"
    assert desk.call(note=large).startswith("This call was not sent") and desk.effects == 1
