"""Correcting evidence and undoing a duplicate from the command line, and what the reports then say."""

import re
import shlex

import pytest

from tests.cli.running import Shell, planned

WHO = "--actor", "ops", "--reason", "looked"
PAID = planned(payload={"amount": 1200}), ("0:10", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"})
ROW = {"file": "march.csv", "sha256": "5f" * 32, "rows": [7], "reference": "B-1", "direction": "debit"}


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path / "ledger.db")


def read(result="found", time="5:00", **data):
    return time, "readback.recorded", {"result": result, **data}


def fails_the_gate(shell):
    checks = shell.json("check", "--from", "2026-03-01", status=1)["checks"]
    return [case["action"] for each in checks if each["name"] == "duplicate_prevention" for case in each["cases"]]


def test_one_decision_clears_a_slip_in_all_its_cases(shell):
    for action in "ABC":
        shell.tell(action, *PAID, read(observed={"amount": "1200"}))
    words = "decide", "confirm_as_planned", "--blocker", "wrong_effect@default", *WHO
    shell(*words, "--seen", shell.json(*words, "--dry-run")["seen"])
    assert [each["reason"] for each in shell.json("list")] == ["confirmed"] * 3
    assert re.search(r"Successful return.*100", shell("metrics", "--from", "2026-03-01").stdout)


def test_a_true_wrong_amount_stands_out_among_the_slips_before_all_are_cleared(shell):
    for action, amount in (("A", "1200"), ("B", 1300), ("C", "1200")):
        shell.tell(action, *PAID, read(observed={"amount": amount}))
    shell.tell("D", *PAID, read("mismatch"))
    trial = "decide", "confirm_as_planned", "--blocker", "wrong_effect@default", "--dry-run", *WHO
    listing = "blockers", "show", "wrong_effect@default"
    for words in (trial, (*trial, "--seen", shell.json(*listing)["seen"]), listing):
        said = " ".join(shell(*words).output.split())
        assert 'B main amount 1300 1200 D main - - - A main amount "1200" 1200 C main amount "1200" 1200' in said
        assert "2 of 4 cases differ in more than a number written as text" in said
        first = shell.json(*words)["differences"][0]
        assert [first[name] for name in ("action", "field", "observed", "planned")] == ["B", "amount", 1300, 1200]


def test_a_struck_reference_is_shown(shell):
    shell.tell("A", *PAID, read(reference="TX-l"))
    assert shell.json("decide", "A", "strike_reference", "--reference", "TX-l", *WHO)["reason"] == "confirmed"
    assert "(struck out: TX-l)" in shell("show", "A").stdout


def test_the_offered_command_undoes_one_duplicate_which_the_gate_still_counts(shell):
    shell.tell("A", *PAID, read(reference="TX-2"))
    (offered,) = re.findall(r"decide A compensate .*--reference TX-2.*", shell("show", "A").stdout)
    shell(*shlex.split(offered), "--with", "refund", *WHO)
    assert "(undoes TX-2 of main)" in shell("show", "A").stdout
    shell.tell("A", (None, "attempt.succeeded", {"step": "refund", "attempt": 1}))
    assert (shell.json("show", "A")["reason"], fails_the_gate(shell)) == ("confirmed", ["A"])


def test_a_duplicate_that_a_reversal_kept_off_the_timeline_still_counts(shell):
    shell.tell("A", *PAID, read("reversed", reference="TX-2"), read(time="6:00", reference="TX-2"))
    assert shell.json("decide", "A", "confirm_done", *WHO)["reason"] == "confirmed"
    assert fails_the_gate(shell) == ["A"]


@pytest.mark.parametrize(
    "lines", [[*PAID, read(statement=ROW)], [("0:00", "action.prepared", {"steps": [], "statement": ROW})]]
)
def test_the_statement_behind_a_record_is_shown(shell, lines):
    shell.tell("A", *lines)
    for command in ("show", "replay"):
        assert "march.csv, row 7 (debit B-1), sha256 5f5f5f5f5f5f" in " ".join(shell(command, "A").stdout.split())
    case_file = shell("replay", "--format", "html", "A").stdout
    assert "row 7 of the statement “march.csv”" in case_file and ROW["sha256"] in case_file
    shown = shell.json("show", "A")
    assert (shown["statement"] or shown["steps"][0]["readbacks"][0]["statement"]) == ROW
