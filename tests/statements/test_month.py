"""A month of 500 payments with every outcome planted."""

import csv
import io
from collections import Counter
from decimal import Decimal
from hashlib import sha256
from random import Random

import pytest

from tests.statements.books import HEADER, MARCH, Books, day, item_of, outcomes, row

# What happened to each payment, how many there are, its outcome, and its reason afterwards.
PLANTED = {
    "paid": (432, "found", "confirmed"),
    "paid under another name": (5, "found", "confirmed"),
    "answer lost": (22, "found", "confirmed"),
    "request lost": (14, "absent", "safe_retry"),
    "too late to tell": (2, "undecided", "cannot_verify"),
    "not booked yet": (2, "pending", "cannot_verify"),
    "paid twice": (6, "duplicate", "duplicate_effect"),
    "wrong amount": (7, "different", "wrong_effect"),
    "never made": (5, "missing", "evidence_conflict"),
    "returned": (3, "reversed", "effect_reversed"),
    "refused": (2, None, "rejected_input"),
}
BY_HAND = 4


def plant(books, action, fate, on, amount):
    """Tells the ledger what the worker saw, and returns the bank's rows."""
    reference, debit = f"TX-{action}", -amount
    if fate in ("answer lost", "request lost", "too late to tell", "not booked yet"):
        books.timed_out(action, 30 if fate == "too late to tell" else on, amount)
    elif fate == "refused":
        books.plan(action, on, amount)
        books.attempt(action, day(on), status=422)
    else:
        books.paid(action, on, reference, amount)
    booked = row(action, on + 1, reference, debit)
    return {
        "paid": [booked],
        "paid under another name": [row(action, on + 1, f"B-{action}", debit)],
        "answer lost": [booked],
        "not booked yet": [row(action, on, reference, debit, "pending")],
        "paid twice": [booked, row(action, on + 2, f"{reference}-2", debit)],
        "wrong amount": [row(action, on + 1, reference, debit - 9)],
        "returned": [booked, row(action, on + 2, f"R-{action}", amount)],
    }.get(fate, [])


def make_month(location, folder):
    books, chance = Books(location, folder), Random(3)
    fates = [fate for fate, (count, _, _) in PLANTED.items() for _ in range(count)]
    chance.shuffle(fates)
    books.fates, books.rows = {f"P{number}": fate for number, fate in enumerate(fates)}, []
    for number, (action, fate) in enumerate(books.fates.items()):
        books.rows += plant(books, action, fate, 2 + number * 26 // 500, Decimal(100_000 + 137 * number).scaleb(-2))
    books.rows += [row("", 5 + n, f"HAND-{n}", f"-{50 + n}.00", key="") for n in range(BY_HAND)]
    books.rows.sort()
    books.save()
    return books


@pytest.fixture
def month(location, tmp_path):
    return make_month(location, tmp_path)


@pytest.fixture(scope="module")
def unchanged_month(tmp_path_factory):
    """For dry runs only."""
    folder = tmp_path_factory.mktemp("month")
    return make_month(folder / "store.db", folder)


def assert_exact(month, result):
    assert len(month.fates) == 500
    expected = {action: PLANTED[fate][1] for action, fate in month.fates.items() if PLANTED[fate][1]}
    assert {action: outcome for action, outcome in outcomes(result).items() if action in month.fates} == expected
    counts = {"found": 459, "duplicate": 6, "different": 7, "absent": 14, "missing": 5, "unexplained": BY_HAND}
    assert (result["counts"], result["other_counts"]) == (counts, {"pending": 2, "reversed": 3, "undecided": 2})
    assert (result["ready"], result["rules_nothing_out"]) == (14, [])


def test_every_outcome_comes_out_exactly_and_the_preview_said_so(month):
    before = month.records()
    preview = month.reconcile(month.rows, *MARCH, "--dry-run")
    assert month.records() == before
    result = month.reconcile(month.rows, *MARCH)
    assert_exact(month, result)
    assert preview == result | {"dry_run": True}
    reasons = {each["action"]: each["reason"] for each in month.shell.json("list")}
    assert {action: reasons.pop(action) for action in month.fates} == {a: PLANTED[f][2] for a, f in month.fates.items()}
    assert list(reasons.values()) == ["unexplained_effect"] * BY_HAND
    assert month.records() - before == result["recorded"] == 22 + 14 + 2 + 6 + 7 + 5 + 3 + BY_HAND
    month.shell("verify")


def test_the_same_or_an_overlapping_statement_adds_nothing(month):
    month.reconcile(month.rows, *MARCH)
    before = month.records()
    again = month.reconcile(month.rows, *MARCH)
    part = month.reconcile(month.write([each for each in reversed(month.rows) if each[0] > "2026-03-06"], "part.csv"))
    assert (again["recorded"], part["recorded"], month.records()) == (0, 0, before)
    assert again["counts"] == {
        "found": 459,
        "duplicate": 6,
        "different": 7,
        "absent": 0,
        "missing": 5,
        "unexplained": 4,
    }


def test_the_records_name_the_file_its_digest_and_the_row(tmp_path):
    month = make_month(tmp_path / "store.db", tmp_path)
    result = month.reconcile(month.rows, *MARCH)
    lines = (tmp_path / "march.csv").read_text().splitlines()
    digest = sha256((tmp_path / "march.csv").read_bytes()).hexdigest()
    for item in (each for each in result["items"] if each["recorded"]):
        exported = month.shell("export", item["action"]).stdout
        assert digest in exported and "march.csv" in exported
        assert all(item["references"][0] in lines[number - 1] for number in item["rows"][:1])
    lost = next(action for action, fate in month.fates.items() if fate == "request lost")
    look = month.case(lost)["steps"][0]["readbacks"][-1]
    assert (look["by"], look["result"], look["time"]) == ("finance", "absent", "2026-04-01T00:00:00Z")


def german(rows):
    titles = ["Kontoauszug;Musterbank", "Zeitraum;März 2026", "", "BUCHUNGSTAG;END-TO-END ID;transaction;amount;Status"]
    amounts = (f"{Decimal(each[3]):,}".translate(str.maketrans(",.", ".,")) for each in rows)
    lines = (
        ";".join([".".join(reversed(each[0].split("-"))), *each[1:3], amount, each[4]])
        for each, amount in zip(rows, amounts, strict=True)
    )
    return "\r\n".join([*titles, *lines]).encode("cp1252")


def swiss_unicode_text(rows):
    lines = ([*each[:3], f"{Decimal(each[3]):,}".replace(",", "'"), each[4]] for each in rows)
    return "".join("\t".join(cells) + "\r\n" for cells in (HEADER, *lines)).encode("utf-16")


def american(rows):
    text = io.StringIO()
    lines = (
        [
            f"{each[0][5:7]}/{each[0][8:]}/2026",
            *each[1:3],
            f"${Decimal(each[3]):,}".replace("$-", "-$"),
            each[4].title(),
        ]
        for each in reversed(rows)
    )
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([HEADER, *lines])
    return text.getvalue().encode("utf-8-sig")


@pytest.mark.parametrize("saved", [german, swiss_unicode_text, american])
def test_it_comes_out_the_same_however_the_file_was_saved(unchanged_month, tmp_path, saved):
    (path := tmp_path / "saved.csv").write_bytes(saved(unchanged_month.rows))
    assert_exact(unchanged_month, unchanged_month.reconcile(path, *MARCH, "--dry-run"))


SPOILT = {
    "cut within a row": (lambda text: text[: text.rindex(",TX-") + 3], MARCH, "line"),
    "cut between rows": (lambda text: "".join(text.splitlines(True)[:350]), MARCH, "cut short"),
    "only the header and one row": (lambda text: "".join(text.splitlines(True)[:2]), MARCH, "cut short"),
    "another month": (str, ("--from", "2026-04-01", "--to", "2026-05-01", "--complete"), "outside the period"),
    "a longer period than it has": (str, ("--from", "2026-03-01", "--to", "2099-01-01", "--complete"), "still to come"),
    "not said to be complete": (str, MARCH[:-1], "--complete"),
    "keys that the bank has altered": (lambda text: text.replace(":main:v1", "").replace("TX-", ""), MARCH, "no row"),
}


@pytest.mark.parametrize("how", SPOILT)
def test_a_cut_or_wrong_period_file_rules_nothing_out(unchanged_month, how):
    spoil, period, cause = SPOILT[how]
    path = unchanged_month.write(unchanged_month.rows)
    path.write_text(spoil(path.read_text()))
    result = unchanged_month.reconcile(path, *period, "--dry-run")
    assert (result["counts"]["absent"], result["counts"]["missing"], result["ready"]) == (0, 0, 0)
    assert cause in " ".join(result["rules_nothing_out"])


def test_the_text_says_what_would_follow_and_the_csv_has_every_item(unchanged_month):
    words = unchanged_month.words(unchanged_month.rows, (*MARCH, "--dry-run"))
    text = unchanged_month.shell(*words).stdout
    assert "14 would be ready to send again" in text and "for a person to look at: 5" in text
    lines = list(csv.DictReader(io.StringIO(unchanged_month.shell(*words, "--csv").stdout)))
    result = unchanged_month.shell.json(*words)
    assert Counter(line["outcome"] for line in lines) == result["counts"] | result["other_counts"]
    assert lines[0]["references"].split() == item_of(result, lines[0]["action"])["references"]
