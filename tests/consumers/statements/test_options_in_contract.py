import tomllib

import pytest
from jsonschema import Draft202012Validator
from msgspec.structs import fields

from ledger.rules.contract.parse import ContractError, read_contract, tables
from ledger.rules.contract.statement import StatementOptions
from projections.render.schemas import contract_schema
from tests.cli.running import Shell
from tests.docs.pages import rows

CONTRACT = """
[destinations.default.statement]
unexplained = "LIST"
compare = { cents = "Amount" }

[destinations."the bank"]
statement_lag = "3d"
approval_over = { cents = 5 }

[destinations."the bank".statement]
key = "End-to-end ID"
separator = "\\t"
decimal = ","
compare = {}
status_means = { "on its way" = "Pending" }
"""
SCHEMA = Draft202012Validator(contract_schema())


def test_each_key_is_inherited_on_its_own():
    stated = {"key": "End-to-end ID", "separator": "\t", "decimal": ",", "status_means": {"on its way": "pending"}}
    assert read_contract(CONTRACT).destination("the bank").statement == StatementOptions(unexplained="list", **stated)
    assert SCHEMA.is_valid(tomllib.loads(CONTRACT))


def test_show_prints_a_contract_that_means_the_same(tmp_path):
    shell = Shell(tmp_path / "ledger.db")
    shell.apply(CONTRACT)
    assert tables(read_contract(shell("contracts", "show").stdout)) == tables(read_contract(CONTRACT))
    assert shell.json("contracts", "show")["rules"]["destinations"]["the bank"]["statement_lag"] == "3d"
    assert SCHEMA.is_valid(shell.json("contracts", "show")["rules"])
    assert 'destinations."the bank".statement.key: not set -> End-to-end ID' in shell("contracts", "history").stdout
    assert "statement" not in tables(read_contract(""))["destinations"]["default"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('statement.refrence = "a"', r"in \[destinations.bank.statement\]; the nearest known one is 'reference'"),
        ('statement.date_order = "ymd"', "destinations.bank.statement.date_order: 'ymd' is not one of dmy, mdy"),
        ('statement.decimal = ";"', r"is not one of '\.', ','"),
        ('statement.compare = ["a"]', "write fields with their columns"),
        ('statement.status_means = { a = "gone" }', "'gone' is not one of booked, pending"),
        ('statement = "csv"', r"write \[destinations.bank.statement\]"),
        ("statement_lag = 3", "is no duration"),
    ],
)
def test_a_mistake_is_named(line, message):
    with pytest.raises(ContractError, match=message):
        read_contract(text := f"[destinations.bank]\n{line}")
    assert not SCHEMA.is_valid(tomllib.loads(text))


def test_the_manual_lists_every_option():
    listed = {key.strip("`") for title, (key, *_) in rows("docs/statement-files.md") if title == "Options"}
    assert listed == {each.name for each in fields(StatementOptions)}
