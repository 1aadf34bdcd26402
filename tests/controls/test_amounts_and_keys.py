"""`approval_over` and `key_format`."""

import re
from decimal import Decimal
from uuid import UUID

import pytest

from ledger.rules.contract.parse import ContractError, read_contract
from ledger.rules.state.step import formatted_key
from projections.queries import lists


def test_an_amount_needs_approval_unless_it_is_known_to_be_within_the_limit(firm):
    firm.declare("approval_over = { cents = 100000, fee = 0.1 }")
    within = [100_000, -100_000, 0, Decimal("99999.999")]
    beyond = [100_001, Decimal("100000.001"), -100_001, "5", True, None, [5], Decimal("1e999999999")]
    payloads = [{"cents": each, "fee": 0.1} for each in within + beyond] + [{"fee": 0}, {"cents": 1, "fee": 0.11}]
    runs = [firm.pay(f"N-{number}", payload) for number, payload in enumerate(payloads)]
    assert firm.bank.cents == within
    assert {each.reason for each in runs[len(within) :]} == {"approval_required"}
    assert "fee is 0.11, and only a number up to 0.1" in runs[-1].why


def test_an_approval_for_another_reason_names_the_amount_too(firm):
    firm.declare('approval_over = { cents = 100 }\n[workflows.default]\nresource_limit = 1\nresource_period = "1h"')
    firm.pay("A", 1, resource="w")
    halted = firm.pay("B", 101, resource="w")
    assert (halted.reason, "cents is 101" in halted.why) == ("resource_limit", True)


def test_an_amendment_is_checked_again(firm):
    firm.declare("approval_over = { cents = 100 }")
    firm.send("A", "action.prepared", steps=[{"name": "pay", "payload": {"cents": 1}}])
    firm.choose("A", "amend", step="pay", fields={"cents": 101})
    assert (firm.pay("A", 1).reason, firm.choose("A", "approve"), firm.pay("A", 1)) == (
        "approval_required",
        "granted",
        "TX-1",
    )


@pytest.mark.parametrize("text", ["100", '{ cents = "100" }', "{ cents = -1 }", "{ cents = nan }", "{ cents = true }"])
def test_a_limit_must_be_a_table_of_amounts(text):
    with pytest.raises(ContractError, match="approval_over"):
        read_contract(f"[destinations.bank]\napproval_over = {text}")


def test_keys_never_change():
    assert formatted_key("Müller-7", "pay", 1, "uuid") == "429cd33d-1ad4-5d0e-adde-13b49f123cf0"
    assert formatted_key("Müller-7", "pay", 2, "hex") == "b95e40cde3d852f38fe52194bc2cacaf"


@pytest.mark.parametrize(("key_format", "pattern"), [("uuid", "[-0-9a-f]{36}"), ("HEX", "[0-9a-f]{32}")])
def test_every_key_of_a_step_has_its_format_and_is_found(firm, key_format, pattern):
    action = "Müller-7"
    firm.pay(action, key_format=key_format, approval=True)
    keys = [firm.case(action).steps[0].key]
    for cents in (2, 3):
        firm.choose(action, "amend", step="pay", fields={"cents": cents})
        keys.append(firm.case(action).steps[0].key)
    firm.choose(action, "approve")
    assert firm.pay(action, key_format="hex" if key_format == "uuid" else None) == "TX-1"
    assert firm.bank.paid[0][0] == keys[-1]
    firm.choose(action, "compensate", step="pay", **{"with": {"name": "refund"}})
    keys.append(firm.case(action).steps[1].key)
    assert len(set(keys)) == 4 and all(re.fullmatch(pattern, key) and UUID(key).version == 5 for key in keys)
    for key in keys:
        assert [each.action for each in lists.list_actions(firm.ledger, firm.story.now, key=key)] == [action]
