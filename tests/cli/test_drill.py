"""`rledger drill`: it passes under a true contract, and the destination's own count fails an untrue one."""

import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from cli.drill.claims import worst_case_of
from cli.drill.faults import FAULTS
from cli.drill.play import CallCounts, problem_with
from cli.main import main
from ledger.rules.contract.parse import read_contract

AUTHORITATIVE = '[destinations.bank]\nlookup = "authoritative"\n'
RESENDING = '[destinations.bank]\nlookup = "none"\nresend_unknown = true\nkey_lifetime = "24h"\n'
APPROVED = f"""{AUTHORITATIVE}approval = true
verify = true
[workflows.default]
allowed_destinations = ["mail"]
[workflows.payments]
allowed_destinations = ["bank"]
[roles.operations]
members = ["ops"]
"""


@pytest.fixture
def rledger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.fixture
def drill(rledger, tmp_path):
    def run(contract, *options):
        (tmp_path / "contract.toml").write_text(contract)
        return rledger("drill", "contract.toml", *options)

    return run


def rows(result):
    return {row["fault"]: row for row in json.loads(result.stdout)["destinations"][0]["faults"]}


def held(result):
    return {fault: row["reason"] for fault, row in rows(result).items() if row["state"] != "completed"}


def duplicated(result, crew):
    return [fault for fault, row in rows(result).items() if row[crew]["effects"] > 1]


@pytest.mark.parametrize("contract", [AUTHORITATIVE, APPROVED + 'may = ["approve"]'])
def test_under_a_true_contract_only_what_needs_a_person_is_held(drill, contract):
    result = drill(contract, "--json")
    assert (result.exit_code, duplicated(result, "guarded"), len(duplicated(result, "blind"))) == (0, [], 8)
    assert held(result) == {
        "denied permission (403)": "permission_denied",
        "forgotten key, look-up down": "cannot_verify",
        "step outside the plan": "plan_changed",
    }
    assert rows(result)["worker killed before the write"]["guarded"]["calls"] == 2
    assert rows(result)["rate limit (429)"]["blind"] == {
        "calls": 3,
        "effects": 0,
        "unplanned_effects": 0,
        "too_soon": 2,
    }


def test_a_key_that_is_remembered_makes_a_resend_safe(drill):
    result = drill(RESENDING, "--json")
    resent = rows(result)["response lost after the write"]["guarded"]
    assert (result.exit_code, resent["calls"], resent["effects"]) == (0, 2, 1)
    assert duplicated(result, "blind") == ["forgotten key, look-up down"]


@pytest.mark.parametrize(
    ("contract", "truth", "faults", "claim"),
    [
        (AUTHORITATIVE, ["--commit-delay", "121s"], ["late commit"], "settle"),
        (AUTHORITATIVE, ["--lookup-lag", "10m"], ["late commit", "lagging look-up"], "lookup"),
        (RESENDING, ["--key-memory", "1h"], ["forgotten key, look-up down"], "key_lifetime"),
    ],
)
def test_an_untrue_contract_fails_with_a_second_effect(drill, contract, truth, faults, claim):
    result = drill(contract, "--json", *truth)
    assert (result.exit_code, duplicated(result, "guarded")) == (1, faults)
    assert [each.split()[0] for each in json.loads(result.stdout)["destinations"][0]["untrue"]] == [claim]


def test_it_prints_the_table_for_the_stores_contract_and_writes_nothing_there(rledger, tmp_path):
    (tmp_path / "contract.toml").write_text("[destinations.mail]\n[destinations.bank]\npaused = true")
    rledger("contracts", "apply", "contract.toml")
    result = rledger("drill")
    assert (result.exit_code, result.stderr) == (0, "Skipped bank: it is paused.\n")
    assert all(f"\n{fault.name} " in result.stdout for fault in FAULTS)
    assert (
        "Guarded: 0 duplicated, 7 completed, 7 held for a person. Blind retry: 8 duplicated, 2 lost." in result.stdout
    )
    assert 'Taken on trust: settle = "2m"; check it with --commit-delay.\nPassed, if ' in result.stdout
    assert json.loads(rledger("list", "--json").stdout) == []


@pytest.mark.parametrize(
    ("contract", "figures", "assumed"),
    [
        (AUTHORITATIVE, (None, None, None), ["settle", "lookup"]),
        (AUTHORITATIVE, (timedelta(0), timedelta(0), None), []),
        (RESENDING, (timedelta(0), None, None), ["key_lifetime"]),
        (RESENDING, (None, None, timedelta(0)), ["settle"]),
    ],
)
def test_it_names_each_claim_that_no_figure_checks(contract, figures, assumed):
    worst = worst_case_of(read_contract(contract).destination("bank"), *figures)
    assert [claim.split()[0] for claim in worst.assumed] == assumed


@pytest.mark.parametrize(
    ("contract", "options", "status", "message"),
    [
        (AUTHORITATIVE, ["--destination", "bnak"], 2, "the contract has bank"),
        (AUTHORITATIVE, ["--commit-delay", "5"], 2, "no duration"),
        ("[destinations.bank]\nsetle = 1", [], 1, "nearest known one is 'settle'"),
        (AUTHORITATIVE + "paused = true", [], 1, "no destination to drill"),
        (APPROVED, [], 1, "nobody may give it"),
    ],
)
def test_a_mistake_gets_a_message(drill, contract, options, status, message):
    result = drill(contract, *options)
    assert (result.exit_code, message in result.stderr) == (status, True)


@pytest.mark.parametrize(
    ("counted", "state", "problem"),
    [
        (CallCounts(1, 1, 1, 0), "completed", "an effect outside the plan"),
        (CallCounts(1, 1, 0, 1), "completed", "a call before Retry-After"),
        (CallCounts(2, 1, 0, 0), "completed", "a call too many"),
        (CallCounts(1, 0, 0, 0), "completed", "completed without an effect"),
        (CallCounts(1, 0, 0, 0), "waiting", "neither completed nor in the queue"),
    ],
)
def test_each_of_its_checks_can_fail(counted, state, problem):
    assert problem_with(FAULTS[-1], counted, state, queued=False) == problem
