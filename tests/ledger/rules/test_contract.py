from datetime import timedelta

import pytest

from ledger.rules.contract.parse import ContractError, duration_text, parse_duration, read_contract


def test_a_destination_inherits_from_the_default_table():
    contract = read_contract('[destinations.default]\nsettle = "1h 30m"\n[destinations.bank]\nlookup = "NONE"')
    bank, other = contract.destination("bank"), contract.destination("other")
    assert (bank.settle, bank.lookup) == (timedelta(minutes=90), "none")
    assert (other.settle, other.lookup) == (timedelta(minutes=90), "best_effort")


def test_owners_merge_key_by_key_and_the_most_specific_wins():
    contract = read_contract(
        '[owners.default]\nowner = "a"\nbackup = "a"\nescalate_to = "a"\n'
        '[owners.policy]\nowner = "b"\nbackup = "b"\n[owners.policy_denied]\nowner = "c"'
    )
    owners = contract.owners_of("policy", "policy_denied")
    assert (owners.owner, owners.backup, owners.escalate_to) == ("c", "b", "a")


@pytest.mark.parametrize("text", ["0s", "250ms", "0.5ms", "90s", "2m", "36h", "2d"])
def test_a_duration_is_written_as_it_is_read(text):
    assert duration_text(parse_duration(text)) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[destinations.a]\nsetle = '1m'", r"unknown key 'setle' in \[destinations.a\].*'settle'"),
        ("[destination.a]", "nearest known one is 'destinations'"),
        ("[destinations]\nsettle = '1m'", r"\[destinations.default\]"),
        ("[destinations.a]\nsettle = 120", "destinations.a.settle: 120 is no duration"),
        ("[destinations.a]\nsettle = '-1m'", "no duration"),
        ("[destinations.a]\nsettle = '999999d'", "longer than"),
        ("[destinations.a]\nlease = '0s'", "longer than zero"),
        ("[destinations.a]\nlookup = 'yes'", "not one of authoritative"),
        ("[destinations.a]\nmax_attempts = 0", ">= 1"),
        ("[destinations.a]\npaused = 'no'", "Expected `bool`"),
        ("[roles.operations]\nmay = ['aprove']", "'aprove' is not one of"),
        ("[roles.finance]", "owners.default.owner is 'operations', which is no role"),
        ("[roles.operations]\n[owners.policy]\nbackup = 'x'", "owners.policy.backup is 'x'"),
        ("[destinations", "not TOML"),
        ("a = " + "[" * 5000, "not TOML"),
        ("#" * 1_100_000, "at most"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(ContractError, match=message):
        read_contract(text)


def test_applying_the_same_contract_again_does_nothing(story, contract):
    version, applied = story.apply(f"# With a comment.\n{contract}")
    assert (version.number, applied) == (1, False)
    version, applied = story.apply("")
    assert (version.number, version.actor, applied) == (2, "ops", True)
