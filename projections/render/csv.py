"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from ledger.rules.events.times import stamp
from ledger.rules.events.values import to_json

# Finds where a formula could start. That includes after a semicolon, which some spreadsheets take as the separator.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[-=+@\uff0b\uff0d\uff1d\uff20])")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def to_csv(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Numbers stay numbers. Text that would run as a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, headings))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return stamp(value)
    if isinstance(value, str | list | tuple | dict):
        text = value if isinstance(value, str) else to_json(value).decode()
        return _FORMULA.sub(r"\1'", _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text))
    return to_json(value).decode()
