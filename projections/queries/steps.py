"""Finds a destination's steps: by key or reference, or because a statement should account for them."""

from collections.abc import Iterator
from datetime import datetime

from ledger.rules.events.times import micros
from ledger.store.base import Transaction
from projections.tables.steps.finding import Named, steps_named

__all__ = ["Named", "steps_named"]


def steps_to_account_for(
    tx: Transaction, destination: str, start: datetime | None, end: datetime | None
) -> Iterator[tuple[str, str]]:
    """The action and name of each step there that is in flight, in doubt or disputed, in the order of the actions.

    With both bounds, also each done step whose attempts, from the first start to the last end, overlap that period.
    """
    condition, bounds = "state IN ('unknown', 'disputed')", []
    if start and end:
        condition, bounds = (
            f"{condition} OR (state = 'done' AND ended >= ? AND tried < ?)",
            [micros(start), micros(end)],
        )
    statement = f"SELECT action, step FROM steps WHERE destination = ? AND ({condition}) ORDER BY action, step"
    return tx.stream(statement, [destination, *bounds])


def steps_to_try_again(tx: Transaction, destination: str) -> Iterator[tuple[str, str]]:
    """The action and name of each step there that was tried with no effect, and whose action is still open."""
    statement = """SELECT action, step FROM steps WHERE destination = ? AND state = 'not_done' AND tried IS NOT NULL
        AND action IN (SELECT action FROM standings) ORDER BY action, step"""
    return tx.stream(statement, [destination])


def opened_since(tx: Transaction, workflow: str, start: datetime) -> list[str]:
    statement = "SELECT action FROM actions WHERE workflow = ? AND opened >= ?"
    return [action for (action,) in tx.rows(statement, [workflow, micros(start)])]


def has_destination(tx: Transaction, destination: str) -> bool:
    """Erased actions do not count, here and in `destinations`."""
    return bool(tx.rows("SELECT 1 FROM steps WHERE destination = ? AND other = '' LIMIT 1", [destination]))


def destinations(tx: Transaction) -> list[str]:
    return [name for (name,) in tx.rows("SELECT DISTINCT destination FROM steps WHERE other = '' ORDER BY destination")]
