"""Checks the rows against what the table says of them: totals, counts and balances."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from consumers.statements.cells import folded
from consumers.statements.findings import Findings
from consumers.statements.tables.numbers import Written, currency_codes, written
from consumers.statements.tables.records import Record
from ledger.rules.statements.rows import Row

_OF_WHAT = "(?:amounts?|debits?|credits?|payments|transactions|rows|records|entries|soll|haben|umsatze|buchungen|net)"
_LABELS = {
    "opening": "(?:opening|starting|beginning|previous)balance|balancebroughtforward|anfangssaldo|alter(?:konto)?"
    "(?:stand|saldo)|anfangsbestand|soldeinitial|anciensolde|saldoinicial|saldoanterior|beginsaldo",
    "closing": "(?:closing|ending|final|new)balance|balancecarriedforward|endsaldo|schlusssaldo|neuer(?:konto)?"
    "(?:stand|saldo)|endbestand|soldefinal|nouveausolde|saldofinal|eindsaldo",
    "balance": "(?:account|available|current)?balance|saldo|kontostand|solde",
    "count": f"(?:count|numberof|anzahl(?:der)?){_OF_WHAT}?|(?:row|record|transaction)count",
    "total": f"(?:grand|sub)?(?:totals?|sum|summe|gesamt(?:summe|betrag)?|zwischensumme|totaal|totaux|suma)"
    f"(?:of)?{_OF_WHAT}?",
}
_LABEL = re.compile(
    "(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items()) + r")(?:asof|on|at|am|vom|per|au)?"
)
_START = re.compile(r"\W*(op|st|be|pr|ba|a[nlcv]|s[oacu]|cl|e[ni]|fi|n[eou]|cu|ko|co|r[oe]|tr|g[re]|to|zw)", re.I)
_AFTER_LABEL = re.compile(r"(?::(?:\s.*)?|\s\(.*|\s+\d[\d./ -]*)$")
_ZERO = Decimal(0)


class Summary(NamedTuple):
    """A line that speaks of other rows."""

    kind: str
    number: int
    figures: list[Written]


class Movement(Struct, frozen=True, gc=False):
    row: Row
    changes: tuple[Decimal, ...]
    """What it may do to the balance: its amount, and that less fees."""
    balance: Decimal | None


def label_of(cell: str) -> str | None:
    if len(cell) > 80 or not _START.match(cell):
        return None
    words = _AFTER_LABEL.sub("", cell).split()
    if len(words) > 1 and words[-1] in currency_codes():
        words.pop()
    found = _LABEL.fullmatch(folded("".join(words)))
    return found.lastgroup if found else None


def summary_of(record: Record, roles: dict[str, int]) -> Summary | None:
    labels = [(kind, cell) for cell in record.cells if cell and (kind := label_of(cell))]
    if not labels:
        return None
    kind, label = labels[0]
    wanted = ("amount", "debit", "credit") if kind == "total" else ("balance",)
    in_place = [figure for role in wanted if role in roles and (figure := written(record.cells[roles[role]]))]
    anywhere = [figure for cell in (*record.cells, label.partition(":")[2].strip()) if (figure := written(cell))]
    return Summary(kind, record.number, in_place or anywhere[-1:])


def unlabelled_total(record: Record, roles: dict[str, int]) -> Summary | None:
    """A line with nothing but amounts, where a payment would have a date or a status too."""
    amounts = {roles[role] for role in ("amount", "debit", "credit") if role in roles}
    filled = {index for index, cell in enumerate(record.cells) if cell} - {roles.get("currency")}
    figures = [figure for index in filled & amounts if (figure := written(record.cells[index]))]
    if figures and len(figures) == len(filled) and ("date" in roles or "status" in roles):
        return Summary("total", record.number, figures)
    return None


def check_summaries(
    summaries: Sequence[Summary], movements: Sequence[Movement], mark: str | None, findings: Findings
) -> None:
    """A total may be of the whole table, of all above it, or of the rows since the last total."""
    if not summaries:
        return
    whole, above = _sums(movements), Counter[object]()
    section, done = above, 0
    for summary in (each for each in summaries if each.kind in ("total", "count")):
        start = done
        while done < len(movements) and movements[done].row.number < summary.number:
            done += 1
        if done > start:
            section = _sums(movements[start:done])
            above.update(section)
        possible = {0, *(abs(value) for sums in (whole, above, section) for value in sums.values())}
        for figure in summary.figures:
            if not any(size in possible for size in (figure.size(each) for each in mark or ".,")):
                said = f"gives a {summary.kind} of {figure.size(mark or '.')}, which the rows do not add up to"
                findings.flaw("total", f"{findings.place(summary.number)} {said}")
    _check_ends(summaries, movements, mark, findings)


def _sums(movements: Iterable[Movement]) -> Counter[object]:
    """Each way to add up the rows: all or the booked ones, by currency or not, and by side or not."""
    groups: dict[tuple[object, ...], list[Decimal]] = defaultdict(list)
    for each in movements:
        groups[each.row.status, each.row.currency, each.row.direction].append(
            each.changes[0] if each.changes else _ZERO
        )
    sums: dict[object, Decimal] = defaultdict(Decimal)
    for (status, currency, direction), changes_of_group in groups.items():
        total = sum(changes_of_group, _ZERO)
        for statuses in {"all", status}:
            for currencies in {"all", currency}:
                for sides in {"all", direction}:
                    sums[statuses, currencies, sides, "net"] += total
                    sums[statuses, currencies, sides, "gross"] += abs(total)
                    sums[statuses, currencies, sides, "count"] += len(changes_of_group)
    return Counter(sums)


def _check_ends(
    summaries: Sequence[Summary], movements: Sequence[Movement], mark: str | None, findings: Findings
) -> None:
    openings, closings = (
        [figure for each in summaries if each.kind == kind and each.figures and (figure := each.figures[0])]
        for kind in ("opening", "closing")
    )
    if openings and not closings and not any(each.kind == "balance" for each in summaries):
        findings.flaw("ends", "it has an opening balance and no closing one, as if it had been cut")
    if not openings or not closings or not all(each.changes for each in movements):
        return
    opening, closing = openings[0].signed(mark), closings[-1].signed(mark)
    if opening is None or closing is None:
        return
    moved = [
        sum((each.changes[way] for each in movements if each.row.status in statuses), _ZERO)
        for statuses in (("booked", "reversed"), ("booked",))
        for way in (0, -1)
    ]
    if abs(closing - opening) not in map(abs, moved):
        said = f"the opening balance of {opening} and the rows make {opening + moved[0]}"
        findings.flaw("ends", f"{said}, but the closing balance is {closing}")


def check_running_balance(movements: Sequence[Movement], findings: Findings) -> None:
    """The rows may be in either order, and a card's balance grows with its debits."""
    accounts: dict[str | None, list[Movement]] = defaultdict(list)
    for each in movements:
        accounts[each.row.currency].append(each)
    if _breaks_at_best(movements):
        for number in sorted(number for rows in accounts.values() for number in _breaks_at_best(rows)):
            said = "the balance does not follow from the row next to it, so a row may be missing"
            findings.flaw(
                "balance", f"{findings.place(number)}: {said}; if it is not a running one, give --balance none"
            )


def _breaks_at_best(movements: Sequence[Movement]) -> list[int]:
    tries = []
    for sign in (1, -1):
        for rows in (movements, movements[::-1]):
            tries.append(_breaks(rows, sign))
            if not tries[-1]:
                return []
    return min(tries, key=len)


def _breaks(movements: Sequence[Movement], sign: int) -> list[int]:
    breaks: list[int] = []
    expected: Decimal | None = None
    for each in movements:
        row, changes, balance = each.row, each.changes, each.balance
        if balance is None:
            if expected is not None and row.status in ("booked", "reversed") and changes:
                expected += sign * changes[-1]
            continue
        if expected is not None and changes:
            allowed = changes if row.status == "booked" else (*changes, -changes[0], _ZERO)
            if sign * (balance - expected) not in allowed:
                breaks.append(row.number)
        expected = balance
    return breaks
