"""A destination refused a request and carried it out all the same. A new key must not make it happen again."""

import pytest

import rledger
from tests.cli.running import Shell
from tests.guarding import LEASE, SETTLE

OLD, NEW = ({"text": "Pump 3 is off!"}, "A:pay:v1"), ({"text": "Pump 3 is off."}, "A:pay:v2")


class Gateway:
    """Each call meets the next of `faults`. A fault is an exception, and whether the message is delivered."""

    def __init__(self, *faults):
        self.faults, self.delivered, self.asked, self.answers = list(faults), [], [], {}

    def call(self, payload, key):
        fault, delivered = self.faults.pop(0) if self.faults else (None, True)
        self.delivered += [key] * delivered
        if fault:
            raise fault
        return f"M-{len(self.delivered)}"

    def find(self, payload, key):
        self.asked.append((payload, key))
        if isinstance(answer := self.answers.get(key), Exception):
            raise answer
        return answer or [f"M-{n}" for n, its in enumerate(self.delivered, 1) if its == key]


def amended(world, *later_faults, delivered):
    gateway = Gateway((rledger.Failed(status=400), delivered), *later_faults)
    world.halt(gateway, OLD[0])
    world.decide("amend", step="pay", fields=NEW[0])
    return gateway


def test_each_key_is_asked_with_its_own_payload_and_an_absence_lets_the_attempt_go(world):
    gateway = amended(world, delivered=False)
    assert world.step(gateway, OLD[0]) == "M-1"
    assert (gateway.asked, gateway.delivered) == ([OLD, NEW], [NEW[1]])


def test_an_effect_under_an_older_payload_is_the_wrong_one(world):
    gateway = amended(world, delivered=True)
    assert world.halt(gateway).verdict.reason == "wrong_effect"
    assert (gateway.delivered, world.show().steps[0].references) == ([OLD[1]], ["M-1"])


def test_an_effect_under_an_older_key_with_the_same_payload_completes_the_step(world):
    gateway = Gateway((rledger.Failed(status=400), True))
    world.halt(gateway, OLD[0])
    world.decide("retry", new_key=True)
    assert (world.step(gateway), gateway.delivered) == ("M-1", [OLD[1]])


def test_every_earlier_key_that_was_used_is_asked(world):
    gateway = amended(world, (rledger.Failed(status=400), True), delivered=False)
    world.halt(gateway)
    for text in ("never sent", "Pump 3: off"):
        world.decide("amend", step="pay", fields={"text": text})
    gateway.asked.clear()
    assert world.halt(gateway).verdict.reason == "wrong_effect"
    assert (gateway.asked, gateway.delivered) == ([OLD, NEW, ({"text": "Pump 3: off"}, "A:pay:v4")], [NEW[1]])


@pytest.mark.parametrize("answer", [ConnectionError(), rledger.Pending()], ids=["no answer", "pending"])
def test_nothing_but_an_absence_lets_the_attempt_go(world, answer):
    gateway = amended(world, delivered=False)
    gateway.answers[OLD[1]] = answer
    assert world.halt(gateway, wait=60).verdict.reason == "unconfirmed_attempt"
    assert (gateway.delivered, world.show().blocker) == ([], "unconfirmed_attempt@default")
    gateway.answers.clear()
    assert world.step(gateway, wait=2 * SETTLE) == "M-1"


def test_a_person_can_rule_out_a_key_that_the_destination_never_answers_for(world):
    gateway = amended(world, delivered=False)
    gateway.answers[OLD[1]] = ValueError("the search refuses the old payload too")
    assert "new key" in world.halt(gateway).verdict.why
    world.sleep(SETTLE)
    world.decide("confirm_absent", step="pay")
    assert (world.step(gateway), gateway.delivered) == ("M-1", [NEW[1]])


def test_an_absence_under_the_old_key_says_nothing_of_the_new_one(world):
    gateway = amended(world, (TimeoutError(), True), delivered=False)
    find = gateway.find
    gateway.find = lambda payload, key: 1 / 0 if key == NEW[1] and gateway.delivered else find(payload, key)
    assert world.halt(gateway, wait=2 * (LEASE + SETTLE)).verdict.reason == "cannot_verify"
    assert gateway.delivered == [NEW[1]]


def test_a_search_that_ignores_the_key_finds_no_wrong_effect(world):
    gateway = amended(world, (TimeoutError(), True), delivered=False)
    gateway.find = lambda payload, key: ["M-1"] * len(gateway.delivered)
    assert (world.step(gateway), world.show().reason) == ("M-1", "confirmed")


def test_an_effect_under_each_key_is_a_duplicate(world):
    gateway = amended(world, (TimeoutError(), True), delivered=False)
    gateway.find = lambda payload, key: [f"M-{key}"] * len(gateway.delivered)
    assert world.halt(gateway).verdict.reason == "duplicate_effect"


def test_a_key_that_got_no_answer_is_an_unknown_outcome_like_any_other(world):
    gateway = amended(world, delivered=True)
    gateway.answers[OLD[1]] = ConnectionError()
    world.halt(gateway)
    choices = {"skip": {}, "amend": {"fields": {"text": "?"}}, "confirm_absent": {}, "cancel": {}}
    rulings = [world.story.decide(None, choice, step="pay", **fields) for choice, fields in choices.items()]
    assert rulings == ["outcome_unknown", "outcome_unknown", "too_early", "granted"]
    assert world.show().state == "outcome_unknown"
    gateway.answers.clear()
    assert world.halt(gateway, wait=60).verdict.reason == "wrong_effect"


def test_whoever_decides_on_the_wrong_effect_sees_what_was_sent(world):
    world.halt(amended(world, delivered=True))
    assert world.show().steps[0].earlier_keys == {OLD[1]: OLD[0]}
    shell = Shell(world.location)
    for page in (shell("show", "A"), shell("replay", "A", "--format", "html")):
        assert OLD[0]["text"] in page.stdout.partition("Sent earlier")[2][:200]
