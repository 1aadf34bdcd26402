"""`contracts apply` does nothing that the operator was not told."""

from pathlib import Path

import click
import pytest

from tests.cli.running import failed, planned

PAUSED = "[destinations.bank]\npaused = true\n[destinations.vault]\napproval = true\n"
RESUMED = "[destinations.vault]\napproval = true\n"
FREED = [{"action": "PAY", "step": "main", "destination": "bank", "effect": "payment", "was": "paused"}]


@pytest.fixture
def paused(shell):
    shell.apply(PAUSED)
    shell.tell("PAY", planned("bank", effect="payment"))
    shell.tell("OTHER", planned("vault"))
    return shell


@pytest.fixture
def resumed(tmp_path):
    (file := tmp_path / "contract.toml").write_text(RESUMED)
    return file


@pytest.mark.parametrize("blank", ["", " \r\n\t\n", "\ufeff", "# To be written\n"])
def test_blank_input_replaces_nothing(paused, blank):
    assert "contract 1 stays in force" in paused("contracts", "apply", "-", input=blank, status=1).output
    assert paused.json("show", "PAY")["reason"] == "paused"


def test_blank_input_still_makes_a_store_with_the_defaults(shell):
    assert "is blank, which means the defaults" in shell.apply("").stderr
    assert shell.json("status")["contract"] == 1


def test_the_starter_goes_back_to_the_defaults(paused):
    assert "Steps now ready to send: 2." in paused.apply(paused("contracts", "init").stdout).stdout


@pytest.mark.parametrize(("options", "reason"), [((), "first_attempt"), (("--dry-run",), "paused")])
def test_it_says_what_changes_and_what_becomes_ready(paused, resumed, options, reason):
    told = paused.json("contracts", "apply", resumed, *options)
    assert (told["verdicts_changed"], told["ready"], told["dry_run"]) == (1, FREED, bool(options))
    assert [(each["old"]["reason"], each["new"]["reason"]) for each in told["verdicts"]] == [
        ("paused", "first_attempt")
    ]
    assert paused.json("show", "PAY")["reason"] == reason


def test_a_step_is_named_though_another_step_gives_the_verdict(paused, resumed):
    steps = [{"name": "sign", "destination": "vault"}, {"name": "pay", "destination": "bank", "after": []}]
    paused.tell("BOTH", ("0:00", "action.prepared", {"steps": steps}))
    told = paused.json("contracts", "apply", resumed)
    assert (told["verdicts_changed"], [each["step"] for each in told["ready"]]) == (1, ["pay", "main"])


def test_a_step_that_only_has_its_backoff_left_is_named(shell):
    shell.apply("[destinations.default]\nmax_attempts = 1")
    shell.tell("A", planned(), *failed(error="rate_limited", retry_after=10**9))
    told = shell.json("contracts", "apply", "-", input='[destinations.default]\nretry_for = "36500d"')
    assert [each["was"] for each in told["ready"]] == ["budget_exhausted"]


def test_a_dry_run_makes_no_store(shell, resumed):
    assert "Nothing was applied" in shell("contracts", "apply", resumed, "--dry-run").stdout
    assert not Path(shell.store).exists()


@pytest.mark.parametrize(("typed", "status", "reason"), [("y\n", 0, "first_attempt"), ("n\n", 1, "paused")])
def test_confirm_lists_and_asks_first(paused, resumed, typed, status, reason):
    output = paused("contracts", "apply", resumed, "--confirm", input=typed, status=status).output
    assert output.index("PAY ") < output.index("Apply this contract?")
    assert paused.json("show", "PAY")["reason"] == reason


def test_confirm_frees_no_step_that_came_while_it_asked(paused, resumed, monkeypatch):
    monkeypatch.setattr(click, "confirm", lambda *_, **__: paused.tell("NEW", planned("bank")))
    assert "nothing was applied" in paused("contracts", "apply", resumed, "--confirm", status=1).output
    assert paused.json("status")["contract"] == 1


def test_confirm_cannot_share_standard_input_with_the_contract(paused):
    assert "as a file" in paused("contracts", "apply", "-", "--confirm", input=RESUMED, status=2).output
