"""`decide`, and what else a person adds to a case."""

from decimal import Decimal

import pytest

from tests.cli.running import Shell, failed, planned

WHO = ("--actor", "ops", "--reason", "checked")
BLOCKER = "permission_denied@erp"
RAISED = ("0:05", "exception.raised", {"code": "odd", "category": "business"})
DONE = ("0:20", "attempt.succeeded", {"attempt": 1, "reference": "X"})
TWICE = ("9:00", "readback.recorded", {"result": "found", "references": ["X", "Y"]})
HELD = ("0:05", "decision.made", {"actor": "ops", "choice": "hold", "reason": "r"})


@pytest.mark.parametrize(
    ("history", "words", "reason"),
    [
        ([planned(approval=True)], "approve", "first_attempt"),
        ([planned(), RAISED], "resolve --code odd", "first_attempt"),
        ([planned(), *failed(status=422)], "amend --set a=1", "safe_retry"),
        ([planned(), *failed(status=401)], "retry --new-key", "safe_retry"),
        ([planned()], "skip --step main", "accepted"),
        ([planned()], "request-information --needs a,b", "information_requested"),
        ([planned(), *failed()], "confirm_done --reference X", "confirmed"),
        ([planned(), *failed()], "CONFIRM_ABSENT", "budget_exhausted"),
        ([planned(), DONE], "compensate --with undo --approval", "approval_required"),
        ([planned(), DONE, TWICE], "accept", "accepted"),
        ([planned()], "cancel", "cancelled"),
        ([planned()], "reject", "rejected"),
        ([planned()], "hold --minutes 2.5", "held"),
        ([planned(), HELD], "release", "first_attempt"),
        ([planned(), RAISED], "assign --to qa", "odd"),
        ([planned()], "classify --cause outage", "first_attempt"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_choice_has_its_flags(shell, history, words, reason):
    shell.tell("A", *history)
    answer = shell.json("decide", "A", *words.split(), *WHO)
    assert (answer["ruling"], answer["verdict"]["reason"]) == ("granted", reason)


def test_escalate_hands_over(shell):
    shell.apply('[owners.default]\nescalate_to = "director"\nrespond_within = "36500d"')
    shell.tell("A", planned(), RAISED)
    assert "anyone may decide" in shell("decide", "A", "escalate", *WHO).stderr
    assert shell.json("show", "A")["owner"] == "director"


def test_the_answer_gives_the_new_verdict_as_show_does(shell):
    shell.tell("A", planned(), RAISED)
    answer, shown = shell.json("decide", "A", "assign", "--to", "qa", *WHO), shell.json("show", "A")
    names = ("state", "reason", "next", "step", "not_before", "owner", "due")
    assert [answer[name] for name in names] == [shown[name] for name in names]
    assert (answer["ruling"], answer["state"], answer["owner"]) == ("granted", "needs_decision", "qa")


def test_now_says_when_the_person_looked(shell):
    shell.tell("A", planned(), *failed())
    absent = ("decide", "A", "confirm_absent", *WHO, "--now")
    assert shell.json(*absent, "2026-03-02T09:00:20Z", status=1)["ruling"] == "stale"
    assert shell.json(*absent, "2026-03-02T09:07:09Z", status=1)["ruling"] == "too_early"
    assert shell.json(*absent, "2026-03-02T09:07:10Z")["reason"] == "safe_retry"


def test_the_only_step_need_not_be_named(shell):
    shell.tell("A", planned(name="pay"))
    shell.tell("B", ("0:00", "action.prepared", {"steps": [{"name": "pay"}, {"name": "tell"}]}))
    assert shell.json("decide", "A", "skip", *WHO)["state"] == "completed"
    assert "pay, tell" in shell("decide", "B", "skip", *WHO, status=1).stdout


def test_amend_keeps_each_fields_kind(shell):
    shell.tell("A", planned(payload={"amount": 5, "zip": "01234", "n": "1"}))
    assert "number" in shell("decide", "A", "amend", "--set", "amount=12,50", *WHO, status=2).stderr
    pairs = ("amount=12.50", "zip=75001", "n:=2", "id=12E45", "note=a=b")
    shell("decide", "A", "amend", *(f"--set={pair}" for pair in pairs), *WHO)
    (step,) = shell.json("show", "A")["steps"]
    assert step["payload"] == {"amount": Decimal("12.50"), "zip": "75001", "n": 2, "id": "12E45", "note": "a=b"}


def test_a_compensation_goes_where_the_step_went(shell):
    shell.tell("A", planned("bank"), DONE)
    shell("decide", "A", "compensate", "--with", "refund", "--set", "of=X", "--key", "k", *WHO)
    step = shell.json("show", "A")["steps"][1]
    assert (step["name"], step["destination"], step["payload"], step["key"]) == ("refund", "bank", {"of": "X"}, "k")


def test_a_refusal_is_recorded_and_says_what_would_help(shell):
    shell.tell("A", planned(), *failed())
    assert "rule it out from 2026-03-02T09:07:10Z" in shell("decide", "A", "retry", *WHO, status=1).stdout
    assert shell.json("decide", "A", "confirm_done", "--seen", 0, *WHO, status=1)["ruling"] == "stale"
    assert shell.json("show", "A")["refusals"] == ["outcome_unknown", "stale"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("decide", "B", "hold", *WHO), 1, "no action 'B'"),
        (("decide", "A", "redo", *WHO), 2, "no choice"),
        (("decide", "A", "hold", "--actor", "ops"), 2, "--reason"),
        (("decide", "A", "hold", "--actor", "ops", "--reason", " "), 2, "blank"),
        (("decide", "A", "hold", "--actor", "o" * 256, "--reason", "r"), 2, "255"),
        (("decide", "A", "assign", *WHO), 2, "--to"),
        (("decide", "A", "cancel", "--step", "main", *WHO), 2, "not with cancel"),
        (("decide", "A", "hold", "--seen", "x", *WHO), 2, "--seen"),
        (("decide", "A", "hold", "--dry-run", *WHO), 0, "Would be granted"),
        (("decide", "--blocker", BLOCKER, "compensate", "--with", "u", "--key", "k", *WHO), 2, "one effect"),
        (("decide", "A", "hold", "--now", "8000-01-01T00:00:00Z", *WHO), 2, "ahead of the clock"),
        (("decide", "A", "hold", "--now", "8000-01-01T00:00:00Z", "--dry-run", *WHO), 0, "Would be granted"),
        (("decide", "A", "hold", "--minutes", "nan", *WHO), 2, "--minutes"),
        (("decide", "A", "hold", "--store", "other.db", *WHO), 2, "--store goes before the command"),
        (("decied", "A", "hold", *WHO), 2, "Did you mean 'decide'"),
        (("note", "B", "hello"), 1, "no action 'B'"),
        (("note", "A", "\udcff"), 1, "not utf-8"),
        (("review", "A"), 2, "at least one"),
        (("provide", "A", "certificate="), 2, "FIELD=VALUE"),
    ],
)
def test_a_slip_records_nothing(shell, words, status, message):
    shell.tell("A", planned())
    assert message in shell(*words, status=status).output
    assert shell.json("rebuild") == {"records": 1}


def test_a_terminal_asks_for_what_is_missing(shell):
    shell.tell("A", planned())
    text = shell.on_terminal("decide", "A", "assign", typed="qa\nops\ntheirs\n")
    assert text.index("Hands the case to another owner") < text.index("Your reason") < text.index("Granted")
    data = shell.json("replay", "A")[-1]["event"]["data"]
    assert data == {"choice": "assign", "to": "qa", "actor": "ops", "reason": "theirs"}


def test_provide_note_and_review(shell):
    shell.tell("A", planned(), ("0:05", "exception.raised", {"code": "gap", "category": "invalid", "needs": ["iban"]}))
    assert shell.json("provide", "A", "iban=DE02")["verdict"]["state"] == "ready"
    shell("note", "A", "called the bank", "--actor", "ops")
    shell("review", "A", "--actor", "ops", "--contained", "--not-expected", "--follow-up", "ask earlier")
    assert [each["event"]["data"] for each in shell.json("replay", "A")[3:]] == [
        {"actor": "ops", "text": "called the bank"},
        {"actor": "ops", "contained": True, "expected": False, "follow_up": "ask earlier"},
    ]


def blocked(shell, *actions):
    for action in actions:
        shell.tell(action, planned("erp"), *failed(status=401))
    return shell.json("blockers", "show", BLOCKER)["seen"]


def rulings(decided):
    return {each["action"]: each["ruling"] for each in decided["results"]}


def test_one_decision_clears_two_hundred_cases(demo):
    dry = demo.json("decide", "--blocker", BLOCKER, "retry", "--dry-run", *WHO)
    assert len(demo.json("blockers", "show", BLOCKER)["cases"]) == 200
    decided = demo.json("decide", "--blocker", BLOCKER, "retry", "--seen", dry["seen"], *WHO)
    assert rulings(decided) == rulings(dry)
    assert len(demo.actions("list", "--state", "ready")) == 200


def test_a_bulk_decision_touches_only_what_was_shown(location):
    shell = Shell(location)
    seen = blocked(shell, "same", "changed")
    blocked(shell, "joined")
    shell("provide", "changed", "a=1")
    decided = shell.json("decide", "--blocker", BLOCKER, "retry", "--seen", seen, *WHO, status=1)
    assert (rulings(decided), decided["not_shown"]) == ({"same": "granted", "changed": "stale"}, ["joined"])
    assert shell.json("show", "joined")["seen"] == 3


def test_a_case_that_has_left_the_blocker_is_spared_and_has_its_result(location):
    shell = Shell(location)
    blocked(shell, "earlier")
    shell("decide", "earlier", "retry", *WHO)
    seen = blocked(shell, "A", "B")
    blocked(shell, "passing")
    for action in ("B", "passing"):
        shell("decide", action, "retry", *WHO)
    cancel = ("decide", "--blocker", BLOCKER, "cancel", "--seen", seen, *WHO)
    decided = shell.json(*cancel)
    assert (rulings(decided), decided["not_shown"]) == ({"A": "granted", "B": "left_blocker"}, [])
    assert [row["state"] for row in shell.json("list")] == ["cancelled", "ready", "ready", "ready"]
    assert "2 left_blocker." in shell(*cancel, status=1).stdout
    assert shell.json("show", "B")["seen"] == 4


def test_a_case_that_a_contract_let_go_has_its_result(shell):
    shell.apply('[destinations.default]\nmax_attempts = 1\nretry_for = "36500d"')
    shell.tell("A", planned(), *failed(error="not_sent"))
    blocker = "budget_exhausted@default"
    seen = shell.json("blockers", "show", blocker)["seen"]
    shell.apply('[destinations.default]\npaused = true\nretry_for = "36500d"')
    decided = shell.json("decide", "--blocker", blocker, "cancel", "--seen", seen, *WHO, status=1)
    assert rulings(decided) == {"A": "left_blocker"}
    assert "no open blocker" in shell("decide", "--blocker", "x@y", "cancel", "--seen", seen, *WHO, status=1).stderr


def test_a_case_that_the_clock_brought_in_was_not_shown(shell):
    shell.tell("A", planned(), *failed())
    shell.tell("B", planned(), failed()[0])
    blocker = "unconfirmed_attempt@default"
    seen = shell.json("blockers", "--now", "2026-03-02T09:01:00Z", "show", blocker)["seen"]
    decided = shell.json("decide", "--blocker", blocker, "confirm_done", "--seen", seen, *WHO)
    assert (rulings(decided), decided["not_shown"]) == ({"A": "granted"}, ["B"])


def test_a_bulk_decision_needs_the_list_to_have_been_seen(shell):
    blocked(shell, "A")
    assert "--seen" in shell("decide", "--blocker", BLOCKER, "retry", *WHO, status=2).stderr
    assert "Aborted" in shell.on_terminal("decide", "--blocker", BLOCKER, "retry", *WHO, typed="n\n")
    assert "1 granted" in shell.on_terminal("decide", "--blocker", BLOCKER, "retry", *WHO, typed="y\n")


@pytest.mark.parametrize("twice", [["--reference", "TX-1", "--reference", "TX-2"], ["--step", "a", "--step", "main"]])
def test_two_references_or_steps_are_refused_and_neither_is_dropped(shell, twice):
    shell.tell("A", planned(), *failed(error="timeout"))
    refused = shell("decide", "A", "confirm_done", *twice, "--actor", "ops", "--reason", "seen", status=2)
    assert f"'{twice[0]}': it takes only one" in refused.stderr
    assert shell.json("show", "A")["seen"] == 3
