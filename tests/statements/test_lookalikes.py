"""Ways in which a bank shows a payment without its key. Each would pay twice if the step were ruled out."""

from decimal import Decimal

import pytest

from tests.statements.books import APRIL, HEADER, MARCH, USUAL, item_of, outcomes, row

LONG_KEY = "INV-2026-03-ACME-GMBH-BERLIN-000123456:pay:v1"


def why_held(books, result, action="A"):
    assert outcomes(result)[action] == "undecided" and books.case(action)["next"] != "attempt"
    return " ".join([item_of(result, action)["note"], *result["rules_nothing_out"]])


@pytest.mark.parametrize("cell", [LONG_KEY[:35], LONG_KEY[-35:], f"EREF+{LONG_KEY} Invoice"])
def test_a_key_that_is_cut_or_wrapped(books, cell):
    books.timed_out("A", 5, key=LONG_KEY)
    assert "nearly its key" in why_held(books, books.reconcile([USUAL, row("", 6, "B-1", "-27.50", key=cell)], *MARCH))


@pytest.mark.parametrize(("days", "total"), [((5, 6, 7), "-122.00"), ((5, 5, 5), "-65.51")], ids=["a run", "of a day"])
def test_a_batch_that_is_booked_as_one_row(books, days, total):
    for action, on, amount in zip("ABC", days, ("55.50", "66.50", "10.01"), strict=True):
        books.timed_out(action, on, Decimal(amount))
    result = books.reconcile([USUAL, row("", 8, "BATCH", total, key="")], *MARCH)
    assert "may be a batch" in why_held(books, result)
    assert result["counts"]["absent"] == 1


def test_a_batch_with_a_payment_that_was_reported_as_a_success(books):
    books.timed_out("A", 5)
    books.paid("B", 6, "TX-2", 11)
    assert "may be a batch" in why_held(books, books.reconcile([USUAL, row("", 8, "B", "-36.00", key="")], *MARCH))


def test_a_row_in_another_currency(books):
    books.timed_out("A", 5, payload={"amount": 500, "currency": "USD"})
    rows = [(*USUAL, "EUR"), (*row("", 6, "B-1", "-461.20", key=""), "EUR")]
    result = books.reconcile(books.write(rows, header=(*HEADER, "Currency")), *MARCH)
    assert "another currency" in why_held(books, result)


def test_amounts_from_the_wrong_column(books):
    books.timed_out("A", 5)
    path = books.write([(*USUAL, "0.35"), (*row("", 6, "B-1", key=""), "0.35")], header=(*HEADER, "Charges"))
    result = books.reconcile(path, *MARCH, columns=("--key", "End-to-end ID", "--amount", "Charges"))
    assert "an amount tells nothing" in why_held(books, result)


def test_keys_from_the_wrong_column(books):
    books.timed_out("A", 5)
    path = books.write([(*USUAL, "rent"), (*row("A", 6, "B-1", "-27.50"), "rent")], header=(*HEADER, "Text"))
    result = books.reconcile(path, *MARCH, columns=("--key", "Text", "--reference", "Transaction"))
    assert "check the key's column" in why_held(books, result)


@pytest.mark.parametrize(("on", "period"), [(6, MARCH), (36, APRIL)], ids=["a fuller file", "the next month's"])
def test_a_row_that_an_earlier_run_recorded(books, on, period):
    books.timed_out("A", 5)
    books.reconcile(books.write([row("", on, "B-1", "-27.50", key="A:MAIN:V1")], "other.csv"), *period)
    assert "row 2 of other.csv has nearly its key" in why_held(books, books.reconcile([USUAL], *MARCH))


@pytest.mark.parametrize("stray", [row("", 36, "B-1", "-27.50", key="A:MAIN:V1"), row("", 6, "B-1", key="")])
def test_a_row_that_comes_to_light_holds_a_step_that_was_ruled_out_once(books, stray):
    books.timed_out("A", 5)
    assert books.reconcile([USUAL], *MARCH)["ready"] == 1
    assert "march.csv ruled it out" in why_held(books, books.reconcile([USUAL, stray]))
    books.decide("A", "resolve")
    assert (books.reconcile([USUAL, stray])["recorded"], books.reason("A")) == (0, "safe_retry")


def test_the_same_amount_in_a_later_month_does_not(books):
    books.timed_out("A", 5)
    books.reconcile([USUAL], *MARCH)
    books.reconcile([row("", 50, "B-1", key="")])
    assert books.reason("A") == "safe_retry"


def test_a_file_whose_rows_end_early_gets_a_warning(books):
    books.timed_out("A", 22)
    assert "its last row is from 2026-03-10" in books.reconcile([USUAL], *MARCH, "--dry-run")["warnings"][0]
