"""Turns a table's lines into rows."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from sys import intern

from consumers.statements.cells import identifier_in_table
from consumers.statements.findings import Findings, quoted
from consumers.statements.statuses import Statuses, unknown_status
from consumers.statements.tables.body import Body
from consumers.statements.tables.cuts import drop_cut_row
from consumers.statements.tables.dates import read_dates
from consumers.statements.tables.header import Columns, Header, assign_columns
from consumers.statements.tables.money import Amount, Money
from consumers.statements.tables.names import currency_in
from consumers.statements.tables.periods import set_period
from consumers.statements.tables.totals import Movement, check_running_balance, check_summaries
from ledger.rules.contract.statement import RowStatus, StatementOptions
from ledger.rules.statements.rows import Row, StatementError

_NO_AMOUNT = Amount(-1, None, None, None)


def read_table(header: Header, options: StatementOptions, findings: Findings) -> list[Row]:
    columns = assign_columns(header.names, options, findings)
    findings.has_keys = "key" in columns.roles
    body = Body(header, columns, findings)
    body.read()
    drop_cut_row(body, columns, findings)
    money = Money(body, columns, options.decimal, findings)
    findings.not_numbers = {field: why for field, index in columns.compared.items() if (why := money.doubt(index))}
    placed = _Rows(body, columns, money, options, findings).rows()
    if not placed and (flaws := findings.flaws()):
        raise StatementError(f"no row can be read: {flaws[0]}")
    if body.remarks:
        days = body.column(columns.roles["date"]) if "date" in columns.roles else []
        set_period(body.remarks, days, options.date_order, findings)
    if money.paying and (doubt := money.doubt(money.paying[0])):
        findings.flaw("decimal", doubt)
    elif body.summaries or "balance" in columns.roles:
        body.lines.clear()
        movements = [_movement(row, place, money) for place, row in placed.items()]
        summaries = [each for each in body.summaries if money.paying or each.kind == "count"]
        check_summaries(summaries, movements, money.mark, findings)
        check_running_balance(movements, findings)
    return list(placed.values())


def _movement(row: Row, place: int, money: Money) -> Movement:
    if row.amount is None:
        return Movement(row, (), money.signed("balance", place))
    change = -row.amount if row.direction == "debit" else row.amount
    net, fee = money.signed("net", place), money.signed("fee", place)
    changes = (change, net) if net is not None else (change, change - abs(fee)) if fee else (change,)
    return Movement(row, changes, money.signed("balance", place))


class _Rows:
    def __init__(
        self, body: Body, columns: Columns, money: Money, options: StatementOptions, findings: Findings
    ) -> None:
        self._body, self._columns, self._money, self._options, self._findings = body, columns, money, options, findings
        self._cells = {index: body.column(index) for index in body.used}
        self._currency_of = {index: currency_in(columns.names[index]) for index in money.paying}

    def rows(self) -> dict[int, Row]:
        """Each under its place among the lines."""
        lines = self._body.lines
        amounts = self._money.amounts() if self._money.paying else (_NO_AMOUNT for _ in lines)
        dates = self._dates()
        rows = {}
        for place, (line, status, amount) in enumerate(zip(lines, self._statuses(), amounts, strict=True)):
            if isinstance(amount, str):
                if status == "booked":
                    self._findings.flaw("amount", f"{self._findings.place(line.number)} is left out: {amount}")
                    continue
                amount = _NO_AMOUNT
            if dates and dates[place] is None and status == "booked":
                cell = self._cell("date", place)
                said = f"{quoted(cell)} in {self._columns.name('date')} is no date" if cell else "it has no date"
                self._findings.flaw("date", f"{self._findings.place(line.number)}: {said}")
            rows[place] = self._row(place, status, amount, dates[place] if dates else None)
        return rows

    def _row(self, place: int, status: RowStatus, amount: Amount, booked: date | None) -> Row:
        number = self._body.lines[place].number
        currency = intern(self._cell("currency", place).upper()) or amount.currency
        compared = [self._compared(index, place, amount) for index in self._columns.compared.values()]
        return Row(
            number=number,
            key=self._identifier("key", place, number),
            reference=self._identifier("reference", place, number),
            status=status,
            booked=booked,
            amount=amount.size,
            currency=currency or self._currency_of.get(amount.column),
            direction=amount.direction,
            texts=tuple([text for text, _ in compared]),
            numbers=tuple([size for _, size in compared]),
        )

    def _cell(self, role: str, place: int) -> str:
        index = self._columns.roles.get(role)
        return "" if index is None else self._cells[index][place]

    def _identifier(self, role: str, place: int, number: int) -> str | None:
        if not (cell := self._cell(role, place)):
            return None
        self._check_encoding(cell, role, number)
        return identifier_in_table(cell, role, number, self._findings)

    def _compared(self, index: int, place: int, amount: Amount) -> tuple[str, Decimal | None]:
        if index in self._money.paying and amount.column in self._money.paying:
            index = amount.column
        if "\ufffd" in (cell := self._cells[index][place]):
            where = self._findings.place(self._body.lines[place].number)
            advice = self._findings.encoding_doubt or "check the file's --encoding"
            said = f"{quoted(cell)} has a damaged character, and is not compared"
            self._findings.flaw("damaged", f"{where}: {said}; {advice}")
            return "", None
        return str(cell), self._money.size(index, place)

    def _check_encoding(self, cell: str, role: str, number: int) -> None:
        """A key that is read in the wrong code page matches no step, which would then seem absent."""
        if (doubt := self._findings.encoding_doubt) and not cell.isascii():
            said = f"the {role} {quoted(cell)} may be misread, since {doubt}"
            self._findings.flaw("encoding", f"{self._findings.place(number)}: {said}")

    def _dates(self) -> list[date | None] | None:
        if (index := self._columns.roles.get("date")) is None:
            return None
        numbers = [line.number for line in self._body.lines]
        return read_dates(self._cells[index], numbers, self._options.date_order, self._findings)

    def _statuses(self) -> Iterator[RowStatus]:
        """Unless `--status` is given, a word such as `Pending` counts in any column."""
        statuses, stated = Statuses(self._options.status_means), bool(self._options.status)
        if self._body.told_in and not stated:
            known = self._findings.read_as.get("status")
            self._findings.read_as["status"] = f"{known} and {self._body.told_in}" if known else self._body.told_in
        for place, line in enumerate(self._body.lines):
            word = self._cell("status", place) if "status" in self._columns.roles else "booked"
            if (status := statuses.of(word)) is None:
                other_way = "" if stated else f", or give --status none if {self._columns.name('status')} is no status"
                raise unknown_status(word, self._findings.place(line.number), other_way)
            yield (statuses.of(line.told) or status) if line.told and status == "booked" and not stated else status
