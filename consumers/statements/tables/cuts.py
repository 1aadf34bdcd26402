"""Signs that a file stops in the middle of its last cell."""

import re
from collections.abc import Sequence

from consumers.statements.findings import Findings, quoted
from consumers.statements.tables.body import Body
from consumers.statements.tables.header import Columns
from consumers.statements.tables.numbers import written

_ENDING = re.compile(r"([.,][0-9]*)?[^0-9]*$")


def drop_cut_row(body: Body, columns: Columns, findings: Findings) -> None:
    """Many whole files lack a last line break, so the cell must also be unlike those above it."""
    if not body.unended or len(body.lines) < 2:
        return
    *others, last = body.column(body.last)
    identifies = body.last in (columns.roles.get("key"), columns.roles.get("reference"))
    filled = list(filter(None, others))
    if last and filled and not identifies and all(map(written, filled[-50:])):
        cut = _is_cut_number(last, filled)
    else:
        cut = _is_cut_text(last, others, identifies)
    if cut:
        place = findings.place(body.lines[-1].number)
        findings.flaw("cut", f"{place} ends in {quoted(last)} with no line break, as if the file had been cut there")
        if body.last in body.used:
            body.lines.pop()


def _is_cut_number(last: str, others: Sequence[str]) -> bool:
    """It lacks decimals or a currency that all the others have."""
    usual = min(map(_ending, others))
    return usual >= len(".00") and _ending(last) < usual


def _ending(number: str) -> int:
    found = _ENDING.search(number[-20:].rstrip("-)"))
    return len(found[0]) if found else 0


def _is_cut_text(last: str, others: Sequence[str], identifies: bool) -> bool:
    lengths = set(map(len, others))
    begins_another = any(other.startswith(last) for other in others)
    if len(last) < min(lengths):
        return begins_another or (len(lengths) == 1 and len(set(others)) >= 5)
    return identifies and bool(last) and begins_another and len(last) < min(map(len, others[-5:]))
