"""A cell's text: as a name, and as a key or a reference."""

import re
import unicodedata

from consumers.statements.findings import Findings, quoted

MAX_IDENTIFIER = 255

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))
_JOINERS = "\u200c\u200d"
_DUTCH_ARTICLE = re.compile(r"'[st][ -]")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd]")
_LOST = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+|#{3,}|#(?:N/A|NV|[A-Z/0]+[!?])|.*(?:…|\.\.\.)")
_WITH_DECIMALS = re.compile(r"(\d+)[.,]00?")
_GROUPED = re.compile(r"\d{1,3}(?:[,.'\u2019]\d{3})+(?:[.,]00)?")
_NONE = {"", "-", "notprovided", "not provided", "nonref", "n/a", "null", "none", "nan"}
_AS_TEXT = "export the file again, and keep that column as text"


class Number(str):
    """A cell that a workbook holds as a number. Its decimal mark is a point, whatever the sheet shows."""

    __slots__ = ()


class Day(str):
    """A cell that a workbook holds as a date, in ISO 8601."""

    __slots__ = ()


def folded(name: str) -> str:
    """Without case, accents, space and punctuation, so that `End-to-end ID` is `end_to_end_id`."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", name).casefold()) or name.strip()


def unwrapped(cell: str) -> str:
    """Without invisible characters, and without `="007"` or `'007`, which make a spreadsheet keep a cell as text."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE)).strip(_JOINERS).strip()
    if cell[:1] not in "='":
        return cell
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    if cell.startswith("'") and not _DUTCH_ARTICLE.match(cell):
        return cell[1:].removesuffix("'").strip()
    return cell


def identifier(text: str, what: str, number: int, findings: Findings) -> str | None:
    if text.lower() in _NONE:
        return None
    if len(text) > MAX_IDENTIFIER:
        fault = f"is longer than {MAX_IDENTIFIER} characters"
    elif _UNPRINTABLE.search(text):
        fault = "has a control character or a damaged one"
    else:
        return str(text)
    findings.flaw(f"bad {what}", f"{findings.place(number)}: the {what} {quoted(text)} {fault}")
    return None


def identifier_in_table(cell: str, what: str, number: int, findings: Findings) -> str | None:
    """A table may have been through a spreadsheet, which keeps 15 digits of what it takes for a number."""
    if cell[0].isalpha() and cell[-1].isalnum():
        return identifier(cell, what, number, findings)
    too_long = isinstance(cell, Number) and len(cell) > 15
    if too_long or isinstance(cell, Day) or _LOST.fullmatch(cell):
        said = f"a spreadsheet has turned the {what} into {quoted(cell)}"
        findings.flaw(f"lost {what}", f"{findings.place(number)}: {said}; {_AS_TEXT}")
        return None
    whole = _WITH_DECIMALS.fullmatch(cell)
    if whole or _GROUPED.fullmatch(cell) or (isinstance(cell, Number) and "." in cell):
        said = f"the {what} {quoted(cell)} looks as if it had been formatted as a number"
        findings.flaw(f"formatted {what}", f"{findings.place(number)}: {said}; {_AS_TEXT}")
    return identifier(whole[1] if whole else cell, what, number, findings)
