"""What rows show about the steps that they match, and about none."""

from decimal import Decimal

import pytest

from tests.statements.books import APRIL, CONTRACT, HEADER, MARCH, USUAL, day, item_of, outcomes, row

BY_KEY = ("--key", "End-to-end ID", "--reference", "Transaction")


def references(books, action):
    return books.case(action)["steps"][0]["references"]


def test_one_row_gives_a_first_reference_and_never_a_second(books):
    books.timed_out("A", 5)
    books.plan("B", 5)
    books.attempt("B", day(5), status=429)
    books.attempt("B", day(6), "2", reference="API-2")
    books.reconcile([row("A", 6, "B-1"), row("B", 6, "B-2")])
    assert (references(books, "A"), references(books, "B")) == (["B-1"], ["API-2"])
    assert books.reasons() == {"confirmed": 3}


def test_a_row_confirms_a_success_that_must_be_verified(books):
    books.shell.apply(CONTRACT + "verify = true")
    books.paid("A", 5, "TX-1")
    assert books.reason("A") == "unverified"
    books.reconcile([row("A", 6, "TX-1")])
    assert books.reason("A") == "confirmed"


def test_a_row_is_matched_by_reference_where_its_key_is_lost(books):
    books.paid("A", 5, "TX-1")
    assert outcomes(books.reconcile([row("", 6, "TX-1", key="")])) == {"A": "found"}


def test_another_destinations_key_does_not_match(books):
    books.timed_out("A", 5, destination="cards")
    assert books.reconcile([USUAL, row("A", 6, "B-1")], "--dry-run")["counts"]["unexplained"] == 1


def test_a_batchs_reference_is_no_steps(books):
    books.timed_out("A", 5)
    books.timed_out("B", 5)
    books.reconcile([row("A", 6, "BATCH"), row("B", 6, "BATCH")])
    assert (references(books, "A"), references(books, "B"), books.reasons()) == ([], [], {"confirmed": 3})


def test_rows_with_only_a_batchs_reference_settle_nothing(books):
    books.paid("A", 5, "BATCH")
    result = books.reconcile([USUAL, row("", 6, "BATCH", key=""), row("", 6, "BATCH", "-3.00", key="")], *MARCH)
    assert (result["other_counts"]["undecided"], result["recorded"]) == (2, 0)


def test_duplicates_with_no_references_of_their_own_are_still_two(books):
    books.timed_out("A", 5)
    books.timed_out("B", 5)
    rows = [row("A", 6, "BATCH"), row("A", 6, "BATCH"), row("B", 6, "BATCH")]
    assert outcomes(books.reconcile(rows))["A"] == "duplicate"
    assert (books.reason("A"), len(references(books, "A"))) == ("duplicate_effect", 2)
    assert books.reconcile(rows)["recorded"] == 0


def test_a_transaction_that_is_listed_twice_counts_once_with_a_warning(books):
    books.timed_out("A", 5)
    result = books.reconcile([row("A", 6, "B-1"), row("A", 6, "B-1")])
    assert outcomes(result) == {"A": "found"} and "row 3" in result["warnings"][0]


@pytest.mark.parametrize("first", ["march", "april"])
def test_a_duplicate_across_two_statements_is_found_in_either_order(books, first):
    books.paid("A", 31, "API-1")
    files = {"march": ([row("A", 31, "B-1")], *MARCH), "april": ([row("A", 32, "B-2")], *APRIL)}
    assert outcomes(books.reconcile(*files.pop(first)))["A"] == "found"
    (second,) = files.values()
    assert outcomes(books.reconcile(*second))["A"] == "duplicate"
    assert (books.reason("A"), references(books, "A")) == ("duplicate_effect", ["API-1", "B-1", "B-2"])
    assert books.reconcile(*second)["recorded"] == 0


def test_another_export_that_names_the_same_row_otherwise_makes_no_duplicate(books):
    books.timed_out("A", 5)
    books.reconcile([row("A", 6, "CSV-1")])
    assert books.reconcile([row("A", 6, "XML-1"), USUAL])["recorded"] == 0


def test_a_row_from_before_the_attempt_that_succeeded_is_a_possible_duplicate(books):
    books.timed_out("A", 5)
    books.tell("A", day(20), "decision.made", actor="ops", choice="confirm_absent", reason="a guess")
    books.attempt("A", day(33), "2", reference="TX-2")
    assert "before the attempt" in item_of(books.reconcile([row("A", 6, "TX-1")]), "A")["note"]
    assert books.reason("A") == "possible_duplicate"


def test_a_row_that_is_later_than_the_lag_is_pointed_out(books):
    books.paid("A", 5, "TX-1")
    assert "later than `statement_lag`" in item_of(books.reconcile([row("A", 20, "B-9")]), "A")["note"]


def test_a_difference_names_the_field_and_both_values(books):
    books.paid("A", 5, "TX-1")
    result = books.reconcile([USUAL, row("A", 6, "TX-1", "-52.00")])
    assert item_of(result, "A")["observed"] == {"amount": Decimal("52.00")}
    case = books.case("A")
    assert case["reason"] == "wrong_effect" and all(word in case["why"] for word in ("amount", "52.00", "25.00"))


@pytest.mark.parametrize(
    ("payload", "cell", "options"),
    [
        ({"amount": "25.50"}, "-25.5", ()),
        ({"amount": Decimal("-25.50")}, "25.50", ()),
        ({"amount": 2550}, "-25.50", ("--minor-units", "payload")),
        ({"amount": Decimal("25.5")}, "2550", ("--minor-units", "statement")),
        ({"amount": 2550, "currency": "jpy"}, "2550", ("--minor-units", "payload")),
        ({"amount_cents": 2550}, "-25.50", ()),
        ({"cents": 2550}, "2550", ()),
    ],
)
def test_an_amount_agrees_however_the_payload_writes_it(books, payload, cell, options):
    books.timed_out("A", 5, payload=payload)
    columns = (*BY_KEY, "--compare", f"{next(iter(payload))}=Amount")
    assert outcomes(books.reconcile([row("A", 6, "B-1", cell)], *options, columns=columns)) == {"A": "found"}
    assert books.reason("A") == "confirmed"


def test_text_agrees_whatever_its_case_and_spacing(books):
    books.timed_out("A", 5, payload={"iban": "DE89370400440532013000"})
    books.timed_out("B", 5, payload={"iban": "DE89370400440532013000"})
    rows = [(*row("A", 6, "B-1"), "de89 3704 0044 0532 0130 00"), (*row("B", 6, "B-2"), "DE02 1203 0000 0000 2020 51")]
    result = books.reconcile(books.write(rows, header=(*HEADER, "IBAN")), columns=(*BY_KEY, "--compare", "iban=IBAN"))
    assert outcomes(result) == {"A": "found", "B": "different"}


def test_other_units_are_refused_until_they_are_stated(books):
    books.timed_out("A", 5, 2500)
    assert "--minor-units payload" in books.refusal([row("A", 6, "B-1")])
    assert outcomes(books.reconcile([row("A", 6, "B-1")], "--minor-units", "neither")) == {"A": "different"}


def test_a_wrong_column_marks_nothing(books):
    for action in "ABC":
        books.paid(action, 5, f"TX-{action}")
    rows = [row(action, 6, f"TX-{action}", "-0.35") for action in "ABC"]
    assert "differs in 3 of 3 rows" in books.refusal(rows)
    assert books.reconcile(rows, "--trust-file")["counts"]["different"] == 3


def test_a_field_that_no_payload_has_is_refused(books):
    assert "they have: amount" in books.refusal([USUAL], columns=(*BY_KEY, "--compare", "amuont=Amount"))


def test_an_ambiguous_number_is_refused_until_the_mark_is_stated(books):
    books.timed_out("A", 5, 1234)
    assert "--decimal" in books.refusal([row("A", 6, "B-1", "1.234")])
    assert outcomes(books.reconcile([row("A", 6, "B-1", "1.234")], "--decimal", ",")) == {"A": "found"}


@pytest.mark.parametrize(
    "rows",
    [
        [row("A", 6, "TX-1", status="reversed")],
        [row("A", 6, "TX-1", status="failed")],
        [row("A", 6, "TX-1"), row("A", 8, "TX-1", status="failed")],
        [row("A", 6, "TX-1"), row("A", 8, "R-1", "25.00")],
    ],
    ids=["reversed", "failed", "failed later", "paid back"],
)
def test_a_payment_that_came_back_goes_to_a_person_once(books, rows):
    books.paid("A", 5, "TX-1")
    assert outcomes(books.reconcile([USUAL, *rows], *MARCH))["A"] == "reversed"
    assert books.reason("A") == "effect_reversed"
    books.decide("A", "confirm_absent")
    assert books.reconcile([USUAL, *rows], *MARCH)["recorded"] == 0
    assert books.case("A")["next"] == "decide"


def test_an_old_statement_does_not_complete_a_payment_that_has_come_back_since(books):
    books.paid("A", 5, "TX-1")
    books.reconcile([row("A", 36, "TX-1", status="reversed")])
    books.decide("A", "confirm_absent")
    assert outcomes(books.reconcile([row("A", 6, "TX-1")])) == {"A": "reversed"}
    assert books.reason("A") == "reversal_confirmed"


def test_a_failed_row_of_a_refused_attempt_is_no_news(books):
    books.plan("A", 5)
    books.attempt("A", day(5), status=429)
    books.attempt("A", day(6), "2", reference="TX-2")
    failed = row("A", 5, "TX-1", status="failed")
    assert outcomes(books.reconcile([failed]))["A"] == "undecided"
    assert outcomes(books.reconcile([failed, row("A", 6, "TX-2")]))["A"] == "found"
    assert books.reason("A") == "confirmed"


def test_a_lone_row_in_the_other_direction_is_not_found(books):
    books.paid("B", 5, "TX-2")
    books.timed_out("A", 5)
    rows = [USUAL, row("B", 6, "TX-2"), row("A", 6, "R-1", "25.00")]
    assert "--direction" in item_of(books.reconcile(rows, *MARCH), "A")["note"]
    assert outcomes(books.reconcile(rows, "--direction", "both", "--dry-run"))["A"] == "found"
    assert outcomes(books.reconcile(rows, "--direction", "debit"))["A"] == "reversed"


def test_an_unexplained_row_is_a_case_that_only_accepting_closes(books):
    (item,) = books.reconcile([row("", 6, "B-1", key="")])["items"]
    action = item["action"]
    case = books.case(action)
    assert (case["input"]["reference"], case["input"]["amount"], case["steps"]) == ("B-1", Decimal("25.00"), [])
    assert "row 2 of the statement 'march.csv'" in case["why"] and "cancel" not in case["choices"]
    books.decide(action, "reject", status=1)
    books.decide(action, "accept")
    assert (books.case(action)["state"], books.reason(action)) == ("completed", "accepted")


def test_like_rows_with_no_reference_each_get_a_case_and_only_once(books):
    rows = [row("", 6, "", key="")] * 2
    assert (books.reconcile(rows)["recorded"], books.reconcile([USUAL, *rows])["recorded"]) == (2, 0)


def test_others_rows_on_a_shared_account_are_only_listed(books):
    books.shell.apply(CONTRACT + '[destinations.bank.statement]\nkey = "End-to-end ID"\nunexplained = "list"')
    result = books.reconcile([USUAL, row("", 6, "B-1", key="")], columns=())
    assert (result["counts"]["found"], result["counts"]["unexplained"], result["recorded"]) == (1, 1, 0)


def test_a_file_of_strangers_opens_cases_only_if_that_is_asked_for(books):
    rows = [row("", 6, f"B-{n}", key="") for n in range(11)]
    result = books.reconcile(rows)
    assert result["recorded"] == 0 and "--unexplained open" in result["warnings"][0]
    assert books.reconcile(rows, "--unexplained", "open")["recorded"] == 11


def test_erased_actions_get_no_records_and_their_rows_no_cases(books):
    rows = [USUAL, row("", 6, "B-1", key="")]
    unexplained = books.reconcile(rows)["items"][0]["action"]
    books.decide(unexplained, "accept")
    for action in ("USUAL", unexplained):
        books.shell("erase", action, "--reason", "asked")
    result = books.reconcile(rows)
    assert (outcomes(result), result["recorded"]) == ({"USUAL": "undecided", unexplained: "unexplained"}, 0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--complete",), "--from and --to"),
        (("--from", "2026-03-01"), "--from and --to"),
        (("--from", "2026-04-01", "--to", "2026-03-01"), "later than"),
        (("--from", "1.3.2026", "--to", "2026-04-01"), "2026-03-02"),
        (("--compare", "amount"), "FIELD=COLUMN"),
        (("--key", "Transaction"), "only one"),
    ],
)
def test_a_slip_in_the_options_is_named(books, options, cause):
    assert cause in books.refusal([USUAL], *options, status=2)


def test_a_mistyped_destination_is_refused(books):
    assert "the destinations are: bank" in books.refusal([USUAL], "--destination", "bnak")


def test_another_destinations_statement_is_refused(books):
    books.paid("A", 5, "TX-1", destination="cards")
    assert "steps that go to 'cards'" in books.refusal([row("A", 6, "TX-1")])


def test_equal_numbers_in_two_currencies_do_not_agree(books):
    books.timed_out("A", 5, payload={"amount": 25, "currency": "usd"})
    result = books.reconcile(books.write([(*row("A", 6, "B-1"), "EUR")], header=(*HEADER, "Currency")))
    assert (item_of(result, "A")["observed"], books.reason("A")) == ({"currency": "EUR"}, "wrong_effect")


def test_a_credit_that_confirms_a_payment_gets_a_warning_unless_the_direction_is_stated(books):
    books.timed_out("A", 5)
    credit = [row("A", 6, "B-1", "25.00")]
    assert "--direction debit" in books.reconcile(credit, "--dry-run")["warnings"][0]
    assert books.reconcile(credit, "--dry-run", "--direction", "credit")["warnings"] == []


def test_the_wrong_direction_or_a_fee_under_each_key_marks_nothing(books):
    for action in "ABC":
        books.paid(action, 5, f"TX-{action}")
    rows = [row(action, 6, f"TX-{action}") for action in "ABC"]
    assert "the other way than --direction" in books.refusal(rows, "--direction", "credit")
    rows += [row(action, 6, f"FEE-{action}", "-0.35") for action in "ABC"]
    assert "3 of 3 steps have several rows" in books.refusal(rows)
    assert books.reconcile(rows, "--trust-file")["counts"]["duplicate"] == 3
