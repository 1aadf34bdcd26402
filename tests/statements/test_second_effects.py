"""Statements that could lead a worker or a person to pay or refund twice."""

from decimal import Decimal

import pytest

from tests.consumers.statements.files import workbook
from tests.statements.books import COLUMNS, HEADER, MARCH, USUAL, day, item_of, outcomes, row

TWO_NAMES = [row("A", 6, "B-1"), row("A", 7, "B-2")]
TWICE_AND_BACK = [row("A", 6, "TX-1"), row("A", 7, "TX-2"), row("A", 9, "R-1", "25.00")]


def callback(books, on, **data):
    books.tell(None, day(on), "callback.received", **{"destination": "bank"} | data)
    books.save()


def refund(books, reference, status=0):
    options = ("--reference", reference, "--with", f"undo-{reference}", "--set", "amount=25")
    answer = books.decide("A", "compensate", "--step", "main", *options, status=status)
    return " ".join((answer.stdout + answer.stderr).split())


@pytest.mark.parametrize("columns", [COLUMNS, COLUMNS[:4]], ids=["compared", "not compared"])
@pytest.mark.parametrize(
    "rows",
    [
        [row("", 7, "TX-2", "-36.00", key="")],
        [row("B", 7, "BATCH", "-39.50")],
        [row("B", 7, "TX-2", "-11.00"), row("B", 7, "TX-3", "-25.00")],
    ],
    ids=["its reference", "its key, for three", "itemised"],
)
def test_a_batch_under_the_name_of_another_payment(books, rows, columns):
    books.paid("B", 5, "TX-2", 11)
    books.timed_out("A", 6)
    books.timed_out("C", 7, Decimal("3.50"))
    books.timed_out("D", 8, 99)
    result = books.reconcile([USUAL, *rows], *MARCH, columns=columns)
    assert (outcomes(result)["A"], outcomes(result)["D"]) == ("undecided", "absent")


def test_such_a_batch_holds_a_step_that_was_ruled_out(books):
    books.timed_out("A", 6)
    books.reconcile([USUAL], *MARCH)
    books.reconcile([row("USUAL", 10, "TX-0", "-32.00")], columns=COLUMNS[:4])
    assert books.reason("A") == "absence_in_question"


@pytest.mark.parametrize("first", ["B-2", "TX-1"])
def test_two_rows_allow_one_refund(books, first):
    books.paid("A", 5, "TX-1")
    books.reconcile(TWO_NAMES)
    assert "TX-1 may be another name" in books.case("A")["why"].partition(";")[0]
    refund(books, first)
    assert "strike_reference" in refund(books, "B-1", status=1)


def test_a_person_may_say_that_it_is_a_separate_effect(books):
    books.paid("A", 5, "TX-1")
    books.reconcile(TWO_NAMES)
    refund(books, "B-2")
    books.decide("A", "confirm_done", "--reference", "TX-1")
    assert "another name" not in books.case("A")["why"]
    refund(books, "B-1")


def test_a_name_that_comes_after_the_statement_may_be_another_name_too(books):
    books.timed_out("A", 5)
    books.reconcile(TWO_NAMES[:1])
    callback(books, 6, key="A:main:v1", reference="TX-1", result="found")
    assert "another name" in refund(books, "TX-1", status=1)


@pytest.mark.parametrize("stands", ["TX-1", "TX-2"])
def test_two_debits_and_a_return_are_all_recorded(books, stands):
    books.paid("A", 5, "TX-1")
    books.reconcile(TWICE_AND_BACK)
    assert "TX-1, TX-2" in books.case("A")["why"]
    again = books.reconcile(TWICE_AND_BACK)
    assert (outcomes(again)["A"], again["recorded"]) == ("reversed", 0)
    books.decide("A", "confirm_done", "--reference", stands)
    assert (books.reconcile(TWICE_AND_BACK)["recorded"], books.reason("A")) == (0, "confirmed")


def test_a_pending_that_is_recorded_after_the_absence_holds_the_step(books):
    books.timed_out("A", 5)
    assert books.reconcile([USUAL], *MARCH)["ready"] == 1
    callback(books, 6, key="A:main:v1", result="pending")
    assert books.case("A")["next"] != "attempt"
    assert outcomes(books.reconcile([USUAL], *MARCH))["A"] == "undecided"
    books.decide("A", "confirm_absent")
    assert books.reason("A") == "safe_retry"


@pytest.mark.parametrize(
    ("rows", "on"),
    [([USUAL], 20), ([row("B", 12, "TX-2"), row("D", 11, "TX-4"), USUAL], 3)],
    ids=["oldest first", "newest first"],
)
def test_a_file_that_lacks_the_successes_beyond_its_last_row_looks_cut(books, rows, on):
    books.timed_out("A", on, 40)
    books.paid("C", on, "TX-3")
    if len(rows) > 1:
        books.paid("B", 12, "TX-2")
        books.paid("D", 11, "TX-4")
    result = books.reconcile(rows, *MARCH)
    assert outcomes(result)["A"] == "undecided" and "cut short" in result["rules_nothing_out"][0]
    assert outcomes(books.reconcile(rows, *MARCH, "--trust-file"))["A"] == "absent"


def test_a_file_that_lacks_several_successes_may_be_one_account_of_two(books):
    books.timed_out("A", 5, 40)
    for number in range(24):
        books.paid(f"P{number}", 5, f"P-{number}")
    rows = [row(f"P{number}", 6, f"P-{number}") for number in range(3, 24)]
    assert outcomes(books.reconcile([*rows, USUAL], *MARCH))["A"] == "undecided"


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        ({"destination": "Bank", "key": "A:main:v1"}, "undecided"),
        ({"reference": "TX-9", "observed": {"amount": 25}}, "undecided"),
        ({"reference": "TX-9", "observed": {"amount": 26}}, "absent"),
    ],
)
def test_a_callback_that_waits(books, said, outcome):
    books.timed_out("A", 5)
    callback(books, 6, result="found", **said)
    result = books.reconcile([USUAL], *MARCH)
    assert outcomes(result)["A"] == outcome
    assert "rledger callbacks" in (item_of(result, "A")["note"] or " ".join(result["warnings"]))


def returned_and_paid_again(books, key):
    books.paid("A", 5, "TX-1")
    callback(books, 8, key="A:main:v1", result="reversed")
    books.decide("A", "confirm_absent")
    books.decide("A", "retry", *(["--new-key"] if key.endswith("v2") else []))
    books.tell("A", None, "attempt.started", attempt="2", key=key)
    books.tell("A", None, "attempt.succeeded", attempt="2", reference="TX-2")
    assert books.reason("A") == "confirmed"


@pytest.mark.parametrize("key", ["A:main:v1", "A:main:v2"])
def test_a_return_that_a_person_has_dealt_with_adds_nothing(books, key):
    returned_and_paid_again(books, key)
    result = books.reconcile([row("A", 6, "TX-1"), row("A", 8, "R-1", "25.00")])
    assert (result["recorded"], books.reason("A")) == (0, "confirmed")


def test_a_return_under_the_new_key_is_news(books):
    returned_and_paid_again(books, "A:main:v2")
    books.reconcile([row("A", 8, "R-2", "25.00", "reversed", key="A:main:v2")])
    assert books.reason("A") == "effect_reversed"


def test_a_duplicate_that_was_struck_out_says_how_to_bring_it_back(books):
    books.paid("A", 5, "TX-1")
    books.reconcile(TWICE_AND_BACK[:2])
    books.decide("A", "strike_reference", "--reference", "TX-2")
    assert "`confirm_done --reference TX-2`" in item_of(books.reconcile(TWICE_AND_BACK[:2]), "A")["note"]
    books.decide("A", "confirm_done", "--reference", "TX-2")
    assert books.reason("A") == "duplicate_effect"


def test_items_have_amounts_with_their_decimals(books):
    books.timed_out("A", 5, Decimal("12.5"))
    books.paid("B", 5, "TX-2", 11)
    books.paid("C", 5, "TX-3", Decimal("2210.90"))
    sheet = [HEADER, (*row("C", 6, "TX-3")[:3], -2210.9, "booked"), (*USUAL[:3], -7, "booked")]
    (path := books.folder / "march.xlsx").write_bytes(workbook(March=sheet))
    listed = books.shell(*books.words(path, (*MARCH, "--csv"))).stdout
    assert all(f",{amount}," in listed for amount in ("12.50", "11.00", "2210.90", "7.00"))


def test_an_ambiguous_reversal_is_named_as_the_cause(books):
    books.paid("A", 5, "TX-1")
    callback(books, 8, key="A:main:v1", reference="TX-0", result="reversed")
    assert "a reversal names several steps" in books.case("A")["why"]


def test_an_attempt_that_is_recorded_after_the_absence_is_not_ruled_out_by_it(books):
    books.timed_out("A", 5)
    books.reconcile([USUAL], *MARCH)
    books.attempt("A", day(31), "2", error="timeout")
    assert books.case("A")["next"] != "attempt"
