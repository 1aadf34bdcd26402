"""A table's amounts: the decimal mark of each column, and each row's size and direction."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec import Struct

from consumers.statements.findings import Findings, quoted
from consumers.statements.tables.body import Body
from consumers.statements.tables.header import Columns
from consumers.statements.tables.names import rank
from consumers.statements.tables.numbers import SIDES, Written, marks_shown, written
from ledger.rules.events.types import Direction
from ledger.rules.statements.rows import StatementError

_ROLES = ("amount", "debit", "credit", "balance", "net", "fee")
_OTHER: dict[Direction, Direction] = {"debit": "credit", "credit": "debit"}
_INDICATORS: dict[str, Direction] = SIDES | {"-": "debit", "out": "debit", "+": "credit", "in": "credit"}


class Amount(Struct, frozen=True, gc=False):
    column: int
    size: Decimal | None
    """None if it depends on a decimal mark that is not known."""
    direction: Direction | None
    currency: str | None


class Money:
    def __init__(self, body: Body, columns: Columns, stated: str | None, findings: Findings) -> None:
        self._body, self._columns, self._findings = body, columns, findings
        self._roles = {role: columns.roles[role] for role in _ROLES if role in columns.roles}
        self.sides = {side: self._roles[side] for side in _OTHER if side in self._roles}
        self.paying = [self._roles["amount"]] if "amount" in self._roles else list(self.sides.values())
        indexes = {*self._roles.values(), *columns.compared.values()}
        self._written = {index: list(map(written, body.column(index))) for index in indexes}
        shown = {index: marks_shown(numbers) for index, numbers in self._written.items()}
        in_file = marks_shown(figure for each in body.summaries for figure in each.figures)
        in_file = in_file.union(*(shown[index] for index in self._roles.values()))
        self._marks = {index: stated or _only(marks or in_file) for index, marks in shown.items()}
        self.mark = self._marks[self.paying[0]] if self.paying else stated
        if stated:
            self._require_mark(stated)
        elif self.mark == ",":
            findings.read_as["decimal"] = self.mark

    def _require_mark(self, stated: str) -> None:
        for index in self.paying:
            for place, number in enumerate(self._written[index]):
                if number and number.shows not in ("", stated):
                    raise StatementError(f"{self._cell(index, place)} does not fit --decimal {stated}")

    def _cell(self, index: int, place: int) -> str:
        where = self._findings.place(self._body.lines[place].number)
        return f"{where}: {quoted(self._body.column(index)[place])} in {quoted(self._columns.names[index])}"

    def doubt(self, index: int) -> str | None:
        """Why the column cannot be read as numbers for certain."""
        for each in self.paying if index in self.paying else [index]:
            for place, number in enumerate([] if self._marks[each] else self._written[each]):
                if number and number.size(None) is None:
                    return (
                        f"{self._cell(each, place)} could have decimals or thousands; give --decimal . or --decimal ,"
                    )
        return None

    def size(self, index: int, place: int) -> Decimal | None:
        number = self._written[index][place]
        return number.size(self._marks[index]) if number else None

    def signed(self, role: str, place: int) -> Decimal | None:
        if (index := self._roles.get(role)) is None or (number := self._written[index][place]) is None:
            return None
        return number.signed(self._marks[index])

    def amounts(self) -> Iterator[Amount | str]:
        """For each line its amount, or why it has none."""
        cells = {index: self._body.column(index) for index in self.paying}
        indicated = self._indicated()
        unmarked = self._unmarked()
        mixed = {index for index in self.sides.values() if _has_both_signs(self._written[index])}
        for place in range(len(self._body.lines)):
            filled = [index for index in self.paying if cells[index][place] not in ("", "-")]
            if len(filled) > 1:
                filled = [index for index in filled if self.size(index, place) != 0] or filled[:1]
            if len(filled) != 1:
                yield "it has both a debit and a credit" if filled else "it has no amount"
            elif (number := self._written[filled[0]][place]) is None:
                yield f"the amount {quoted(cells[filled[0]][place])} is no number"
            else:
                direction = self._side(place, mixed) or number.side or indicated[place]
                direction = direction or ("debit" if number.negative else unmarked)
                yield Amount(filled[0], number.size(self._marks[filled[0]]), direction, number.currency)

    def _side(self, place: int, mixed: set[int]) -> Direction | None:
        """Some banks write all debits as negative. Among positive ones, a negative debit is a credit."""
        for side, index in self.sides.items():
            if (number := self._written[index][place]) and number.size("."):
                return _OTHER[side] if number.negative and index in mixed else side
        return None

    def _unmarked(self) -> Direction:
        """Where only credits are marked, as on a card's statement, the rest are debits."""
        numbers = [each for index in self.paying for each in self._written[index] if each]
        only_credits = {each.side for each in numbers} == {"credit", None}
        return "debit" if only_credits and not any(each.negative for each in numbers) else "credit"

    def _indicated(self) -> list[Direction | None]:
        nothing: list[Direction | None] = [None] * len(self._body.lines)
        if (index := self._columns.roles.get("indicator")) is None:
            return nothing
        cells = self._body.column(index)
        sides = [_INDICATORS.get(cell.lower()) for cell in cells]
        unknown = [place for place, cell in enumerate(cells) if cell and sides[place] is None]
        if unknown and rank("indicator", self._columns.names[index]):
            return nothing  # A column such as `Type` is one only if it says nothing else.
        if unknown:
            self._findings.flaw("indicator", f"{self._cell(index, unknown[0])} is neither debit nor credit")
        return sides


def _only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None


def _has_both_signs(numbers: list[Written | None]) -> bool:
    return len({each.negative for each in numbers if each and each.size(".")}) == 2
