"""When `show` suggests `retry --new-key`, and how it leads a person there."""

import shlex

import pytest

from projections.case.replay import replay
from projections.render.case_file import case_file
from tests.cli.running import Shell
from tests.story import Story, at

CONTRACT = """
[destinations.default]
lookup = "authoritative"
key_lifetime = "24h"
resend_unknown = true
on_absent = "decide"
max_attempts = 5
backoff = "1s"
[destinations.forgetful]
key_lifetime = "0s"
[destinations.unsure]
lookup = "best_effort"
[destinations.patient]
on_absent = "retry"
"""
TIMEOUT, NEW_KEY, LATER, NOTHING = {"error": "timeout"}, [("pay", "retry", True)], [("pay", None, False)], []


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path / "ledger.db", CONTRACT)


def answered(story, *answers, to="cards", others=()):
    """An attempt every ten minutes. Each is ruled out in between, and the last is left as it ended."""
    story.tell("0:00", "action.prepared", steps=[{"name": "pay", "destination": to}, *others])
    for n, answer in enumerate(answers):
        if n:
            story.decide(f"{n - 1}9:00", "confirm_absent", step="pay")
            story.decide(f"{n - 1}9:30", "retry", step="pay")
        assert story.tell(f"{n}0:10", "attempt.requested", step="pay", attempt=n).ruling == "granted"
        failure = answer if isinstance(answer, dict) else {"status": answer}
        story.tell(f"{n}0:20", "attempt.failed", step="pay", attempt=n, **failure)


def absent(story, time="1:00:00"):
    story.tell(time, "readback.recorded", step="pay", result="absent")


def suggested(story, time="1:00:01", actor=None):
    return [(each.step, each.choice, each.new_key) for each in story.show(time, actor).suggestions]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([500, 500], NEW_KEY),
        ([402, 402], NEW_KEY),
        ([TIMEOUT, 500, 500], NEW_KEY),
        ([500, 429, 500, TIMEOUT], NEW_KEY),
        ([404, 500, 500], NEW_KEY),
        ([500], NOTHING),
        ([500, TIMEOUT], NOTHING),
        ([500, 500, 400], NOTHING),
        ([500, 500, {"error": "pending"}, {"error": "pending"}], NOTHING),
        *(([answer, answer], NOTHING) for answer in (TIMEOUT, 401, 409, 429, 502, 503, 504)),
    ],
)
def test_a_new_key_is_suggested_when_the_last_two_answers_are_one_stored_error(story, answers, expected):
    answered(story, *answers)
    absent(story)
    assert suggested(story) == expected


def test_nothing_is_suggested_where_keys_are_not_remembered(story):
    answered(story, 500, 500, to="forgetful")
    absent(story)
    assert (story.show("1:00:01").reason, suggested(story)) == ("not_found", NOTHING)


@pytest.mark.parametrize(
    ("to", "time", "result"),
    [
        ("cards", "17:09", "absent"),  # It settles a second later.
        ("cards", "1:00:00", "inconclusive"),
        ("cards", "1:00:00", "pending"),
        ("unsure", "1:00:00", "absent"),
    ],
)
def test_no_new_key_is_suggested_while_an_effect_is_possible(story, to, time, result):
    answered(story, 500, 500, to=to)
    story.tell(time, "readback.recorded", step="pay", result=result)
    for now in ("1:00:01", "48:00:00"):
        assert suggested(story, now) == LATER
        assert "new key" not in story.show(now).suggestions[0].why


def test_a_refusal_that_is_replayed_does_not_clear_an_earlier_doubt(story):
    answered(story, 402, 402)
    assert suggested(story) == NEW_KEY
    story.tell("5:00", "attempt.started", step="pay", attempt="reported late")
    story.tell("12:00", "attempt.heartbeat", step="pay", attempt="reported late")
    assert suggested(story) == LATER


def test_the_suggestion_ends_when_the_effect_is_found_or_the_key_or_the_plan_changes(tmp_path):
    endings = [
        ("readback.recorded", {"result": "found"}),
        ("decision.made", {"actor": "ops", "reason": "a test", "choice": "retry", "new_key": True}),
        ("decision.made", {"actor": "ops", "reason": "a test", "choice": "skip"}),
    ]
    for n, (kind, data) in enumerate(endings):
        answered(story := Story(tmp_path / f"{n}.db", CONTRACT), 500, 500)
        absent(story)
        story.tell("1:00:01", kind, step="pay", **data)
        assert suggested(story) == NOTHING


def test_it_waits_while_workers_are_trying_or_the_action_is_held(story):
    answered(story, 500, 500, to="patient")
    absent(story)
    assert (story.show("1:00:01").reason, suggested(story)) == ("safe_retry", LATER)
    assert suggested(story, "25:00:00") == NEW_KEY  # `retry_for` is over.
    story.decide("25:00:00", "hold")
    assert suggested(story, "25:00:01") == LATER


def test_only_someone_who_may_retry_gets_the_decision(story):
    answered(story, 500, 500)
    absent(story)
    story.now = at("1:00:00")
    story.apply(CONTRACT + '[roles.operations]\nmembers = ["ops"]\nmay = ["retry"]')
    assert [suggested(story, actor=actor) for actor in (None, "ops", "guest")] == [NEW_KEY, NEW_KEY, LATER]


def page(story, time):
    return case_file(replay(story.ledger, story.action, at(time)), story.ledger.contract_version)


def test_the_pasted_command_gives_a_new_key_to_that_step_alone(story, tmp_path):
    shell = Shell(tmp_path / "ledger.db")
    answered(story, 500, 500, others=[{"name": "book", "after": []}])
    story.tell("20:00", "attempt.requested", step="book", attempt=1)
    story.tell("20:01", "attempt.failed", step="book", attempt=1, status=403)
    text = shell("show", "A").stdout
    assert "replaying a stored answer" in " ".join(text.split()) and "--new-key" not in text
    assert "--new-key" not in page(story, "30:00")

    absent(story)
    assert "--new-key" in page(story, "1:00:01")
    assert shell.json("show", "A")["suggestions"][0]["new_key"] is True
    (line,) = [line for line in shell("show", "A").stdout.splitlines() if "--new-key" in line]
    shell(*shlex.split(line)[3:], "--actor", "ops", "--reason", "as suggested")
    assert [step["key"] for step in shell.json("show", "A")["steps"]] == ["A:pay:v2", "A:book:v1"]
