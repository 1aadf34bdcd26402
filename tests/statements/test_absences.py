"""An absence may lead to a second payment. Each test takes away one part of its proof."""

from decimal import Decimal

import pytest

from ledger.rules.events.values import to_json
from tests.statements.books import APRIL, CONTRACT, HEADER, MARCH, USUAL, Books, day, item_of, outcomes, row


def assert_held(books, result, cause):
    item = item_of(result, "A")
    assert item["outcome"] == "undecided" and cause in " ".join([item["note"], *result["rules_nothing_out"]])
    assert books.case("A")["next"] != "attempt"


def test_a_step_in_doubt_that_a_complete_statement_lacks_may_be_sent_again(books):
    books.timed_out("A", 5)
    assert item_of(books.reconcile([USUAL], *MARCH), "A")["ready"]
    assert books.case("A")["next"] == "attempt"


@pytest.mark.parametrize("terms", ['on_absent = "decide"', "max_attempts = 1"])
def test_a_step_that_waits_for_a_decision_afterwards_is_not_counted_as_ready(books, terms):
    books.shell.apply(CONTRACT + terms)
    books.timed_out("A", 5)
    result = books.reconcile([USUAL], *MARCH)
    assert (result["counts"]["absent"], result["ready"], books.case("A")["next"]) == (1, 0, "decide")


def test_the_lag_has_no_default(books):
    books.shell.apply('[destinations.bank]\nlookup = "none"')
    books.timed_out("A", 5)
    assert_held(books, books.reconcile([USUAL], *MARCH), "statement_lag")


@pytest.mark.parametrize(("minute", "outcome"), [(53, "absent"), (54, "undecided")])
def test_the_period_must_last_until_the_lag_after_settling(books, minute, outcome):
    books.plan("A", 28)
    books.attempt("A", day(28, 23).replace(minute=minute), error="timeout")  # It settles 7 minutes later.
    assert outcomes(books.reconcile([USUAL], *MARCH))["A"] == outcome


def test_the_period_must_begin_before_the_first_attempt_in_doubt(books):
    books.timed_out("A", 0)
    books.attempt("A", day(5), "2", error="timeout")
    assert_held(books, books.reconcile([USUAL], *MARCH), "takes a statement from 2026-02-28T13:00:00Z")


def test_a_first_day_with_no_zone_may_have_begun_later_at_the_bank(books):
    books.plan("A", 0)
    books.attempt("A", day(1, 3), error="timeout")  # Still February in New York.
    assert_held(books, books.reconcile([USUAL], *MARCH), "takes a statement from")
    in_new_york = ("--from", "2026-03-01T00:00:00-05:00", "--to", "2026-04-01T00:00:00-04:00", "--complete")
    assert_held(books, books.reconcile([USUAL], *in_new_york), "takes a statement from")
    in_berlin = ("--from", "2026-03-01T00:00:00+01:00", "--to", "2026-04-01T00:00:00+02:00", "--complete")
    assert outcomes(books.reconcile([USUAL], *in_berlin))["A"] == "absent"


def test_matching_by_reference_alone_rules_nothing_out(books):
    books.timed_out("A", 5)
    assert_held(books, books.reconcile([USUAL], *MARCH, columns=("--reference", "Transaction")), "--key")


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (row("", 6, "B-1", key=""), "has its amount"),
        (row("", 6, "B-1", "25.00", key="someone else's"), "has its amount"),
        (row("", 6, "B-1", status="pending", key=""), "has its amount"),
        (row("", 6, "B-1", "-24.50", key="A MAIN V1"), "nearly its key"),
        (row("A", 6, "TX-0"), "has its key or reference"),
    ],
    ids=["no key", "a credit", "pending", "an altered key", "another step's reference"],
)
def test_a_row_that_may_be_its_own_prevents_it(books, other, cause):
    books.timed_out("A", 5)
    assert_held(
        books, books.reconcile([row("USUAL", 10, "B-0", "-7.00"), other], *MARCH, "--unexplained", "list"), cause
    )


def test_an_unexplained_row_of_another_amount_does_not(books):
    books.timed_out("A", 5)
    assert outcomes(books.reconcile([USUAL, row("", 6, "B-1", "-24.99", key="")], *MARCH))["A"] == "absent"


def test_an_unexplained_row_still_prevents_it_once_its_case_is_closed(books):
    books.timed_out("A", 5)
    rows = [USUAL, row("", 6, "B-1", key="")]
    (case,) = (item["action"] for item in books.reconcile(rows)["items"] if item["outcome"] == "unexplained")
    books.decide(case, "accept")
    assert_held(books, books.reconcile(rows, *MARCH), "has its amount")


@pytest.mark.parametrize("payload", [{"cents": 2500}, {"total": {"value": "25.00"}}, {"amount": Decimal("-25")}])
def test_the_amount_is_looked_for_although_nothing_is_compared(books, payload):
    books.timed_out("A", 5, payload=payload)
    result = books.reconcile([USUAL, row("", 6, "B-1", key="")], *MARCH, columns=("--key", "End-to-end ID"))
    assert_held(books, result, "has its amount")


def test_with_no_amounts_any_unexplained_row_prevents_it(books):
    books.timed_out("A", 5)
    path = books.write([USUAL[:3], row("", 6, "B-1", key="")[:3]], header=HEADER[:3])
    assert_held(books, books.reconcile(path, *MARCH, columns=("--key", "End-to-end ID")), "no amounts")


def test_a_row_under_an_earlier_key_is_its_effect(books):
    books.plan("A", 5)
    books.attempt("A", day(5), status=422)
    books.tell("A", day(6), "decision.made", actor="ops", choice="retry", new_key=True, reason="mended")
    books.attempt("A", day(7), "2", error="timeout")
    assert outcomes(books.reconcile([USUAL, row("A", 7, "B-1")], *MARCH))["A"] == "found"


def test_two_steps_with_one_key_are_both_left_alone(books):
    books.timed_out("A", 5, key="K")
    books.timed_out("B", 5, key="K")
    result = books.reconcile([USUAL, row("", 6, "B-1", "-99.00", key="K")], *MARCH)
    assert_held(books, result, "has its key")
    assert (outcomes(result)["B"], result["recorded"]) == ("undecided", 0)


@pytest.mark.parametrize("status", ["pending", "failed", "reversed"])
def test_a_row_that_is_not_booked_is_never_found_and_makes_nothing_ready(books, status):
    books.timed_out("A", 5)
    result = books.reconcile([USUAL, row("A", 6, "B-1", status=status)], *MARCH)
    assert (result["counts"]["found"], result["counts"]["absent"], books.case("A")["next"]) == (1, 0, "decide")
    assert books.reconcile([USUAL], *MARCH)["counts"]["absent"] == 0  # Nor does a later file that leaves it out.


@pytest.mark.parametrize(
    ("kind", "data", "outcome"),
    [
        ("readback.recorded", {"result": "inconclusive"}, "absent"),
        ("readback.recorded", {"result": "absent"}, "absent"),
        ("readback.recorded", {"result": "pending"}, "undecided"),
        ("readback.recorded", {"result": "found"}, None),
        ("attempt.started", {"attempt": "2"}, "undecided"),
        ("attempt.heartbeat", {"attempt": "1"}, "undecided"),
    ],
)
def test_evidence_that_came_since_prevents_it_and_a_useless_readback_does_not(books, kind, data, outcome):
    books.timed_out("A", 5)
    books.tell("A", day(35), kind, **data)
    assert outcomes(books.reconcile([USUAL], *MARCH)).get("A") == outcome
    assert (books.case("A")["next"] == "attempt") == (outcome == "absent")


def test_an_unreadable_event_of_the_action_prevents_it(books):
    books.timed_out("A", 5)
    books.save()
    books.shell("ingest", "-", input='{"id": "x", "subject": "A", "type": "attempt.succeeded"}', status=3)
    assert_held(books, books.reconcile([USUAL], *MARCH), "could not be read")


def test_an_old_statement_does_not_rule_out_the_attempt_that_it_allowed(books):
    books.timed_out("A", 5)
    books.reconcile([USUAL], *MARCH)
    books.attempt("A", day(33), "2", error="timeout")
    assert "A" not in outcomes(books.reconcile([USUAL], *MARCH))
    assert books.reason("A") == "cannot_verify"


def test_the_actor_needs_the_right_to_confirm_an_absence(books):
    roles = '[roles.operations]\nmembers = ["finance"]\nmay = ["approve"]\n'
    books.shell.apply(CONTRACT + roles)
    books.timed_out("A", 5)
    assert_held(books, books.reconcile([USUAL], *MARCH), "finance may not confirm_absent")
    assert books.case("A")["refusals"] == []


def test_after_a_restore_an_older_statement_rules_nothing_out(books, tmp_path):
    books.timed_out("A", 5)
    books.save()
    (export := tmp_path / "export.jsonl").write_text(books.shell("export").stdout)
    books.shell.store = str(tmp_path / "restored.db")
    books.shell("restore", export)
    assert_held(books, books.reconcile([USUAL], *MARCH), "restored")
    books.shell("restore", "--release")
    assert_held(books, books.reconcile([USUAL], *MARCH), "restored")


def test_a_statement_does_not_stand_in_for_asking_first(tmp_path):
    books = Books(tmp_path / "store.db", tmp_path, CONTRACT.replace('"none"', '"best_effort"') + "ask_first = true")
    books.paid("USUAL", 10, "TX-0", 7)
    books.timed_out("A", 5)
    assert outcomes(books.reconcile([USUAL], *MARCH))["A"] == "absent"
    assert books.reason("A") == "ask_first"


def test_with_no_dates_the_steps_show_that_it_is_another_months_file(books):
    books.timed_out("A", 36)
    path = books.write([USUAL[1:]], header=HEADER[1:])
    assert_held(books, books.reconcile(path, *APRIL), "no row matches a step that was tried in the period")


def test_a_decision_that_only_claims_a_statement_needs_the_same_period(books):
    books.timed_out("A", 30)
    books.save()
    statement = {"file": "march.csv", "sha256": "0", "covers_from": day(1)}
    data = {"actor": "ops", "choice": "confirm_absent", "reason": "not there", "statement": statement}
    books.shell(
        "ingest", "-", input=to_json({"id": 1, "subject": "A", "type": "decision.made", "time": day(32), "data": data})
    )
    assert (books.case("A")["refusals"], books.reason("A")) == (["condition_unmet"], "cannot_verify")


def test_a_terminal_is_asked_and_no_records_nothing(books):
    books.timed_out("A", 5)
    words = books.words([USUAL], MARCH)
    assert "1 would be ready to send again" in books.shell.on_terminal(*words, typed="n\n")
    assert books.reason("A") == "cannot_verify"
    books.shell.on_terminal(*words, typed="y\n")
    assert books.reason("A") == "safe_retry"


def test_a_missing_success_goes_to_a_person_whatever_the_lookup_and_only_once(books):
    books.paid("A", 5, "TX-1")
    books.paid("LATE", 30, "TX-2")
    assert outcomes(books.reconcile([USUAL], *MARCH)) == {"A": "missing", "USUAL": "found"}
    assert (books.reason("A"), books.reason("LATE")) == ("evidence_conflict", "confirmed")
    books.decide("A", "confirm_done")
    assert outcomes(books.reconcile([USUAL], *MARCH)) == {"USUAL": "found"}
    assert books.reason("A") == "confirmed"


def test_the_case_of_a_missing_payment_names_the_row_that_may_be_it(books):
    books.paid("A", 5, "TX-1")
    books.reconcile([USUAL, row("", 6, "B-1", key="")], *MARCH)
    assert "'march.csv' lacks it, unless it is row 3" in books.case("A")["why"]


def test_a_missing_payment_that_a_later_statement_has_is_confirmed_again(books):
    books.paid("A", 5, "TX-1")
    books.reconcile([USUAL], *MARCH)
    books.reconcile([row("A", 7, "TX-1")])
    assert books.reason("A") == "confirmed"


def test_many_missing_payments_are_recorded_only_for_a_trusted_file(books):
    for action in "ABC":
        books.paid(action, 5, f"TX-{action}")
    assert books.reconcile([USUAL], *MARCH)["counts"]["missing"] == 0
    assert books.reconcile([USUAL], *MARCH, "--trust-file")["counts"]["missing"] == 3
