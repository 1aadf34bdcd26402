"""What the words for a payment's status mean."""

from functools import cache

from consumers.statements.cells import folded
from consumers.statements.findings import quoted
from ledger.rules.contract.statement import RowStatus
from ledger.rules.statements.rows import StatementError

BLANK = "blank"

# These mean the same in whichever column they stand.
_TELLING: dict[RowStatus, str] = {
    "pending": """pending, unbooked, not booked, on hold, vorgemerkt, umsatz vorgemerkt, ausstehend, nicht gebucht,
        en attente, pendiente, in behandeling, in afwachting""",
    "failed": """failed, declined, denied, rejected, canceled, cancelled, voided, fehlgeschlagen, abgelehnt, échoué,
        échouée, rejeté, rejetée, refusé, refusée, annulé, annulée, fallido, fallida, rechazado, rechazada, cancelado,
        cancelada, mislukt, geweigerd, afgewezen, geannuleerd""",
    "reversed": """reversed, reversal, payment reversal, reverted, returned, returned payment, payment returned,
        bounced, chargeback, charged back, storniert, storno, retoure, rückbuchung, rücklastschrift, rücküberweisung,
        zurückgebucht, retourné, retournée, extourné, contrepassé, devuelto, devuelta, revertido, revertida,
        teruggeboekt, gestorneerd, stornering""",
}
_OTHERS: dict[RowStatus, str] = {
    "booked": """booked, book, paid, paid out, completed, complete, succeeded, success, successful, settled, posted,
        cleared, executed, processed, captured, available, done, ok, gebucht, umsatz gebucht, verbucht, bezahlt,
        abgeschlossen, ausgeführt, erfolgreich, comptabilisé, comptabilisée, payé, payée, exécuté, exécutée, effectué,
        effectuée, terminé, terminée, réussi, réussie, contabilizado, contabilizada, pagado, pagada, completado,
        completada, ejecutado, ejecutada, realizado, realizada, liquidado, geboekt, betaald, voltooid, uitgevoerd,
        verwerkt, geslaagd""",
    "pending": """pdng, info, futr, processing, in progress, in transit, scheduled, open, created, initiated, submitted,
        queued, held, unclaimed, uncaptured, uncleared, authorized, authorised, incomplete, under review,
        requires action, requires capture, requires confirmation, requires payment method, offen, in bearbeitung,
        geplant, en cours, à venir, en proceso, en curso, gereserveerd, gepland""",
    "failed": """failure, error, expired, void, blocked, refused, unsuccessful, rjct, abgebrochen, abgewiesen, échec,
        denegado, denegada, anulado, anulada, verlopen""",
    "reversed": """refunded, partially refunded, return, recalled, disputed, erstattet, zurückgezahlt, zurückgegeben,
        remboursé, remboursée, reembolsado, reembolsada, terugbetaald""",
}


def _meanings(words: dict[RowStatus, str]) -> dict[str, RowStatus]:
    return {word.strip(): status for status, text in words.items() for word in text.split(",")}


TELLING = _meanings(_TELLING)


@cache
def _usual() -> dict[str, RowStatus]:
    return {folded(word): status for word, status in (TELLING | _meanings(_OTHERS)).items()}


class Statuses:
    def __init__(self, stated: dict[str, RowStatus]) -> None:
        self._meanings = _usual() | {folded(word) or BLANK: status for word, status in stated.items()}
        self._seen: dict[str, RowStatus | None] = {}

    def of(self, word: str) -> RowStatus | None:
        if word not in self._seen:
            self._seen[word] = self._meanings.get(folded(word) or BLANK)
        return self._seen[word]


def unknown_status(word: str, place: str, other_way: str = "") -> StatementError:
    said = f"the status {quoted(word)} is not known" if word else "the status is blank"
    option = quoted(f"{word[:40] or BLANK}=booked")
    return StatementError(
        f"{place}: {said}; say what it means with --status-means {option} (or pending, failed, reversed){other_way}"
    )
