from pathlib import Path

import pytest

from ledger.rules.contract.model import Contract
from ledger.rules.contract.parse import read_contract, tables

BANK = '[destinations."the bank.eu"]\nlookup = "authoritative"\n'


def test_the_same_contract_again_changes_nothing(shell):
    assert "Created a new store" in shell.apply(BANK).stderr
    from_windows = b"\xef\xbb\xbf" + BANK.replace("\n", "\r\n").encode()
    again = shell.json("contracts", "apply", "-", input=from_windows)
    assert (again["contract"], again["changed"]) == (1, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[destinations.a]\nsetle = '1s'", "'settle'"),
        ("[destinations", "not TOML"),
        (BANK.encode("utf-16"), "UTF-16"),
        ("#" * (2**20 + 1), "at most"),
    ],
    ids=range(4),
)
@pytest.mark.parametrize("verb", ["check", "apply"])
def test_a_bad_contract_is_named_and_makes_no_store(shell, verb, content, message):
    assert message in shell("contracts", verb, "-", input=content, status=1).stderr
    assert not Path(shell.store).exists()


def test_show_prints_a_contract_that_means_the_same(shell):
    shell.apply(BANK)
    shell.apply("[operations]")
    assert tables(read_contract(shell("contracts", "show", 1).stdout)) == tables(read_contract(BANK))
    assert "no contract 3" in shell("contracts", "show", 3, status=1).stderr


def test_history_says_who_changed_which_rule(shell):
    shell.apply(BANK, "--actor", "ops")
    shell.apply("[operations]\nmax_open = 5", "--actor", "duty")
    rule = 'destinations."the bank.eu".lookup'
    assert [(each["actor"], each["changes"]) for each in shell.json("contracts", "history")] == [
        ("ops", [{"rule": rule, "old": "best_effort", "new": "authoritative"}]),
        (
            "duty",
            [
                {"rule": rule, "old": "authoritative", "new": "best_effort"},
                {"rule": "operations.max_open", "old": None, "new": 5},
            ],
        ),
    ]
    assert "operations.max_open: not set -> 5" in shell("contracts", "history").stdout


def test_init_writes_the_defaults_and_overwrites_nothing(shell, tmp_path):
    file = tmp_path / "contract.toml"
    shell("contracts", "init", file)
    assert tables(read_contract(file.read_text())) == tables(Contract())
    assert "exists" in shell("contracts", "init", file, status=1).stderr
