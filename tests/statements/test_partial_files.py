"""A file that shows that it is not the whole period, or that may be misread, settles nothing by that."""

import pytest

from tests.consumers.statements.files import balance, camt, created, entry, payment, workbook
from tests.statements.books import HEADER, MARCH, USUAL, outcomes, row

IN_BERLIN = ("--from", "2026-03-01T00:00:00+01:00", "--to", "2026-04-01T00:00:00+02:00", "--complete")
IN_NEW_YORK = ("--from", "2026-03-01T00:00:00-05:00", "--to", "2026-04-01T00:00:00-04:00", "--complete")
TABLE = f"{','.join(HEADER)}\n{','.join(USUAL)}\n"


def saved(books, content):
    (path := books.folder / "statement").write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def camt_of(opening, closing, made):
    ends = balance("PRCD", 7, f"2026-{opening}") + balance("CLBD", 0, f"2026-{closing}")
    return camt(created(made) + ends + entry("7.00", payment("USUAL:main:v1")).replace("03-02", "03-10"))


@pytest.mark.parametrize("claim", [MARCH, IN_BERLIN, IN_NEW_YORK], ids=["days", "Berlin", "New York"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (camt_of("02-28", "03-31", "04-01T06:00:00+02:00"), None),
        (camt_of("02-28", "03-30", "04-01T06:00:00+02:00"), "until 2026-03-31"),
        (camt_of("03-01", "03-31", "04-01T06:00:00+02:00"), "from 2026-03-02"),
        (camt_of("02-28", "03-31", "03-31T15:00:00+02:00"), "was made at 2026-03-31T15:00:00+02:00"),
        ("Zeitraum: 01.03.2026 - 31.03.2026\n" + TABLE, None),
        ("Zeitraum: 01.03.2026 - 30.03.2026\n" + TABLE, "until 2026-03-31"),
        (TABLE + "Exported on 2026-03-31 15:00\n", "was made at 2026-03-31T15:00"),
        ("Kontostand vom 20.03.2026:,1000.00 EUR\n" + TABLE, "until 2026-03-21"),
        ("Alter Kontostand vom 28.02.2026:,1000.00 EUR\n" + TABLE, None),
        ("Statement period: Mar 1 - Mar 31 2026\n" + TABLE, None),
        ("Zeitraum: 01.03. - 31.03.2026\n" + TABLE, None),
        ("Zeitraum: 02.03. - 31.03.2026\n" + TABLE, "from 2026-03-02"),
        (TABLE + "\nAb 01.05.2026 gelten neue Entgelte.\nZinssatz vom 01.01.2026 bis 20.03.2026\n", None),
        (TABLE + "\nAbrechnungszeitraum Kontoführung: 01.02.2026 - 28.02.2026\n", None),
        ("Period: March 2026\n" + TABLE + "\nPeriod: February 2026\n", "line 5: 'Period: February 2026'"),
    ],
    ids=range(15),
)
def test_a_file_rules_out_only_if_it_covers_the_period(books, content, cause, claim):
    books.timed_out("A", 25)
    result = books.reconcile(saved(books, content), *claim)
    assert outcomes(result)["A"] == ("undecided" if cause else "absent")
    assert (cause or "") in " ".join(result["rules_nothing_out"])


def test_a_period_that_cannot_be_read_gives_way_to_a_trusted_file(books):
    books.timed_out("A", 25)
    path = saved(books, "Zeitraum: 30 Tage\n" + TABLE)
    assert "--trust-file" in books.reconcile(path, *MARCH)["rules_nothing_out"][0]
    assert outcomes(books.reconcile(path, *MARCH, "--trust-file"))["A"] == "absent"


def test_one_sheet_of_several_rules_nothing_out(books):
    books.timed_out("A", 25)
    path = saved(books, workbook(One=[HEADER, USUAL], Two=[HEADER, row("A", 25, "TX-1")]))
    assert outcomes(books.reconcile(path, *MARCH, "--sheet", "One"))["A"] == "undecided"


def paid_to(books, name, written, encoding):
    books.paid("A", 5, "TX-1", payload={"amount": 25, "payee": name})
    return saved(books, f"{','.join(HEADER)},Payee\n{','.join(row('A', 5, 'TX-1'))},{written}\n".encode(encoding))


@pytest.mark.parametrize(("name", "encoding"), [("Dvořák", "cp1250"), ("Möller", "cp850"), ("Nová", "cp852")])
def test_a_name_does_not_differ_by_a_guessed_code_page(books, name, encoding):
    path = paid_to(books, name, name, encoding)
    message = " ".join(books.refusal(path, "--compare", "payee=Payee").split())
    assert "cp1252 is a guess" in message and "--encoding" in message
    assert outcomes(books.reconcile(path, "--compare", "payee=Payee", "--encoding", encoding))["A"] == "found"


@pytest.mark.parametrize(
    ("written", "options", "outcome"), [("Müller", (), "found"), ("Möller", ("--encoding", "cp1252"), "different")]
)
def test_a_name_that_agrees_or_whose_code_page_is_given_is_compared(books, written, options, outcome):
    path = paid_to(books, "Müller", written, "cp1252")
    assert outcomes(books.reconcile(path, "--compare", "payee=Payee", *options))["A"] == outcome


def test_a_character_that_the_guess_lacks_names_the_option(books):
    (said,) = books.reconcile(paid_to(books, "Šťastný", "Šťastný", "cp1250"), "--compare", "payee=Payee")["warnings"]
    assert "is not compared" in said and "--encoding" in said


@pytest.mark.parametrize("claim", [(), MARCH], ids=["not complete", "complete"])
def test_a_key_in_a_guessed_code_page_is_not_missed_in_silence(books, claim):
    books.timed_out("Dvořák", 5)
    path = saved(books, f"{TABLE}{','.join(row('Dvořák', 5, 'TX-1'))}\n".encode("cp1250"))
    result = books.reconcile(path, *claim, "--dry-run")
    assert "cp1252 is a guess" in " ".join(result["warnings"] + result["rules_nothing_out"])
    assert result["counts"]["absent"] == 0
    assert outcomes(books.reconcile(path, *claim, "--encoding", "cp1250"))["Dvořák"] == "found"
