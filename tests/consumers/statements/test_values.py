"""Amounts and dates in tables."""

from datetime import date
from decimal import Decimal

import pytest

from tests.consumers.statements.files import read, refusal


def column(name, *cells):
    return f"Key;{name}\n" + "".join(f"K{number};{cell}\n" for number, cell in enumerate(cells))


def signed(statement):
    return [-row.amount if row.direction == "debit" else row.amount for row in statement.rows]


@pytest.mark.parametrize(
    ("cell", "amount"),
    [
        ("1.234,56", "1234.56"),
        ("1,234.56", "1234.56"),
        ("11'373.94", "11373.94"),
        ("1\u202f234,56 €", "1234.56"),
        ("1,23,456.00", "123456"),
        ("1.234.567", "1234567"),
        ("0,125", "0.125"),
        ("$75.00", "75"),
        ("-US$75.00", "-75"),
        ("75.00 EUR", "75"),
        ("Fr.75", "75"),
        ("75.-", "75"),
        (".75", "0.75"),
        ("(75.00)", "-75"),
        ("75.00-", "-75"),
        ("\u221275", "-75"),
        ("75,00 S", "-75"),
        ("75,00 H", "75"),
        ("75.00DR", "-75"),
    ],
)
def test_an_amount_is_read(cell, amount):
    statement = read(column("Amount", cell))
    assert (signed(statement), statement.flaws) == ([Decimal(amount)], [])


@pytest.mark.parametrize("cell", ["1,2,3", "12.34.56", "5k", "5k$", "75¢", "INV 75", "1e5", "--5", "(5", "NaN", "5%"])
def test_what_is_no_amount_is_not_read_as_one(cell):
    assert "is no number" in refusal(column("Amount", cell))


def test_a_mark_that_could_be_either_needs_evidence_or_the_option():
    content = column("Betrag", "1.234", "5")
    statement = read(content, compare={"cents": "Betrag"})
    assert [row.amount for row in statement.rows] == [None, 5]
    assert "line 2: '1.234'" in statement.not_numbers["cents"] and "--decimal" in statement.flaws[0]
    assert signed(read(content, decimal=",")) == [1234, 5]
    assert signed(read(content, decimal=".")) == [Decimal("1.234"), 5]
    assert signed(read(content + "K;0,50\n"))[0] == 1234
    assert signed(read(column("Betrag;Saldo", "1.234;2.000,00"))) == [1234]
    assert read(content + "K;0,50\nL;0.50\n").rows[0].amount is None
    assert "does not fit --decimal ," in refusal(content + "K;0.50\n", decimal=",")


@pytest.mark.parametrize("named", ["Soll", "Haben"])
def test_either_of_a_debit_and_a_credit_column_stands_for_both(named):
    statement = read(column("Soll;Haben", "10,00;", "0,00;20,00"), compare={"amount": named})
    assert (signed(statement), [row.numbers for row in statement.rows]) == ([-10, 20], [(10,), (20,)])


@pytest.mark.parametrize(
    ("content", "amounts"),
    [
        (column("Bedrag (EUR);Af Bij", "1,00;Af", "2,00;Bij"), [-1, 2]),
        (column("Amount;Type", "1.00;DEBIT", "2.00;CREDIT"), [-1, 2]),
        (column("Amount;Type", "-1.00;Credit", "-2.00;Transfer"), [-1, -2]),
        (column("Amount", "1.00", "2.00 CR"), [-1, 2]),
        (column("Debit;Credit", "-1.00;", ";2.00"), [-1, 2]),
        (column("Debit;Credit", "1.00;", "-2.00;"), [-1, 2]),
    ],
    ids=range(6),
)
def test_the_direction_is_what_the_file_says(content, amounts):
    assert signed(read(content)) == amounts


def test_a_currency_comes_from_the_cell_or_the_columns_name():
    assert [row.currency for row in read(column("Amount (CHF)", "1.00", "2.00 usd")).rows] == ["CHF", "USD"]


@pytest.mark.parametrize(
    "cell",
    [
        *("2026-03-05", "2026/3/5", "20260305", "2026-03-05T23:30:00.000-08:00", "2026-03-05 10:00 UTC"),
        *("05.03.2026", "5.3.26", "05.03.2026 10:15", "46086", "46086.5", "1772712000"),
        *("5 March 2026", "Mar 5, 2026 1:05 PM", "05-Mar-26", "5. März 2026", "5 de marzo de 2026", "Thu, 5 mrt 2026"),
    ],
)
def test_a_date_is_read(cell):
    statement = read(column("Date", cell))
    assert (statement.rows[0].booked, statement.flaws) == (date(2026, 3, 5), [])


def test_an_order_that_could_be_either_needs_evidence_or_the_option():
    content = column("Date", "05/03/2021")
    assert read(content).rows[0].booked is None and "--date-order" in read(content).flaws[0]
    assert read(content, date_order="mdy").rows[0].booked == date(2021, 5, 3)
    assert read(content + "K;13/03/2021\n").rows[0].booked == date(2021, 3, 5)
    assert read(content + "K;03/13/2021\n").rows[0].booked == date(2021, 5, 3)
    assert read(content + "K;03/13/2021\n", date_order="dmy").flaws
    assert read(content + "K;03/13/2021\nL;13/03/2021\n").flaws


def test_the_booking_date_is_preferred_to_the_value_date():
    assert read(column("Wertstellung;Buchungstag", "04.03.2026;02.03.2026")).rows[0].booked == date(2026, 3, 2)
