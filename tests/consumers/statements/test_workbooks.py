import io
import zipfile
from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.consumers.statements.files import read, refusal, workbook

TABLE = [["Key", "Amount"], ["A", 1]]


def zipped(**members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in members.items():
            with archive.open(name, "w") as member:
                member.writelines(chunks)
    return saved.getvalue()


def test_cells_keep_their_types_and_rows_their_numbers():
    rows = [[None, 123, datetime.fromisoformat("2026-03-05T10:00"), -1.234], [None, "007", date(2026, 3, 6), 0.1 + 0.2]]
    sheet = [[], [None, "March"], [], [None, "Key", "Date", "Amount"], *rows]
    statement = read(workbook(Notes=[["Nothing"]], Empty=[], March=sheet), decimal=",")
    assert [(row.number, row.key, row.booked, row.amount) for row in statement.rows] == [
        (5, "123", date(2026, 3, 5), Decimal("1.234")),
        (6, "007", date(2026, 3, 6), Decimal("0.3")),
    ]
    assert (statement.flaws, statement.read_as["sheet"]) == ([], "March")


@pytest.mark.parametrize("key", [123456789012345678, date(2026, 3, 1)])
def test_a_key_that_the_sheet_has_changed_is_a_flaw(key):
    statement = read(workbook(March=[*TABLE, [key, 2]]))
    assert statement.rows[1].key is None and "row 3: a spreadsheet has turned the key" in statement.flaws[0]


def test_of_several_sheets_that_fit_one_must_be_named():
    data = workbook(March=TABLE, April=[*TABLE, ["B", 2]])
    assert "'March', 'April' all have these columns; name one with --sheet" in refusal(data)
    assert len(read(data, sheet="april").rows) == 2
    assert "there are 'March', 'April'" in refusal(data, sheet="May")


def test_an_open_document_sheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(each)}</table:table-row>" for each in ("Key", "A"))
    content = f'<office:document-content><table:table table:name="S">{rows}</table:table></office:document-content>'
    members = {
        "mimetype": [b"application/vnd.oasis.opendocument.spreadsheet"],
        "META-INF/manifest.xml": [b"<manifest:manifest/>"],
        "content.xml": [content.encode()],
    }
    assert [row.key for row in read(zipped(**members)).rows] == ["A"]


def test_a_cell_far_away_is_refused():
    assert "far away" in refusal(workbook(March={"A1": "Key", "A2": "A", "XFD1048576": "x"}))


def test_what_is_no_whole_workbook_is_refused():
    assert "damaged" in refusal(workbook(March=TABLE)[:-100])
    assert "damaged" in refusal(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + b"\xff" * 600)
    assert "ZIP archive" in refusal(zipped(march=[b"Key\nA\n"]))
    assert "unpack to at most" in refusal(zipped(**{"xl/workbook.xml": [bytes(2**20)] * 401}))


WEEK = [["Date", "Key", "Reference", "Amount"], [date(2026, 3, 2), "A", "T1", -1.5]]


@pytest.mark.parametrize(
    ("other", "options"),
    [
        (WEEK, {"sheet": "One"}),
        ([["Week 2"], ["Amount", "KEY"], [2, "B"]], {"sheet": "One"}),
        ([["Key", "Amount"], ["B", 2]], {"reference": "Reference"}),
        ([["Date", "ID", "Reference", "Amount"], WEEK[1]], {}),
        ([[date(2026, 3, 9), "B", "T2", -2]], {}),
    ],
    ids=["the same", "in another order", "a column less", "a column renamed", "no header"],
)
def test_like_rows_on_another_sheet_are_a_flaw(other, options):
    statement = read(workbook(One=WEEK, Two=other), **options)
    (said,) = statement.flaws
    assert len(statement.rows) == 1 and "only the sheet 'One' is read, and there are like rows in 'Two'" in said


def test_a_sheet_with_no_like_rows_is_no_flaw():
    data = workbook(One=WEEK, Two=WEEK[:1], Sums=[["Currency", "Amount"], ["EUR", -1.5]])
    assert read(data, sheet="One").flaws == []
