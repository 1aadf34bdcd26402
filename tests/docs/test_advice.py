"""The advice in docs/reasons.md, followed to the letter where a slip would hide a second payment."""

import re

import pytest

from ledger.rules import reasons
from tests.cli.running import Shell, failed, planned


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path / "ledger.db")


def follow(shell, reason, start, **blanks):
    """Runs the advice's command that begins with `start`, and gives the case's reason afterwards."""
    (command,) = re.findall(rf"`({start}[^`]*)`", reason.do)
    words = [blanks.get(word, word) for word in command.split()]
    return shell.json("decide", "A", *words, "--actor", "ops", "--reason", "as advised")["reason"]


@pytest.mark.parametrize("known", [None, "TX-2"])
def test_each_match_of_a_possible_duplicate_is_recorded(shell, known):
    success = "0:50", "attempt.succeeded", {"attempt": 2, "reference": known}
    shell.tell("A", planned(), *failed(error="timeout"), success)
    for match in sorted({"TX-1", "TX-2", "TX-3"} - {known}):
        reason = follow(shell, reasons.POSSIBLE_DUPLICATE, "confirm_done --", ID=match)
    assert (reason, shell.json("show", "A")["steps"][0]["references"]) == ("duplicate_effect", ["TX-1", "TX-2", "TX-3"])
    assert follow(shell, reasons.DUPLICATE_EFFECT, "accept") == "accepted"


def test_accepting_a_mended_dead_letter_does_not_accept_the_duplicate_that_it_showed(shell):
    shell.tell("A", planned(), ("0:10", "attempt.succeeded", {"attempt": 2, "reference": "TX-2"}))
    shell("ingest", "-", input='{"subject": "A", "type": "attempt.succeeded"}', status=3)
    shell.tell("A", ("0:05", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"}))
    assert follow(shell, reasons.UNREADABLE_EVENT, "accept") == "duplicate_effect"
