"""Delimited text: bytes into lines, and lines into cells."""

import codecs
import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import partial

from consumers.statements.findings import Findings, quoted
from consumers.statements.limits import SPLIT_IT
from consumers.statements.tables.records import MAX_LINES, Grid, Record
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import StatementError

SEPARATORS = (",", ";", "\t", "|")
MAX_RECORD_CHARACTERS = 100_000
MAX_QUOTE_FAULTS = 200

_NAMED = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.I)
_SAMPLE = 2**16


def text_grids(data: bytes, options: StatementOptions, findings: Findings) -> list[Grid]:
    """One for each separator that the file may have. The header tells which is right."""
    encoding = _encoding(data, options.encoding, findings)
    first = next(_lines(data, encoding), "")
    if options.separator is not None:
        separators = [_NAMED.get(options.separator.lower(), options.separator)]
    else:
        separators = [said[1]] if (said := _SEP_LINE.fullmatch(first)) else list(SEPARATORS)
    if len(separators[0]) != 1 or separators[0] in '"\r\n\0':
        raise StatementError(f"{quoted(separators[0])} is no separator: give --separator one character, or `tab`")
    return [Grid(each, partial(_records, data, encoding, each)) for each in separators]


def _encoding(data: bytes, stated: str | None, findings: Findings) -> str:
    if marked := next((name for mark, name in _MARKS.items() if data.startswith(mark)), None):
        return marked
    if stated is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), stated)
        except (LookupError, ValueError):
            raise StatementError(f"--encoding {quoted(stated)} is not known; try utf-8, utf-16 or cp1252") from None
        return stated
    foreign = _first_not_utf8(data)
    if foreign is None and b"\0" not in data[:200]:
        return "utf-8"
    start = max(0, (foreign or 0) - 1024) // 4 * 4
    findings.read_as["encoding"] = guess = _guess(data[start : start + _SAMPLE])
    if not guess.startswith("utf"):
        advice = f"give --encoding {guess} if that is right, or else the file's own, such as cp1250 or cp850"
        findings.encoding_doubt = f"the encoding {guess} is a guess; {advice}"
    return guess


def _first_not_utf8(data: bytes) -> int | None:
    """A file that is cut in the middle of a character is still UTF-8."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, len(data), _SAMPLE):
        try:
            decoder.decode(data[start : start + _SAMPLE])
        except UnicodeDecodeError as error:
            return start + error.start
    return None


def _guess(sample: bytes) -> str:
    """A few accents fit many code pages. Then the Western one is taken, which most banks mean."""
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, preemptive_behaviour=False)
    best = matches.best()
    if b"\0" in sample:
        if best is None or not best.encoding.startswith(("utf_16", "utf_32")):
            raise StatementError("it is not text, a workbook or camt XML; if it is text, name its --encoding")
        return best.encoding.replace("_", "-")
    if best is None or not re.search(rb"[\x80-\xff]{4}", sample):
        return "cp1252"
    return "cp1252" if any("cp1252" in each.could_be_from_charset for each in matches) else best.encoding


def _lines(data: bytes, encoding: str) -> Iterator[str]:
    """Bytes that are no character become U+FFFD, which is a flaw in a key, a reference or a compared cell."""
    text = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")
    try:
        for number, line in enumerate(iter(partial(text.readline, MAX_RECORD_CHARACTERS), ""), 1):
            if len(line) == MAX_RECORD_CHARACTERS:
                raise StatementError(f"line {number} has {MAX_RECORD_CHARACTERS:,} characters or more, so is no row")
            if number > MAX_LINES:
                raise StatementError(f"a statement may have at most {MAX_LINES:,} lines; {SPLIT_IT}")
            yield line.lstrip("\ufeff").rstrip("\x1a")
    except UnicodeError:
        raise StatementError(f"it is not in {encoding}; name its --encoding") from None


class _Feed:
    """Gives lines to the CSV reader, and can take back those that an unclosed quote has swallowed."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._again: deque[str] = deque()
        self._size = 0
        self.taken: list[str] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        if self._size > MAX_RECORD_CHARACTERS:
            raise csv.Error
        line = self._again.popleft() if self._again else next(self._lines)
        self.taken.append(line)
        self._size += len(line)
        return line

    def begin_record(self) -> None:
        self.taken, self._size = [], 0

    def keep_only_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]


def _records(data: bytes, encoding: str, separator: str) -> Iterator[Record]:
    feed = _Feed(_lines(data, encoding))
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    number, faults = 1, 0
    while faults <= MAX_QUOTE_FAULTS:
        feed.begin_record()
        try:
            cells = next(reader, None)
            if cells is None:
                return
            fault = _swallowed_rows(cells, separator) if len(feed.taken) > 1 else ""
        except csv.Error:
            faults += len(feed.taken) > 1
            feed.keep_only_first()
            cells, fault = _leniently(feed.taken[0], separator)
        cells = list(map(str.strip, cells))
        if fault or any(cells):
            yield Record(number, cells, fault, not feed.taken[-1].endswith(("\n", "\r")))
        number += len(feed.taken)
    yield Record(number, [], "the quotes are out of order, so this and all that follows is unread")


def _leniently(line: str, separator: str) -> tuple[list[str], str]:
    """Some banks do not double a quote within a cell. That does no harm if the quotes come in pairs."""
    if line.count('"') % 2:
        return [], "a quote is not closed"
    return next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " ")), ""


def _swallowed_rows(cells: list[str], separator: str) -> str:
    """Two stray quotes make one cell of all that lies between them."""
    enough = max(1, len(cells) - 1)
    if any(cell.count(separator) >= enough and ("\n" in cell or "\r" in cell) for cell in cells):
        return "a quoted cell runs on into what looks like other rows"
    return ""
