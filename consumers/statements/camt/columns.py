"""The names by which options refer to a camt payment's elements."""

from consumers.statements.cells import folded
from consumers.statements.findings import Findings, quoted
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import StatementError

# Those without paths depend on the entry too.
COLUMNS: dict[str, tuple[str, ...]] = {
    "amount": (),
    "currency": (),
    "instructed_amount": ("AmtDtls/InstdAmt/Amt",),
    "instructed_currency": ("AmtDtls/InstdAmt/Amt@",),
    "booking_date": (),
    "value_date": (),
    "creditor": ("RltdPties/Cdtr/Nm", "RltdPties/Cdtr/Pty/Nm"),
    "creditor_iban": ("RltdPties/CdtrAcct/Id/IBAN", "RltdPties/CdtrAcct/Id/Othr/Id"),
    "debtor": ("RltdPties/Dbtr/Nm", "RltdPties/Dbtr/Pty/Nm"),
    "debtor_iban": ("RltdPties/DbtrAcct/Id/IBAN", "RltdPties/DbtrAcct/Id/Othr/Id"),
    "remittance": ("RmtInf/Ustrd", "RmtInf/Strd/CdtrRefInf/Ref"),
    "creditor_reference": ("RmtInf/Strd/CdtrRefInf/Ref",),
    "end_to_end_id": ("Refs/EndToEndId",),
    "instruction_id": ("Refs/InstrId",),
    "transaction_id": ("Refs/TxId",),
    "uetr": ("Refs/UETR",),
    "mandate_id": ("Refs/MndtId",),
    "payment_information_id": ("Refs/PmtInfId",),
    "bank_reference": ("Refs/AcctSvcrRef",),
    "own_reference": ("Refs/AcctSvcrRef", "Refs/TxId", "Refs/UETR", "Refs/ClrSysRef"),
}
_ELEMENTS = {
    "Amt": "amount",
    "Ccy": "currency",
    "InstdAmt": "instructed_amount",
    "BookgDt": "booking_date",
    "ValDt": "value_date",
    "Cdtr": "creditor",
    "Dbtr": "debtor",
    "Ustrd": "remittance",
    "InstrId": "instruction_id",
    "TxId": "transaction_id",
    "MndtId": "mandate_id",
    "PmtInfId": "payment_information_id",
    "AcctSvcrRef": "bank_reference",
}
_BY_NAME = {folded(name): name for name in COLUMNS} | {folded(tag): name for tag, name in _ELEMENTS.items()}
_IDENTIFYING = list(COLUMNS)[list(COLUMNS).index("remittance") :]


class Chosen:
    """A contract may name the columns of the same bank's CSV. Where camt has a default, that is used for them."""

    def __init__(self, options: StatementOptions, findings: Findings) -> None:
        self._options, self._findings = options, findings
        self.key = self._choose("key", "end_to_end_id", [each for each in _IDENTIFYING if each != "own_reference"])
        self.reference = self._choose("reference", "own_reference", _IDENTIFYING)
        self.date = self._choose("date", "booking_date", ["booking_date", "value_date"])
        self.compared = [_compared(name) for name in options.compare.values()]
        for option in ("amount", "currency"):
            if getattr(options, option):
                self._choose(option, option, [option])

    def _choose(self, option: str, default: str, possible: list[str]) -> str:
        column = _BY_NAME.get(folded(getattr(self._options, option) or ""))
        if column is not None and column in possible:
            return column
        self._findings.read_as[option] = default
        return default


def _compared(name: str) -> str:
    if (column := _BY_NAME.get(folded(name))) is None:
        raise StatementError(f"--compare: camt has no column {quoted(name)}; there are {', '.join(COLUMNS)}")
    return column
