"""The counts that `rledger status` prints."""

from typing import NamedTuple

from ledger.store.base import Transaction


class Totals(NamedTuple):
    actions: int
    open_actions: int
    dead_letters: int


def totals(tx: Transaction) -> Totals:
    [(actions, closed)] = tx.rows("SELECT COUNT(*), COUNT(state) FROM actions")  # Only a closed action has a `state`.
    [(dead_letters,)] = tx.rows("SELECT COUNT(*) FROM dead_letters")
    return Totals(actions, actions - closed, dead_letters)
