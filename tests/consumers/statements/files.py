"""Statement files for tests, and a short way to read them."""

import io

import pytest

from consumers.statements.read import read_statement
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import StatementError

MARCH = """\
Date,Key,Reference,Payee,Amount,Currency,Status
2026-03-02,INV-1,TX1,Müller GmbH,-1234.56,EUR,booked
2026-03-13,INV-2,TX2,Total,-75.00,EUR,pending
2026-03-21,007,TX3,Café Noël,20.50,EUR,booked
"""


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return read_statement(data, "folder/march.dat", StatementOptions(**{"key": "Key"} | options))


def refusal(content, **options):
    with pytest.raises(StatementError) as raised:
        read(content, **options)
    return str(raised.value)


def workbook(**sheets):
    """Each sheet is a list of rows, or cells under their addresses."""
    import openpyxl

    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for each in content:
            sheet.__setitem__(each, content[each]) if isinstance(content, dict) else sheet.append(each)
    book.save(saved)
    return saved.getvalue()


def payment(key, amount=None, refs="", more=""):
    own = f'<Amt Ccy="EUR">{amount}</Amt>' if amount else ""
    return f"<TxDtls><Refs>{refs}<EndToEndId>{key}</EndToEndId></Refs>{own}{more}</TxDtls>"


def entry(amount, *details, side="DBIT", status="<Cd>BOOK</Cd>", more=""):
    return (
        f'<Ntry><Amt Ccy="EUR">{amount}</Amt><CdtDbtInd>{side}</CdtDbtInd><Sts>{status}</Sts>'
        f"<BookgDt><Dt>2026-03-02</Dt></BookgDt><ValDt><Dt>2026-03-04</Dt></ValDt><AcctSvcrRef>ENTRY</AcctSvcrRef>"
        f"{more}<NtryDtls>{''.join(details)}</NtryDtls></Ntry>"
    )


def balances(opening, closing):
    return "".join(
        f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{abs(amount)}</Amt>'
        f"<CdtDbtInd>{'DBIT' if amount < 0 else 'CRDT'}</CdtDbtInd></Bal>"
        for code, amount in (("OPBD", opening), ("CLBD", closing))
    )


def camt(*statements, kind="053"):
    message, tag = {
        "052": ("BkToCstmrAcctRpt", "Rpt"),
        "053": ("BkToCstmrStmt", "Stmt"),
        "054": ("BkToCstmrDbtCdtNtfctn", "Ntfctn"),
    }[kind]
    inner = "".join(f"<{tag}><Id>S{number}</Id>{each}</{tag}>" for number, each in enumerate(statements, 1))
    return (
        f'<?xml version="1.0"?>\n<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.{kind}.001.08">'
        f"<{message}><GrpHdr><MsgId>M</MsgId></GrpHdr>{inner}</{message}></Document>"
    )


def balance(code, amount, time):
    tag = "DtTm" if "T" in time else "Dt"
    return (
        f'<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{amount}</Amt>'
        f"<CdtDbtInd>CRDT</CdtDbtInd><Dt><{tag}>{time}</{tag}></Dt></Bal>"
    )


def created(time):
    return f"<CreDtTm>2026-{time}</CreDtTm>"
