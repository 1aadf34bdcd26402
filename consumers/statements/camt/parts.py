"""Streams a camt document as flat parts: each payment, entry, balance and statement, as it ends.

Versions differ little in the elements that are needed, so one list of paths serves all. Namespaces are ignored.
"""

from collections.abc import Callable
from typing import NoReturn
from xml.parsers import expat

from ledger.rules.statements.rows import StatementError

Part = dict[str, str]
"""Texts under their paths from the part's element. An amount's currency is under its path and `@`."""

MESSAGES = {"BkToCstmrAcctRpt": "camt.052", "BkToCstmrStmt": "camt.053", "BkToCstmrDbtCdtNtfctn": "camt.054"}
MAX_DEPTH = 100
MAX_TEXT = 10_000
MAX_NAMES = 10_000
MAX_TAG_BYTES = 2**20

_CODE = "BkTxCd/Domn/Fmly/Cd BkTxCd/Domn/Fmly/SubFmlyCd"
_CHARGES = "Chrgs/TtlChrgsAndTaxAmt Chrgs/Amt Chrgs/Rcrd/Amt"
_PATHS = {
    "header": "CreDtTm MsgPgntn/PgNb MsgPgntn/LastPgInd",
    "statement": """Id CreDtTm ElctrncSeqNb FrToDt/FrDtTm FrToDt/ToDtTm Acct/Id/IBAN Acct/Id/Othr/Id Acct/Ccy
        StmtPgntn/PgNb StmtPgntn/LastPgInd RptPgntn/PgNb RptPgntn/LastPgInd NtfctnPgntn/PgNb NtfctnPgntn/LastPgInd
        TxsSummry/TtlNtries/NbOfNtries TxsSummry/TtlCdtNtries/NbOfNtries TxsSummry/TtlDbtNtries/NbOfNtries
        TxsSummry/TtlCdtNtries/Sum TxsSummry/TtlDbtNtries/Sum""",
    "balance": "Tp/CdOrPrtry/Cd Tp/Cd Amt CdtDbtInd Dt/Dt Dt/DtTm",
    "entry": f"""Amt CdtDbtInd RvslInd Sts Sts/Cd Sts/Prtry BookgDt/Dt BookgDt/DtTm ValDt/Dt ValDt/DtTm AcctSvcrRef
        AddtlInfInd/MsgNmId AddtlNtryInf NtryDtls/Btch NtryDtls/Btch/NbOfTxs {_CODE} {_CHARGES}""",
    "payment": f"""Refs/EndToEndId Refs/InstrId Refs/TxId Refs/AcctSvcrRef Refs/UETR Refs/ClrSysRef Refs/MndtId
        Refs/PmtInfId Amt CdtDbtInd AmtDtls/TxAmt/Amt AmtDtls/InstdAmt/Amt AmtDtls/CntrValAmt/Amt RtrInf
        RltdPties/Cdtr/Nm RltdPties/Cdtr/Pty/Nm RltdPties/CdtrAcct/Id/IBAN RltdPties/CdtrAcct/Id/Othr/Id
        RltdPties/Dbtr/Nm RltdPties/Dbtr/Pty/Nm RltdPties/DbtrAcct/Id/IBAN RltdPties/DbtrAcct/Id/Othr/Id
        RmtInf/Ustrd RmtInf/Strd/CdtrRefInf/Ref {_CODE} {_CHARGES}""",
}
_INNER = {
    "message": {"GrpHdr": "header", "Stmt": "statement", "Rpt": "statement", "Ntfctn": "statement"},
    "statement": {"Bal": "balance", "Ntry": "entry"},
    "entry": {"NtryDtls/TxDtls": "payment"},
}
_CHUNK = 2**18


class _Node:
    """An element that is of interest, or leads to one."""

    __slots__ = ("children", "kind", "other", "path")

    def __init__(self, other: "_Node | None" = None) -> None:
        self.children: dict[str, _Node] = {}
        self.other = other or self
        self.kind = self.path = ""

    def reach(self, path: str) -> "_Node":
        node = self
        for name in path.split("/"):
            node = node.children.setdefault(name, _Node(self.other))
        return node


def _tree() -> _Node:
    """A message may stand in any envelope."""
    outside, ignored = _Node(), _Node()
    for name, kind in MESSAGES.items():
        outside.children[name] = message = _Node(ignored)
        _grow(message, "message")
        message.kind = kind
    return outside


def _grow(node: _Node, kind: str) -> None:
    node.kind = kind
    for path in _PATHS.get(kind, "").split():
        node.reach(path).path = path
    for path, inner in _INNER.get(kind, {}).items():
        _grow(node.reach(path), inner)


class _Parser:
    def __init__(self, take: Callable[[str, Part], None]) -> None:
        self._take = take
        self._nodes = [_tree()]
        self._parts: list[Part] = [{}]
        self._text: list[str] = []
        self._expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text.append
        parser.StartDoctypeDeclHandler = _refuse_doctype

    def parse(self, data: bytes) -> None:
        start = len(data[:4096]) - len(data[:4096].lstrip()) if data[1:2] != b"\0" else 0
        for offset in range(start, len(data), _CHUNK):
            self._feed(data[offset : offset + _CHUNK], final=False)
            waiting = offset - start - self._expat.CurrentByteIndex
            if waiting > MAX_TAG_BYTES or len(self._nodes) > MAX_DEPTH or len(self._expat.intern) > MAX_NAMES:
                raise StatementError("its XML is nested too deeply, or has tags that no statement has")
            self._text[:] = ["".join(self._text).lstrip()[:MAX_TEXT]]
        self._feed(b"", final=True)

    def _feed(self, chunk: bytes, *, final: bool) -> None:
        try:
            self._expat.Parse(chunk, final)
        except expat.ExpatError as error:
            fault = "stops before its end, so the file was cut" if final else f"is not well formed: {error}"
            raise StatementError(f"its XML {fault}; export it again") from None
        except (LookupError, ValueError) as error:
            if len(self._nodes) > 1 or isinstance(error, StatementError):
                raise
            raise StatementError("its XML names an encoding that cannot be read; save it as UTF-8") from None

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._nodes[-1]
        node = parent.children.get(name.rpartition(":")[2] if ":" in name else name, parent.other)
        self._nodes.append(node)
        if node.kind:
            self._parts.append({})
        elif node.path:
            self._text.clear()
            if attributes:
                self._parts[-1][f"{node.path}@"] = attributes.get("Ccy", "").strip()

    def _end(self, name: str) -> None:
        node = self._nodes.pop()
        if path := node.path:
            part, text = self._parts[-1], "".join(self._text).strip()
            # An element that is repeated, as a line of the remittance or a charge is, gives its texts in a row.
            part[path] = f"{part[path]} {text}"[:MAX_TEXT] if path in part else text
        elif node.kind:
            self._take(node.kind, self._parts.pop())


def _refuse_doctype(*_: object) -> NoReturn:
    """Entities can be declared nowhere else, so none is ever resolved."""
    raise StatementError("its XML has a DOCTYPE, which no camt statement has; export it again")


def read_parts(data: bytes, take: Callable[[str, Part], None]) -> None:
    _Parser(take).parse(data)
