"""Finds actions by ID, key, reference, destination or breach. It scans `summaries`: an index would slow writes."""

import re

import msgspec

from ledger.application import RecoveryLedger
from projections.tables.collect import KEY, REFERENCE, RERUN
from projections.tables.metric_rows import StoredBreach
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics

_EXACT = """SELECT action FROM summaries WHERE replace(identifiers, ?, '') <> identifiers
    UNION SELECT action FROM identifiers WHERE identifier = ?"""
_STRAY = re.compile(r"[\s\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_MOST_LETTERS = 15  # Each nests one more call, and SQLite parses only so many.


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


def as_searched(text: str) -> str:
    """In lower case, and without the spaces and invisible marks that come along when text is pasted."""
    return _STRAY.sub("", text).lower()


def matching(text: str) -> tuple[str, list[str]]:
    """Like `with_reference`, for part of an action's ID, or a whole reference or key. Case and spaces do not count."""
    wanted = as_searched(text)
    # Both stores lower only ASCII letters. Of the others, only those that are searched for need lowering.
    others = [each for each in dict.fromkeys(wanted) if not each.isascii() and each.upper() != each]
    pairs = [each for letter in others[:_MOST_LETTERS] for each in (letter.upper(), letter) if len(letter.upper()) == 1]

    def has(column: str) -> str:
        folded = f"replace(lower({column}), ' ', '')"
        for _ in pairs[::2]:
            folded = f"replace({folded}, ?, ?)"
        return f"replace({folded}, ?, '') <> {folded}"

    part = [*pairs, wanted, *pairs]
    whole = [each for kind in (REFERENCE, KEY) for each in (*pairs, f"\n{kind}{wanted}\n", *pairs)]
    inline, further = has("identifiers"), has("'\n' || identifier || '\n'")
    statement = f"""SELECT action FROM actions WHERE {has("action")}
        UNION SELECT action FROM summaries WHERE {inline} OR {inline}
        UNION SELECT action FROM identifiers WHERE {further} OR {further}"""
    return statement, [*part, *whole, *whole]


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
