"""Sorts a table's lines into payments, totals, notes and broken rows."""

import re
from collections import Counter
from sys import intern

from msgspec import Struct

from consumers.statements.cells import folded, unwrapped
from consumers.statements.findings import Findings, quoted
from consumers.statements.limits import require_rows
from consumers.statements.statuses import TELLING
from consumers.statements.tables.dates import is_date
from consumers.statements.tables.header import Columns, Header
from consumers.statements.tables.numbers import written
from consumers.statements.tables.periods import MAX_REMARKS, Remark, is_only_period, may_tell_period, text_of
from consumers.statements.tables.records import Record
from consumers.statements.tables.totals import Summary, label_of, summary_of, unlabelled_total
from ledger.rules.statements.rows import StatementError

_BEGINS_NUMBER = "0123456789-+("
_PROSE = re.compile(r"[^\W\d]{2}[:,.]?\s+\(?[^\W\d]{2}|^#|^[-=*_ ]+$")
_NOTE = re.compile(r"\W*(end of|ende de|generated|exported|created|printed|erstellt|page \d|seite \d)", re.I)
_PAGE = re.compile(r"\b(?:page|seite|p[aá]gina) (\d{1,6}) ?(?:of|von|sur|de|van|/) ?(\d{1,6})\b", re.I)
_MORE = re.compile(r"truncated|more (rows|results|transactions)|(first|limited to) \d|gekürzt|weitere umsätze", re.I)


class Line(Struct, frozen=True, gc=False):
    number: int
    cells: tuple[str, ...]
    """Only those of the columns that are used, so that a wide file takes no more memory."""
    width: int
    told: str
    """A word such as `Pending` that stands in some other column than the status."""


class Body:
    def __init__(self, header: Header, columns: Columns, findings: Findings) -> None:
        self.lines: list[Line] = []
        self.summaries: list[Summary] = []
        self.remarks: list[Remark] = []
        self.unended = False
        self.told_in: str | None = None
        self._header, self._columns, self._findings = header, columns, findings
        self._width = max(index for index, name in enumerate(header.names) if name) + 1
        self.used = {*columns.roles.values(), *columns.compared.values()}
        self.last = self._width - 1
        self._kept = sorted({*self.used, self.last})
        self._identifying = [columns.roles[role] for role in ("key", "reference") if role in columns.roles]
        self._names = {name.lower() for name in header.names if name}
        self._pages: dict[int, int] = {}

    def read(self) -> None:
        for count, record in enumerate(self._header.grid.records()):
            require_rows(max(len(self.lines), count - 10_000))
            if record.number < self._header.number:
                self._title(record)
            elif record.number > self._header.number:
                self._sort(record)
        require_rows(len(self.lines))
        self._drop_odd_widths()
        if self._pages and len(self._pages) < (pages := max(self._pages.values())):
            self._findings.flaw("pages", f"it speaks of {pages} pages, and shows {len(self._pages)}")

    def column(self, index: int) -> list[str]:
        place = self._kept.index(index)
        return [line.cells[place] for line in self.lines]

    def _title(self, record: Record) -> None:
        if summary := self._summary(record):
            self._add_summary(record, summary)
        elif len(record.cells) >= self._width and self._looks_like_payment(record.cells):
            self._broken(record.number, "it looks like a payment, but stands above the header")
        else:
            self._note(record)

    def _looks_like_payment(self, cells: list[str]) -> bool:
        roles = self._columns.roles
        amounts = [cells[roles[role]] for role in ("amount", "debit", "credit") if role in roles]
        dated = "date" not in roles or is_date(cells[roles["date"]])
        full = sum(map(bool, cells)) > max(2, self._width // 2)
        return full and dated and any(map(written, amounts)) and any(cells[each] for each in self._identifying)

    def _sort(self, record: Record) -> None:
        cells = record.cells
        lower = set(map(str.lower, cells))
        if record.fault:
            self._broken(record.number, record.fault)
        elif 2 * len(lower & self._names) > len(self._names):
            self._require_same_header(record)
        elif summary := self._summary(record):
            self._add_summary(record, summary)
        elif (len(lower) <= 2 and self._is_note(record)) or (len(lower) <= 5 and is_only_period(cells)):
            self._note(record)
        elif len(cells) < self._width or any(cells[len(self._header.names) :]):
            self._wrong_width(record.number, len(cells), len(self._header.names))
        else:
            told = "" if lower.isdisjoint(TELLING) else self._telling_word(cells)
            kept = tuple([_compact(cells[index]) for index in self._kept])
            self.lines.append(Line(record.number, kept, len(cells), told))
            self.unended = record.unended

    def _require_same_header(self, record: Record) -> None:
        if list(map(folded, record.cells[: self._width])) != list(map(folded, self._header.names[: self._width])):
            place = self._findings.place(record.number)
            raise StatementError(f"{place} begins another table, with other columns; save each as a file of its own")

    def _summary(self, record: Record) -> Summary | None:
        """A payment to a firm called Total is none: it has a key or a date."""
        cells, roles = record.cells, self._columns.roles
        aligned = len(cells) >= self._width
        identifiers = [cells[index] for index in self._identifying if cells[index]] if aligned else []
        if any(not label_of(each) and not (each[0] in _BEGINS_NUMBER and written(each)) for each in identifiers):
            return None
        if (summary := summary_of(record, roles if aligned else {})) is None:
            return unlabelled_total(record, roles) if aligned else None
        if not aligned:
            return summary if label_of(next(filter(None, cells))) else None
        dated = "date" in roles and is_date(cells[roles["date"]])
        numbered = any(not label_of(each) for each in identifiers) and sum(map(bool, cells)) > 2
        return None if numbered or (dated and summary.kind in ("total", "count")) else summary

    def _is_note(self, record: Record) -> bool:
        """A sentence on a line of its own. In the last line it could be the start of a row that was cut."""
        filled = [cell for cell in record.cells if cell]
        if len(filled) != 1 or self._width == 1 or sum(map(filled[0].count, ";|\t")) > 1:
            return False
        if len(record.cells) >= self._width and any(record.cells[index] for index in self._identifying):
            return bool(_NOTE.match(filled[0])) or (len(self.used) > 1 and len(filled[0].split()) > 3)
        set_apart = not self.lines or self.lines[-1].number + 1 < record.number
        if _NOTE.match(filled[0]):
            return True
        return bool(_PROSE.search(filled[0])) and (set_apart or not record.unended or len(filled[0].split()) > 4)

    def _add_summary(self, record: Record, summary: Summary) -> None:
        self.summaries.append(summary)
        self._remark(record, summary.kind)

    def _remark(self, record: Record, summary: str = "") -> None:
        if not may_tell_period(text := text_of(record.cells)):
            return
        if len(self.remarks) < MAX_REMARKS:
            self.remarks.append(Remark(record.number, text, summary))
        else:
            self._findings.flaw("remarks", f"over {MAX_REMARKS:,} lines that are no payments may state its period")

    def _note(self, record: Record) -> None:
        self._remark(record)
        text = " ".join(filter(None, record.cells))
        if page := _PAGE.search(text):
            self._pages[int(page[1])] = int(page[2])
        if _MORE.search(text):
            self._findings.flaw("more", f"{self._findings.place(record.number)} says {quoted(text)}")

    def _telling_word(self, cells: list[str]) -> str:
        for index, cell in enumerate(cells):
            if cell.lower() in TELLING and index != self._columns.roles.get("status"):
                self.told_in = self.told_in or self._header.names[index]
                return cell
        return ""

    def _drop_odd_widths(self) -> None:
        """All rows may end in a spare separator. If only some do, a stray one may have shifted their cells."""
        widths = Counter(line.width for line in self.lines)
        if len(widths) > 1:
            usual = max(widths, key=lambda width: (widths[width], width == len(self._header.names)))
            for line in self.lines:
                if line.width != usual:
                    self._wrong_width(line.number, line.width, usual)
            self.unended &= self.lines[-1].width == usual
            self.lines = [line for line in self.lines if line.width == usual]

    def _wrong_width(self, number: int, width: int, usual: int) -> None:
        self._broken(number, f"it has {width} {'cell' if width == 1 else 'cells'} and not {usual}")

    def _broken(self, number: int, fault: str) -> None:
        self._findings.flaw("broken", f"{self._findings.place(number)} is left out: {fault}")


def _compact(cell: str) -> str:
    """Statuses, currencies and dates repeat, so one copy of each will do."""
    if not cell.isascii() or cell.startswith(("=", "'")):
        return unwrapped(cell)
    return intern(cell) if len(cell) <= 10 and type(cell) is str else cell
