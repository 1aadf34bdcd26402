"""Delimited text: its layout, its columns and its statuses."""

import unicodedata
from datetime import date
from decimal import Decimal
from hashlib import sha256

import pytest
from msgspec.structs import replace

from consumers.statements.read import MAX_ROWS, MAX_STATEMENT_BYTES, columns_of, require_size
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import Row, StatementError
from tests.consumers.statements.files import MARCH, read, refusal

ALL = {"reference": "Reference", "compare": {"amount": "Amount", "payee": "Payee"}}
HEADER, *LINES = MARCH.splitlines(keepends=True)


def payments(statement):
    return [replace(row, number=0) for row in statement.rows]


def test_a_plain_file_gives_its_rows_and_what_was_recognised():
    statement = read(MARCH, **ALL)
    assert statement.rows[0] == Row(
        number=2,
        key="INV-1",
        reference="TX1",
        booked=date(2026, 3, 2),
        amount=Decimal("1234.56"),
        currency="EUR",
        direction="debit",
        texts=("-1234.56", "Müller GmbH"),
        numbers=(Decimal("1234.56"), None),
    )
    assert [(row.key, row.status) for row in statement.rows[1:]] == [("INV-2", "pending"), ("007", "booked")]
    assert (statement.file, statement.sha256) == ("march.dat", sha256(MARCH.encode()).hexdigest())
    assert statement.read_as == {"amount": "Amount", "currency": "Currency", "date": "Date", "status": "Status"}
    assert (statement.flaws, statement.has_keys, statement.compared) == ([], True, ("amount", "payee"))


SAME = {
    **{name: MARCH.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")},
    **{f"separator {each!r}": MARCH.replace(",", each) for each in ";\t|"},
    "sep line": "sep=~\n" + MARCH.replace(",", "~"),
    "windows": MARCH.replace("\n", "\r\n"),
    "old mac": MARCH.replace("\n", "\r"),
    "no last line break": MARCH.rstrip(),
    "titles": 'Statement for "March\nReference,4711\n\n' + MARCH,
    "blank lines": MARCH.replace("\n", "\n\n,,,,,,\n"),
    "repeated header": HEADER + LINES[0] + HEADER + "".join(LINES[1:]),
    "spelling": MARCH.replace("Key,Reference", " KEY ,re-ference"),
    "decomposed": unicodedata.normalize("NFD", MARCH),
    "spare separators": HEADER + "".join(LINES).replace("\n", ",\n"),
    "formula": MARCH.replace("007", '="007"'),
    "apostrophe": MARCH.replace("007", "'007"),
    "invisible": MARCH.replace("INV-1", "\u200bINV-1\u00a0"),
    "total": MARCH + "Total,,,,-1289.06,,\n",
    "total of the booked": MARCH + ",Total:,,,-1214.06,EUR,\n",
    "bare total": MARCH + ",,,,-1289.06,,\n",
    "count": MARCH + "Number of transactions,3\n",
    "balances": "Opening balance,2000.00\n" + MARCH + "Closing balance,785.94\n",
    "closing words": MARCH + "End of statement",
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_statement_saved_otherwise_reads_the_same(name):
    statement = read(SAME[name], **ALL)
    assert (payments(statement), statement.flaws) == (payments(read(MARCH, **ALL)), [])


@pytest.mark.parametrize(
    ("content", "keys", "flaw"),
    [
        (MARCH.replace("TX2,", ""), ["INV-1", "007"], "line 3 is left out: it has 6 cells and not 7"),
        (MARCH.replace("Total", "A, B"), ["INV-1", "007"], "line 3 is left out: it has 8 cells and not 7"),
        (MARCH.replace("Müller", '"Müller'), ["INV-2", "007"], "line 2 is left out: a quote is not closed"),
        (MARCH.replace("Mü", '"Mü').replace("Total", 'Total"'), ["007"], "line 2 is left out: a quoted cell runs on"),
        (MARCH.replace("20.50", "n/a"), ["INV-1", "INV-2"], "line 4 is left out: the amount 'n/a' is no number"),
        (MARCH.replace("03-21", "13-21"), ["INV-1", "INV-2", "007"], "line 4: '2026-13-21' in 'Date' is no date"),
        (MARCH.replace("007", "1.23E+17"), ["INV-1", "INV-2", None], "line 4: a spreadsheet has turned the key"),
        (MARCH.replace("007", "123.0"), ["INV-1", "INV-2", "123"], "line 4: the key '123.0' looks as if"),
        (MARCH.replace("007", "a\x07b"), ["INV-1", "INV-2", None], "has a control character"),
        (MARCH.replace("007", "a" * 256), ["INV-1", "INV-2", None], "longer than 255"),
        (MARCH.replace("007", "Nº7").encode("cp1252"), ["INV-1", "INV-2", "Nº7"], "--encoding cp1252"),
        (MARCH + "Total,,,,-1300.00,,\n", ["INV-1", "INV-2", "007"], "line 5 gives a total of 1300.00"),
        (MARCH + "Count,4\n", ["INV-1", "INV-2", "007"], "line 5 gives a count of 4"),
        (MARCH + "Page 1 of 2\n", ["INV-1", "INV-2", "007"], "2 pages"),
        ("Opening balance,1.00\n" + MARCH, ["INV-1", "INV-2", "007"], "no closing one"),
        ("Anfangssaldo,1.00\n" + MARCH + "Endsaldo,2.00\n", ["INV-1", "INV-2", "007"], "closing balance is 2.00"),
        (LINES[0] + HEADER + LINES[2], ["007"], "line 1 is left out: it looks like a payment"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_damage_is_a_flaw_that_names_its_line(content, keys, flaw):
    statement = read(content)
    assert [row.key for row in statement.rows] == keys
    (said,) = statement.flaws
    assert flaw in said


@pytest.mark.parametrize("header", ["Key,Amount", "Amount,Key", "Key,Amount,Status"])
def test_a_cut_anywhere_in_the_last_line_is_a_flaw(header):
    rows = [{"Key": f"PAY-{number}", "Amount": f"{number}.25", "Status": "completed"} for number in range(1, 121)]
    lines = [header, *(",".join(row[name] for name in header.split(",")) for row in rows)]
    whole = "\n".join(lines)
    assert read(whole).flaws == []
    for lost in range(1, len(lines[-1])):
        statement = read(whole[:-lost])
        assert statement.flaws and len(statement.rows) == 119, whole[-30:-lost]


def test_a_key_that_begins_like_a_footer_is_a_payments():
    keys = ["balance:pay:v1", "total:7", "SUM-1"]
    assert [row.key for row in read("Key,Amount\n" + "".join(f"{key},1.00\n" for key in keys)).rows] == keys


def test_a_shorter_last_word_is_no_cut():
    assert read("Key,Status\n" + "".join(f"K{each},pending\n" for each in range(9)) + "K9,paid").flaws == []


def test_a_stray_separator_is_noticed_although_the_last_cell_is_blank():
    statement = read("Payee,Key,Note\nA,K1,\nB, Inc,K2,\nC,K3,\n")
    assert ([row.key for row in statement.rows], len(statement.flaws)) == (["K1", "K3"], 1)


def test_many_broken_rows_are_one_flaw():
    assert read(MARCH + "x,y\n" * 50).flaws == ["line 5 is left out: it has 2 cells and not 7 (and 49 more like it)"]


@pytest.mark.parametrize("order", [1, -1])
def test_a_running_balance_shows_a_missing_row_in_either_order(order):
    lines = ["A,-10.00,90.00\n", "B,-20.00,70.00\n", "C,5.00,75.00\n", "D,-1.00,74.00\n"][::order]
    assert read("Key,Amount,Saldo\n" + "".join(lines)).flaws == []
    del lines[1]
    assert "a row may be missing" in read("Key,Amount,Saldo\n" + "".join(lines)).flaws[0]
    assert read("Key,Amount,Saldo\n" + "".join(lines), balance="none").flaws == []


def test_a_running_balance_allows_for_fees_and_currencies():
    lines = "A,10.00,-1.00,EUR,9.00\nB,5.00,0,USD,5.00\nC,10.00,-1.00,EUR,18.00\n"
    assert read("Key,Gross,Fee,Currency,Balance\n" + lines).flaws == []


@pytest.mark.parametrize(
    ("column", "word", "status"),
    [
        ("Payment status", "Succeeded", "booked"),
        ("Status der Zahlung", "STORNIERT", "reversed"),
        ("État", "Rejeté", "failed"),
        ("State", "in_transit", "pending"),
        ("Info", "Umsatz vorgemerkt", "pending"),
        ("Type", "Payment Reversal", "reversed"),
    ],
)
def test_a_status_is_found_under_any_name(column, word, status):
    statement = read(f"Key,{column}\nA,{word}\n")
    assert (statement.rows[0].status, statement.read_as["status"]) == (status, column)


def test_options_settle_an_unknown_status():
    content = "Key,State\nA,Texas\nB,\n"
    assert "--status-means 'Texas=booked'" in refusal(content) and "--status none" in refusal(content)
    statement = read(content, status_means={"TEXAS": "failed", "blank": "pending"})
    assert [row.status for row in statement.rows] == ["failed", "pending"]
    assert [row.status for row in read(content, status="none").rows] == ["booked", "booked"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (MARCH, {"key": None}, "--key or --reference; there are 'Date', 'Key'"),
        ("March\n" + MARCH, {"key": "ID"}, "--key: there is no column 'ID'; there are 'Date', 'Key'"),
        (MARCH.replace("Payee", "Key"), {}, "columns 2 and 4 are both called 'Key'"),
        (MARCH.replace("Payee", "Payment status"), {}, "name one with --status"),
        (MARCH.replace("Payee", "Betrag"), {}, "name one with --amount"),
        (MARCH + "Key,Date,Reference,Payee,Amount,Currency,Status\n", {}, "line 5 begins another table"),
        (MARCH.replace(",", "~"), {}, "--separator"),
        (MARCH, {"separator": "ab"}, "is no separator"),
        (MARCH, {"encoding": "rot13"}, "is not known"),
        ("Key,Amount\nA,much\n", {}, "no row can be read: line 2"),
        ("", {}, "it is empty"),
        ("%PDF-1.7", {}, "it is a PDF"),
        ("<html><table>", {}, "it is a web page"),
        ("a" * 100_000, {}, "line 1 has 100,000 characters"),
    ],
    ids=range(14),
)
def test_a_refusal_names_its_cause(content, options, message):
    assert message in refusal(content, **options)


def test_limits_refuse():
    require_size(MAX_STATEMENT_BYTES)
    with pytest.raises(StatementError, match="at most 200 MiB"):
        require_size(MAX_STATEMENT_BYTES + 1)
    assert "at most 200,000 rows" in refusal("Key\n" + "K\n" * (MAX_ROWS + 1))


def test_the_columns_are_listed_without_any_option():
    data = ("Account;4711\n\n" + MARCH.replace(",", ";")).encode()
    assert columns_of(data, "a", StatementOptions()) == HEADER.strip().split(",")
