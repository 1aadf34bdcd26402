"""What columns are usually called, in English, German, French, Spanish and Dutch."""

import re

from consumers.statements.cells import folded
from consumers.statements.tables.numbers import currency_codes

# For each role, groups of names. A name in an earlier group is preferred.
_NAMES = {
    "amount": (
        """amount, betrag, montant, importe, bedrag, transaction amount, payment amount, buchungsbetrag, umsatz,
        transactiebedrag, monto, amt, amount cents, amount in cents, amount minor""",
        "gross, gross amount, brutto, brut, bruto",
        "total, sum, summe, cents, net, net amount, netto, neto",
    ),
    "debit": (
        """debit, debits, debit amount, amount debit, paid out, money out, withdrawal, withdrawals, outflow, soll,
        belastung, lastschrift, ausgang, ausgaben, montant débit, debe, cargo, cargos, débito, af, debet""",
    ),
    "credit": (
        """credit, credits, credit amount, amount credit, paid in, money in, deposit, deposits, inflow, haben,
        gutschrift, eingang, einnahmen, montant crédit, haber, abono, abonos, crédito, bij""",
    ),
    "currency": (
        "currency, currency code, ccy, curr, währung, waehrung, whg, devise, moneda, divisa, munt, muntsoort",
    ),
    "date": (
        """booking date, book date, booked, booked on, booked at, date booked, posting date, post date, posted date,
        date posted, posted, entry date, buchungstag, buchungsdatum, buchung, date de comptabilisation, date comptable,
        fecha contable, boekdatum, boekingsdatum""",
        "completed date, date completed, settlement date, execution date, ausführungsdatum",
        """date, datum, fecha, transaction date, payment date, date opération, date d'opération, date de l'opération,
        fecha operación, fecha de operación, transactiedatum, transaktionsdatum, date time""",
        "created, created at, created date, timestamp, paid at, paid on, day",
        "value date, wertstellung, valuta, valutadatum, date de valeur, date valeur, fecha valor, rentedatum",
    ),
    "status": (
        """status, payment status, transaction status, booking status, transfer status, payout status, refund status,
        buchungsstatus, zahlungsstatus, statut, estatus, sts""",
        "state, payment state, transaction state, état, estado, zustand, toestand, situación",
        "result, outcome, ergebnis, résultat, resultado, resultaat",
    ),
    "balance": (
        """balance, running balance, account balance, balance after, saldo, kontostand, saldo nach buchung, guthaben,
        solde, saldo na mutatie, saldo na trn""",
    ),
    "indicator": (
        """debit/credit, credit/debit, d/c, c/d, dr/cr, cr/dr, cdtdbtind, credit debit indicator, debit or credit,
        debit credit indicator, soll/haben, s/h, soll/haben-kennzeichen, sens, debe/haber, af bij, debet/credit""",
        "direction, indicator, balance impact, type, transaction type, typ, art, tipo",
    ),
    "net": ("net, net amount, netto, neto",),
    "fee": ("fee, fees, gebühr, gebühren, frais, comisión, kosten",),
}
_RANKS = {
    role: {folded(name): rank for rank, group in enumerate(groups) for name in group.split(",")}
    for role, groups in _NAMES.items()
}
_USUAL = {name for ranks in _RANKS.values() for name in ranks}
_UNIT = re.compile(r"\s*[(\[][^()\[\]]*[)\]]$|[\s_]+(?:in )?(?P<code>[A-Za-z]{3})$")
_STATUS_WORD = re.compile(r"status|statut|^estado|^etatd")
_AMOUNT_FIELD = re.compile(
    r"(total|gross)?(amount|total|sum|price|betrag|montant|importe|bedrag)?(in)?(cents|pence|minor|minorunits)?"
)


def rank(role: str, name: str) -> int | None:
    """How well the name suits the role. The best is 0, and None is not at all."""
    ranks = _RANKS[role]
    if (found := ranks.get(folded(name), ranks.get(folded(_without_unit(name))))) is not None:
        return found
    return len(_NAMES[role]) if role == "status" and _STATUS_WORD.search(folded(name)) else None


def is_usual(name: str) -> bool:
    return folded(name) in _USUAL


def is_amount_field(field: str) -> bool:
    return bool(_AMOUNT_FIELD.fullmatch(folded(field)))


def currency_in(name: str) -> str | None:
    """As in `Betrag (EUR)` and `Amount USD`."""
    unit = _UNIT.search(name[-100:])
    return _currency(unit["code"] or unit[0].strip(" ()[]")) if unit else None


def _without_unit(name: str) -> str:
    unit = _UNIT.search(name) if len(name) < 100 else None
    if unit is None or (unit["code"] and unit["code"].upper() != "UTC" and not _currency(unit["code"])):
        return name
    return name[: unit.start()]


def _currency(code: str) -> str | None:
    return code.upper() if code.upper() in currency_codes() else None
