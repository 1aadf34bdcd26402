"""The form's fields. Each is named as the option of `rledger reconcile` that it stands for."""

import re
from functools import cache
from typing import Literal, NamedTuple
from zoneinfo import available_timezones


class Field(NamedTuple):
    label: str
    kind: Literal["column", "usual column", "choice", "zone", "text", "lines", "day", "tick", "pairs"]
    hint: str = ""
    choices: dict[str, str] | None = None
    """The words for each value. The empty value means that the option is not given."""


def _usual(label: str) -> Field:
    return Field(label, "usual column", choices={"": "Find it by its name", "none": "There is none"})


def _choice(label: str, choices: dict[str, str], hint: str = "", unset: str = "Work it out") -> Field:
    return Field(label, "choice", hint, {"": unset} | choices)


COLUMNS = {
    "key": Field(
        "Our key",
        "column",
        "The ID that we sent with each payment, often called the end-to-end ID. Without it, nothing is ruled out.",
        {"": "Not chosen"},
    ),
    "reference": Field("Their reference", "column", "The destination's own ID for the payment.", {"": "Not chosen"}),
    "compare": Field("Fields to compare", "pairs", "A payment whose row differs from our record goes to a person."),
}
PERIOD = {
    "first": Field("First day", "day"),
    "last": Field("Last day", "day", "This day is included."),
    "zone": Field(
        "Time zone",
        "zone",
        "The one in which the destination counts its days. Without it, the first half day does not count as covered.",
    ),
    "complete": Field(
        "Complete",
        "tick",
        "I vouch that this file has every payment of the period, from every account that the destination pays from. "
        "A payment in doubt that is not in it may then be sent again.",
    ),
}
MEANING = {
    "direction": _choice(
        "Which way our payments go",
        {"debit": "Money out", "credit": "Money in", "both": "Both ways"},
        "A row that goes the other way is a return.",
        unset="Not stated",
    ),
    "minor_units": _choice(
        "Amounts in cents",
        {"payload": "Only in our records", "statement": "Only in the file", "neither": "Both count alike"},
    ),
    "unexplained": _choice(
        "Rows that we cannot explain",
        {"open": "Open a case for each", "list": "Only list them"},
        unset="Open cases, unless they are most rows",
    ),
    "trust_file": Field(
        "Trust this file", "tick", "I have checked it. Go on although most rows differ, or many payments are missing."
    ),
}
WRITING = {
    "decimal": _choice("Decimal mark", {".": "Point, as in 12.50", ",": "Comma, as in 12,50"}),
    "date_order": _choice("Order of dates", {"dmy": "Day first", "mdy": "Month first"}),
    "sheet": Field("Sheet", "text", "Its name in the workbook."),
    "encoding": Field("Encoding", "text", "Such as utf-8 or cp1252."),
    "separator": Field("Separator", "text", "The character between cells, or the word tab."),
    "status_means": Field(
        "What statuses mean",
        "lines",
        "One on each line, such as sent=pending. A word can mean booked, pending, failed or reversed.",
    ),
}
USUAL_COLUMNS = {
    "amount": _usual("Amount column"),
    "debit": _usual("Debit column"),
    "credit": _usual("Credit column"),
    "currency": _usual("Currency column"),
    "date": _usual("Date column"),
    "status": _usual("Status column"),
    "balance": _usual("Balance column"),
}
FIELDS = COLUMNS | PERIOD | MEANING | WRITING | USUAL_COLUMNS

_OPTION = re.compile(r"(give )?(?<![^\s(])--([a-z]+(?:-[a-z]+)*)")
_ZONE = re.compile(r"UTC|(Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/.+")


class Phrase(NamedTuple):
    text: str
    field: str | None = None
    """The field that the text names, for a link."""


def in_form_words(message: str) -> list[Phrase]:
    """Rewords a message that was written for the command line.

    "give --date-order dmy or mdy" becomes "set Order of dates to “Day first” or “Month first”".
    """
    phrases, done = [], 0
    for found in _OPTION.finditer(message):
        name = found[2].replace("-", "_")
        if found.start() < done or name not in FIELDS:
            continue
        field = FIELDS[name]
        values, end = _values(message, found.end(), found[2], field)
        verb = ("tick " if field.kind == "tick" else "set " if values else "give ") if found[1] else ""
        phrases += [Phrase(message[done : found.start()] + verb), Phrase(field.label, name)]
        if values:
            phrases.append(Phrase(f"{' to' if verb else ''} {' or '.join(values)}"))
        done = end
    return [*phrases, Phrase(message[done:])]


def fields_named(message: str) -> list[str]:
    return [phrase.field for phrase in in_form_words(message) if phrase.field]


def _values(message: str, start: int, option: str, field: Field) -> tuple[list[str], int]:
    """The words for the option's values that follow it, and where they end."""
    choices = {value: words for value, words in (field.choices or {}).items() if value}
    value = re.compile(rf"(?:,? or(?: --{option})?)? ({'|'.join(map(re.escape, choices))})(?!\w)")
    values = []
    while choices and (found := value.match(message, start)):
        values.append(f"“{choices[found[1]]}”")
        start = found.end()
    return values, start


@cache
def zones() -> dict[str, str]:
    names = sorted(filter(_ZONE.fullmatch, available_timezones()))
    return {"": "I do not know"} | {name: name.replace("_", " ") for name in names}
