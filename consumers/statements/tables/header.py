"""Finds the header, and says which column is which."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from consumers.statements.cells import folded, unwrapped
from consumers.statements.findings import Findings, listed, quoted
from consumers.statements.tables import names
from consumers.statements.tables.records import MAX_COLUMNS, Grid
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.statements.rows import StatementError

MAX_TITLE_ROWS = 100
NONE = "none"
_RECOGNISED = ("amount", "debit", "credit", "currency", "date", "status", "balance")


class Header(NamedTuple):
    grid: Grid
    number: int
    names: list[str]
    fit: tuple[int, int, int]
    """How many of the stated columns it has, how many usual names, and how many names of any kind."""


class Columns(NamedTuple):
    names: list[str]
    roles: dict[str, int]
    compared: dict[str, int]

    def name(self, role: str) -> str:
        return quoted(self.names[self.roles[role]])


def stated_names(options: StatementOptions) -> set[str]:
    stated = [getattr(options, role) for role in ("key", "reference", *_RECOGNISED)]
    return {folded(name) for name in (*stated, *options.compare.values()) if name} - {NONE}


def find_header(grid: Grid, options: StatementOptions) -> Header | None:
    """The first of the rows that fit best."""
    wanted = stated_names(options)
    headers = []
    for record in islice(grid.records(), MAX_TITLE_ROWS):
        cells = [str(unwrapped(cell)) for cell in record.cells[:MAX_COLUMNS]]
        words = [cell for cell in cells if any(map(str.isalpha, cell[:100]))]
        fit = (len(wanted.intersection(map(folded, cells))), sum(map(names.is_usual, words)), len(words))
        if any(cells):
            headers.append(Header(grid, record.number, cells, fit))
    return max(headers, key=lambda header: header.fit, default=None)


def assign_columns(header: Sequence[str], options: StatementOptions, findings: Findings) -> Columns:
    if not (options.key or options.reference):
        raise StatementError(
            f"name the column that identifies a payment, with --key or --reference; there are {listed(header)}"
        )
    roles, unwanted = {}, set()
    for role in ("key", "reference", *_RECOGNISED):
        name = getattr(options, role)
        if name and role in _RECOGNISED and folded(name) == NONE:
            unwanted.add(role)
        elif name:
            roles[role] = _named(header, name, f"--{role}", findings)
    compared = {field: _named(header, name, "--compare", findings) for field, name in options.compare.items()}
    columns = Columns(list(header), roles, compared)
    _recognise(columns, unwanted)
    findings.read_as |= {
        role: header[roles[role]] for role in _RECOGNISED if role in roles and not getattr(options, role)
    }
    return columns


def _named(header: Sequence[str], name: str, option: str, findings: Findings) -> int:
    """Of columns that differ only in case or punctuation, the one that is spelt as stated is meant."""
    alike = [index for index, each in enumerate(header) if folded(each) == folded(name)]
    found = [index for index in alike if header[index] == name] or alike
    if len(found) > 1:
        places = " and ".join(str(index + 1) for index in found[:5])
        raise StatementError(f"{option}: columns {places} are both called {quoted(name)}; rename one of them")
    if not found:
        hint = "; if that is not how they are written, give --encoding" if "encoding" in findings.read_as else ""
        if len(header) == 1 and findings.unit == "line":
            hint = "; if that is several columns, give --separator"
        raise StatementError(f"{option}: there is no column {quoted(name)}; there are {listed(header)}{hint}")
    return found[0]


def _recognise(columns: Columns, unwanted: set[str]) -> None:
    roles = columns.roles
    one_stated = "amount" in roles
    for role in ("debit", "credit"):
        if role not in unwanted:
            _take_usual(columns, role)
    if one_stated:
        _take_side(columns, roles.pop("amount"))
    elif "amount" not in unwanted:
        compared = [index for field, index in columns.compared.items() if names.is_amount_field(field)]
        if compared:
            _take_side(columns, compared[0])
        elif not ("debit" in roles and "credit" in roles):
            _take_usual(columns, "amount")
    for role in ("currency", "date", "status", "balance", "indicator", "net", "fee"):
        if role not in unwanted:
            _take_usual(columns, role)


def _take_side(columns: Columns, index: int) -> None:
    """A debit or a credit column that is named as the amount stands for both."""
    if index not in (columns.roles.get("debit"), columns.roles.get("credit")):
        columns.roles["amount"] = index


def _take_usual(columns: Columns, role: str) -> None:
    if role in columns.roles:
        return
    free = ((index, name) for index, name in enumerate(columns.names) if index not in columns.roles.values())
    ranks = {index: rank for index, name in free if (rank := names.rank(role, name)) is not None}
    best = [index for index, rank in ranks.items() if rank == min(ranks.values())]
    if len(best) > 1 and role in ("amount", "debit", "credit", "status"):
        rivals = listed([columns.names[index] for index in best])
        raise StatementError(f"each of the columns {rivals} could be the {role}; name one with --{role}")
    if best:
        columns.roles[role] = best[0]
