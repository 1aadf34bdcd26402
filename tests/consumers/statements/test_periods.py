"""The time that a file says it covers."""

from datetime import date, datetime

import pytest

from ledger.rules.events.times import LONG_AGO, NEVER
from tests.consumers.statements.files import MARCH, balance, camt, created, entry, payment, read, workbook

PAID = entry("10.00", payment("A"))  # Booked on 2 March.
ROWS = "Date,Key,Amount\n2026-03-02,A,-1.00\n2026-03-05,B,-2.00\n"
WHOLE_MONTH = "<FrToDt><FrDtTm>2026-03-01T00:00:00</FrDtTm><ToDtTm>2026-03-31T23:59:59</ToDtTm></FrToDt>"


def period(start, end):
    return (
        datetime.fromisoformat(f"2026-{start}+00:00" if "T" in start else f"2026-{start}T00:00Z")
        if start
        else LONG_AGO,
        datetime.fromisoformat(f"2026-{end}+00:00" if "T" in end else f"2026-{end}T00:00Z") if end else NEVER,
    )


def between(opening, start, closing, end):
    return balance(opening, 20, f"2026-{start}") + balance(closing, 10, f"2026-{end}") + PAID


@pytest.mark.parametrize(
    ("statement", "start", "end"),
    [
        (between("OPBD", "03-01", "CLBD", "03-20"), "03-01", "03-21"),
        (between("PRCD", "02-28", "CLBD", "03-20+01:00"), "03-01", "03-21"),
        (between("PRCD", "03-02", "CLBD", "03-02"), "03-02", "03-03"),
        (balance("PRCD", 20, "2026-02-27") + between("OPBD", "03-02", "CLBD", "03-20"), "02-28", "03-21"),
        (between("OPBD", "03-01T00:00:00", "CLBD", "03-20T23:59:59"), "03-01", "03-21"),
        (between("OPBD", "03-01", "CLBD", "03-20T00:00:00"), "03-01", "03-20"),
        (between("OPBD", "03-01", "CLBD", "03-02T00:00:00"), "03-01", "03-03"),
        (between("OPBD", "03-01", "ITBD", "03-20T14:00:00"), "03-01", "03-20T14:00"),
        (between("OPBD", "03-01", "ITBD", "03-20"), "03-01", "03-20"),
        (between("ITBD", "03-01", "CLBD", "03-20"), "03-02", "03-21"),
        (between("OPBD", "03-01", "CLBD", "03-20") + balance("FWAV", 1, "2026-04-02"), "03-01", "03-21"),
        (balance("CLBD", 10, "2026-03-20") + PAID, None, "03-21"),
        (balance("CLAV", 10, "2026-03-20") + PAID, None, "03-21"),
        (created("03-20T09:00:00") + PAID, None, "03-20T09:00"),
        (created("03-20T09:00:00") + between("OPBD", "03-01", "CLBD", "03-31"), "03-01", "03-20T09:00"),
        (created("03-20T09:00:00") + WHOLE_MONTH + PAID, "03-01", "03-20T09:00"),
        (created("04-02T09:00:00") + WHOLE_MONTH + between("OPBD", "03-02", "CLBD", "03-20"), "03-01", "04-01"),
    ],
    ids=range(17),
)
def test_a_camt_covers_the_time_between_its_balances_and_none_after_it_was_made(statement, start, end):
    found = read(camt(statement))
    assert (found.period, found.flaws) == (period(start, end), [])


def test_the_header_tells_when_a_camt_was_made():
    content = camt(PAID).replace("</GrpHdr>", created("03-20T09:00:00Z") + "</GrpHdr>")
    assert read(content).period == period(None, "03-20T09:00")


def test_an_accounts_statements_add_up_and_the_shortest_account_counts():
    first, later = between("OPBD", "03-01", "CLBD", "03-10"), balance("OPBD", 10, "2026-03-11")
    later += balance("CLBD", 10, "2026-03-31")
    assert read(camt(later, first)).period == period("03-01", "04-01")
    undated = "<Acct><Id><IBAN>X</IBAN></Id></Acct>"
    assert read(camt(later, first, undated)).period == period("03-01", "04-01")
    assert read(camt(later, first, undated + balance("CLBD", 1, "2026-03-20"))).period == period("03-01", "03-21")


@pytest.mark.parametrize(
    "statement",
    [created("20.03") + PAID, between("OPBD", "03-01", "CLBD", "20.03"), WHOLE_MONTH.replace("03-31", "31-03") + PAID],
    ids=range(3),
)
def test_a_camt_whose_times_cannot_be_read_has_a_flaw(statement):
    (said,) = read(camt(statement)).flaws
    assert "is no time" in said


@pytest.mark.parametrize("where", ["title", "footer"])
@pytest.mark.parametrize(
    ("lines", "start", "end"),
    [
        ("Zeitraum: 01.03.2026 - 20.03.2026", "03-01", "03-21"),
        ("Zeitraum:,01.03.2026-20.03.2026", "03-01", "03-21"),
        ("From 2026-03-01 to 2026-03-20", "03-01", "03-21"),
        ("Period,2026-03-01,2026-03-20", "03-01", "03-21"),
        ("From:,2026-03-01,To:,2026-03-20", "03-01", "03-21"),
        ("Von:,01.03.26\nBis:,20.03.26", "03-01", "03-21"),
        ("Umsätze vom 1. März 2026 bis zum 20. März 2026", "03-01", "03-21"),
        ('"Statement period: March 1, 2026 through March 20, 2026"', "03-01", "03-21"),
        ("Période du 01/03/2026 au 20/03/2026", "03-01", "03-21"),
        ("Period: 20260301 - 20260320", "03-01", "03-21"),
        ("Period: 01-Mar-2026 to 20-Mar-2026", "03-01", "03-21"),
        ("Period: 2026-03-01 00:00:00 - 2026-03-20 23:59:59", "03-01", "03-21"),
        ("Period: 2026-03-01 9:00 AM to 2026-03-20 2:30 PM", "03-01T09:00", "03-20T14:30"),
        ("Account export 20260301_20260320", "03-01", "03-21"),
        ("Opening balance 02.03.2026,8.00\nClosing balance 20.03.2026,5.00", "03-02", "03-21"),
        ("Period: March 2026", "03-01", "04-01"),
        ("Period: 03/2026", "03-01", "04-01"),
        ("Period ending 2026-03-20", None, "03-21"),
        ("Transactions since 2026-03-02", "03-02", None),
        ("Erstellt am 20.03.2026 um 14:05", None, "03-20T14:05"),
        ("Period: March 2026\nExported on 2026-03-20", "03-01", "03-20"),
        ("Kontostand vom 20.03.2026,5.00", None, "03-21"),
        ("Period: March 2026\nKontostand vom 20.03.2026,5.00", "03-01", "04-01"),
    ],
)
def test_a_table_covers_the_period_that_it_states(lines, start, end, where):
    statement = read(f"{lines}\n{ROWS}" if where == "title" else f"{ROWS}{lines}\n")
    assert (statement.period, statement.flaws, len(statement.rows)) == (period(start, end), [], 2)


def test_a_sheet_may_have_its_period_in_cells_of_dates():
    sheet = [["Period", date(2026, 3, 1), date(2026, 3, 20)], ["Key", "Amount"], ["A", 1]]
    assert read(workbook(March=sheet)).period == period("03-01", "03-21")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("Zeitraum: 30 Tage", "seems to state a period"),
        ("Okres od 01.03.2026 do 20.03.2026", "seems to state a period"),
        ("Statement 1 Mar 26 - 20 Mar 26", "seems to state a period"),
        ("Statement March 1 to March 20", "seems to state a period"),
        ("Period: 2026-03-20", "seems to state a period"),
        ("Umsätze 01.12. - 20.03.2026", "seems to state a period"),
        ("Statement 1 to 20 March 2026", "seems to state a period"),
        ('"March 1 - 20, 2026"', "seems to state a period"),
        ("From 01.03. to 20.03.", "seems to state a period"),
        ("From 2026-03-01 to today", "seems to state a period"),
        ("From 2026-03-01 to 2026-02-31", "seems to state a period"),
        ("Period: 01/03/2026 - 10/03/2026", "--date-order"),
        ("Period: 2026-03-01 - 2026-03-10\nPeriod: 2026-03-12 - 2026-03-31", "do not overlap"),
    ],
)
def test_a_period_that_is_not_certain_is_a_flaw(lines, cause):
    (said,) = read(f"{lines}\n{ROWS}").flaws
    assert said.startswith("line ") and cause in said


def test_the_order_of_day_and_month_is_the_options_or_the_rows():
    title = "Period: 03/01/2026 - 03/10/2026\n"
    assert read(title + ROWS, date_order="mdy").period == period("03-01", "03-11")
    assert read(title + "Date,Key\n03/13/2026,A\n").period == period("03-01", "03-11")


@pytest.mark.parametrize(
    "content",
    [
        "Account 12-34-56 87654321\nAccount created 01.02.2019\n" + MARCH,
        "Sort code,20-03-26\nCustomer since 01.02.2019\n" + MARCH,
        MARCH + "Please object within a period of 6 weeks\n",
        MARCH.replace("Müller GmbH", "Period 01.02.2026 - 28.02.2026"),
        "Note,Key\nPeriod 01.02.2026 - 28.02.2026,A\n",
    ],
    ids=range(5),
)
def test_other_words_and_dates_cut_no_period_short(content):
    statement = read(content)
    start, end = statement.period or (LONG_AGO, NEVER)
    assert start.year < 2026 and (end, statement.flaws) == (NEVER, []) and statement.rows
