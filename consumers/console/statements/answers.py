"""Fills the form from the contract, and reads what a person answered."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import count, takewhile
from typing import Any, get_args
from zoneinfo import ZoneInfo

from msgspec.structs import asdict

from consumers.console.statements.fields import FIELDS, zones
from ledger.rules.contract.statement import RowStatus, StatementOptions
from ledger.rules.statements.tally import Claim

Answers = dict[str, str]
"""By field. The pairs to compare are `field0` and `column0`, `field1` and `column1`, and so on."""

_MOST_PAIRS, _LONGEST = 50, 2_000


class BadAnswersError(Exception):
    def __init__(self, errors: dict[str, str]) -> None:
        self.errors = errors


def answers_of(options: StatementOptions) -> Answers:
    answers = {name: value for name, value in asdict(options).items() if isinstance(value, str)}
    answers["status_means"] = "\n".join(f"{word}={status}" for word, status in options.status_means.items())
    for place, (field, column) in enumerate(options.compare.items()):
        answers |= {f"field{place}": field, f"column{place}": column}
    return answers


def answers_in(form: dict[str, str]) -> Answers:
    names = [*FIELDS, *(f"{side}{place}" for place in range(_MOST_PAIRS) for side in ("field", "column"))]
    return {name: form[name][:_LONGEST] for name in names if name in form}


def pairs_of(answers: Answers) -> list[tuple[str, str]]:
    places = takewhile(lambda place: f"field{place}" in answers, count())
    pairs = [(answers[f"field{place}"].strip(), answers.get(f"column{place}", "")) for place in places]
    return [(field, column) for field, column in pairs if field or column]


def read(answers: Answers) -> tuple[StatementOptions, Claim]:
    """Raises `BadAnswersError`, with what to do about each field that is wrong."""
    errors: dict[str, str] = {}
    stated: dict[str, Any] = {name: answers.get(name) or None for name in StatementOptions.__struct_fields__}
    for name, field in FIELDS.items():
        if field.kind == "choice" and answers.get(name, "") not in (field.choices or ()):
            errors[name] = "Choose one of the answers."
    stated |= {"compare": _compared(answers, errors), "status_means": _statuses(answers, errors)}
    claim = _claim(answers, errors)
    if errors:
        raise BadAnswersError(errors)
    return StatementOptions(**stated), claim


def _compared(answers: Answers, errors: dict[str, str]) -> dict[str, str]:
    pairs = pairs_of(answers)
    if not all(field and column for field, column in pairs):
        errors["compare"] = "Give both our field and the file's column, or leave both blank."
    elif len(dict(pairs)) < len(set(pairs)):
        errors["compare"] = "Compare each of our fields with only one column."
    return dict(pairs)


def _statuses(answers: Answers, errors: dict[str, str]) -> dict[str, str]:
    means: dict[str, str] = {}
    for line in filter(str.strip, answers.get("status_means", "").splitlines()):
        word, _, status = (part.strip() for part in line.strip("'\" ").rpartition("="))
        if not word or means.setdefault(word, status.lower()) != status.lower():
            errors["status_means"] = "Give each word once, with = and its meaning, such as sent=pending."
        elif status.lower() not in get_args(RowStatus):
            errors["status_means"] = f"“{word}” must mean booked, pending, failed or reversed."
    return means


def _claim(answers: Answers, errors: dict[str, str]) -> Claim:
    complete, trusted, zone = bool(answers.get("complete")), bool(answers.get("trust_file")), answers.get("zone", "")
    if not (complete or answers.get("first") or answers.get("last")):
        return Claim(trusted=trusted)
    first, last = _day(answers, "first", errors), _day(answers, "last", errors)
    if zone not in zones():
        errors["zone"] = "Choose one of the time zones."
    if first and last and last < first:
        errors["last"] = "The last day cannot be before the first."
    if errors or not (first and last):
        return Claim()
    start, end = _midnight(first, zone), _midnight(last + timedelta(days=1), zone)
    return Claim(start=start, end=end, start_has_zone=bool(zone), complete=complete, trusted=trusted)


def _day(answers: Answers, name: str, errors: dict[str, str]) -> date | None:
    try:
        if 1970 < (day := date.fromisoformat(answers.get(name, "").strip())).year < 9000:
            return day
    except ValueError:
        pass
    errors[name] = f"Enter the {name} day that the statement covers."
    return None


def _midnight(day: date, zone: str) -> datetime:
    """With a fixed offset, as the command has it."""
    offset = datetime.combine(day, time(), ZoneInfo(zone) if zone else UTC).utcoffset()
    return datetime.combine(day, time(), timezone(offset or timedelta(0)))
