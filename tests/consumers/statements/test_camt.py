import re
from datetime import date, datetime
from decimal import Decimal

import pytest

from consumers.statements.read import columns_of
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import Row
from tests.consumers.statements.files import balances, camt, entry, payment, read, refusal

PAID = entry("10.00", payment("A"))
WHOLE = camt(balances(5, -5) + PAID)
CHARGE = '<Chrgs><Rcrd><Amt Ccy="EUR">1.00</Amt></Rcrd></Chrgs>'


def code(family, sub_family):
    return f"<BkTxCd><Domn><Fmly><Cd>{family}</Cd><SubFmlyCd>{sub_family}</SubFmlyCd></Fmly></Domn></BkTxCd>"


def days(first, last):
    start, end = f"2026-03-{first:02}T00:00:00+01:00", f"2026-03-{last:02}T23:59:59+01:00"
    return f"<FrToDt><FrDtTm>{start}</FrDtTm><ToDtTm>{end}</ToDtTm></FrToDt>"


def page(number, last):
    return f"<StmtPgntn><PgNb>{number}</PgNb><LastPgInd>{last}</LastPgInd></StmtPgntn>"


def numbered(number):
    return f"<ElctrncSeqNb>{number}</ElctrncSeqNb>"


def counted(number):
    return f"<TxsSummry><TtlNtries><NbOfNtries>{number}</NbOfNtries></TtlNtries></TxsSummry>"


@pytest.mark.parametrize(
    "content",
    [
        WHOLE,
        "\n " + WHOLE,
        WHOLE.encode("utf-16"),
        WHOLE.encode("utf-8-sig"),
        WHOLE.replace("<Cd>BOOK</Cd>", "BOOK"),
        re.sub(r"<(/?)(?=\w)", r"<\1c:", WHOLE).replace("xmlns", "xmlns:c"),
        re.sub(r">(?=<)", ">\n  ", WHOLE),
        f"<Envelope>{WHOLE.partition('?>')[2]}</Envelope>",
        camt(balances(5, -5) + PAID, kind="052"),
    ],
    ids=range(9),
)
def test_a_single_payment_has_its_entrys_amount_and_reference(content):
    statement = read(content, compare={"amount": "Amt"})
    expected = {"amount": 10, "currency": "EUR", "direction": "debit", "texts": ("10.00",), "numbers": (10,)}
    assert statement.rows == [Row(number=1, key="A", reference="ENTRY", booked=date(2026, 3, 2), **expected)]
    assert (statement.flaws, statement.has_keys) == ([], True)


def test_a_batch_gives_a_row_for_each_payment_and_its_reference_to_none():
    shared = "<AcctSvcrRef>SHARED</AcctSvcrRef>"
    payments = [payment("A", "1.50", "<TxId>T1</TxId>"), payment("NOTPROVIDED", "2.50")]
    statement = read(camt(entry("10.00", *payments, payment("C", "3", shared), payment("D", "3", shared))))
    assert [(row.key, row.reference, row.amount) for row in statement.rows] == [
        ("A", "T1", Decimal("1.5")),
        (None, None, Decimal("2.5")),
        ("C", None, 3),
        ("D", None, 3),
    ]
    assert statement.flaws == []


@pytest.mark.parametrize(
    "batch",
    [
        entry("10", "<Btch><NbOfTxs>2</NbOfTxs></Btch>"),
        entry("10", "<Btch><NbOfTxs>2</NbOfTxs></Btch>", payment("A")),
        entry("10", payment("A", "4")),
        entry("10", payment("A", "4"), payment("B", "5")),
        entry("10", payment("A"), payment("B")),
    ],
    ids=range(5),
)
def test_a_batch_that_is_not_all_itemised_is_a_flaw(batch):
    statement = read(camt(batch))
    assert statement.flaws[0].startswith("payment 1: its entry")
    assert not any(row.reference or (row.key and row.amount == 10) for row in statement.rows)


def test_charges_explain_an_entry_that_is_larger_than_its_payment():
    statement = read(camt(entry("11.00", payment("A", "10.00", more=CHARGE))))
    assert (statement.rows[0].amount, statement.rows[0].reference, statement.flaws) == (10, "ENTRY", [])


@pytest.mark.parametrize(
    ("one", "status"),
    [
        *((entry("1", payment("A"), status=word), "pending") for word in ("PDNG", "INFO", "<Cd>FUTR</Cd>")),
        (entry("1", payment("A"), more="<RvslInd>true</RvslInd>"), "reversed"),
        (entry("1", payment("A"), more="<RvslInd>false</RvslInd>"), "booked"),
        (entry("1", payment("A"), more=code("ICDT", "RRTN")), "reversed"),
        (entry("1", payment("A", more="<RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf>")), "reversed"),
    ],
    ids=range(7),
)
def test_a_payments_status(one, status):
    assert read(camt(one)).rows[0].status == status


@pytest.mark.parametrize(
    ("content", "flaw"),
    [
        (camt(balances(20, 5) + PAID), "make 10.00, but the closing balance is 5"),
        (camt(counted(2) + PAID), "a count of 2"),
        (camt(page(1, "false") + PAID), "not its last"),
        (camt(page(2, "true") + PAID), "earlier pages are missing"),
        (camt(PAID, kind="052"), "a camt.052 without"),
        (camt(balances(20, 10) + PAID, kind="054"), "a camt.054"),
        (camt(balances(20, 10) + PAID, balances(8, 8)), "one closes with 10, and the next opens with 8"),
        (camt(numbered(1) + PAID, numbered(3)), "their numbers are 1 and 3"),
        (camt(days(1, 2) + PAID, days(4, 5)), "nothing covers 2026-03-03 00:00"),
        (camt(entry("10", more=code("ICDT", "ESCT"))), "does not say which"),
    ],
    ids=range(10),
)
def test_a_sign_of_missing_entries_is_a_flaw(content, flaw):
    (said,) = read(content).flaws
    assert flaw in said


@pytest.mark.parametrize(
    "content",
    [
        camt(balances(20, 10) + counted(2) + PAID + entry("3", payment("B"), status="PDNG")),
        camt(page(1, "false") + counted(2) + PAID, page(2, "true") + entry("3", payment("B"))),
        camt(days(1, 2) + numbered(7) + PAID, days(5, 6) + numbered(8)),
    ],
    ids=range(3),
)
def test_a_whole_file_has_no_flaw(content):
    assert read(content).flaws == []


def test_the_period_is_that_of_all_its_statements():
    statement = read(camt(days(16, 31), days(1, 15) + PAID))
    period = tuple(map(datetime.fromisoformat, ("2026-03-01T00:00+01:00", "2026-04-01T00:00+01:00")))
    assert (statement.period, statement.flaws) == (period, [])


def test_columns_have_fixed_names_and_a_csvs_names_fall_back():
    more = "<RltdPties><Cdtr><Pty><Nm>A &amp; B</Nm></Pty></Cdtr></RltdPties><RmtInf><Ustrd>x</Ustrd><Ustrd>y</Ustrd>"
    content = camt(entry("1", payment("A", refs="<InstrId>I</InstrId>", more=more + "</RmtInf>")))
    (row,) = read(content, key="instruction_id", date="ValDt", compare={"to": "Creditor", "for": "remittance"}).rows
    assert (row.key, row.booked, row.texts) == ("I", date(2026, 3, 4), ("A & B", "x y"))
    assert read(content, key="Kundenreferenz").read_as["key"] == "end_to_end_id"
    assert "no column 'Betrag'; there are amount, currency" in refusal(content, compare={"amount": "Betrag"})
    assert columns_of(content.encode(), "a", StatementOptions()) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE[:-40], "the file was cut"),
        (WHOLE.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'), "DOCTYPE"),
        (WHOLE.replace(">A<", ">&b;<"), "not well formed"),
        (WHOLE.replace('"1.0"', '"1.0" encoding="none"'), "encoding"),
        (WHOLE.replace("10.00", "10,00"), "'10,00' where a number belongs"),
        (WHOLE.replace("BOOK", "HELD?X"), "--status-means"),
        (camt(PAID, PAID).replace("S2", "S1"), "statement 'S1' twice"),
        (camt(), "no statement in it"),
        ("<Document><CstmrCdtTrfInitn/></Document>", "no camt.052"),
        ("<a>" * 1000, "nested too deeply"),
    ],
    ids=range(10),
)
def test_a_refusal_names_its_cause(content, message):
    assert message in refusal(content)
