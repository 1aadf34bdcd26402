"""Finds actions by ID, key, reference, destination or breach. It scans `summaries`: an index would slow writes."""

import msgspec

from ledger.application import RecoveryLedger
from projections.tables.collect import KEY, REFERENCE, RERUN
from projections.tables.metric_rows import StoredBreach
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics

_EXACT = """SELECT action FROM summaries WHERE replace(identifiers, ?, '') <> identifiers
    UNION SELECT action FROM identifiers WHERE identifier = ?"""


def with_reference(reference: str) -> tuple[str, list[str]]:
    """A query for the IDs of the actions that were ever given this reference, and its parameters."""
    return _with_identifier(REFERENCE + reference)


def with_key(key: str) -> tuple[str, list[str]]:
    """Like `with_reference`, for a key that was planned, stated by an attempt, or handed out by a decision."""
    return _with_identifier(KEY + key)


def with_destination(name: str) -> tuple[str, list[str]]:
    """Like `with_reference`, for the destination of any step. `destinations` has one name a line."""
    statement = """SELECT action FROM summaries
        WHERE length(replace(? || destinations || ?, ?, '')) < length(destinations) + 2"""
    return statement, ["\n", "\n", f"\n{name}\n"]


def matching(text: str) -> tuple[str, list[str]]:
    """Like `with_reference`, for part of an action's ID (ignoring ASCII case), or a whole reference or key."""
    part = "SELECT action FROM actions WHERE replace(lower(action), ?, '') <> lower(action)"
    lowered = "".join(letter.lower() if letter.isascii() else letter for letter in text)  # As both stores do it.
    return f"{part} UNION {_EXACT} UNION {_EXACT}", [lowered, *with_reference(text)[1], *with_key(text)[1]]


def with_breach(ledger: RecoveryLedger, name: str | None = None) -> set[str]:
    """The IDs of the actions with a breach of this name, or of any."""
    with reading_metrics(ledger) as tx:
        return {action for action, found in breaches(tx).items() if any(name in (None, each.name) for each in found)}


def breaches(tx: Queries) -> dict[str, list[StoredBreach]]:
    rows = tx.rows("SELECT action, breaches FROM summaries WHERE breaches IS NOT NULL")
    return {action: msgspec.json.decode(stored, type=list[StoredBreach]) for action, stored in rows}


def with_step_given_again(ledger: RecoveryLedger) -> set[str]:
    """The IDs of the actions in which a rerun may have asked for another payload."""
    with reading_metrics(ledger) as tx:
        return {action for (action,) in tx.rows("SELECT action FROM remarks WHERE kind = ?", [RERUN])}


def _with_identifier(identifier: str) -> tuple[str, list[str]]:
    return _EXACT, [f"\n{identifier}\n", identifier]
