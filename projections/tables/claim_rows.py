"""Makes the rows of the claims' tables, and of the callbacks', again. As records come, writers keep them current."""

from collections.abc import Container, Sequence

from ledger.callbacks import callback_rows
from ledger.rules.claims import reference_claims, resource_use
from ledger.rules.contract.model import Contract
from ledger.rules.events.types import CALLBACKS
from ledger.store import callbacks_table, claims_tables
from ledger.store.base import Transaction
from ledger.writing.batch import Change


class ClaimRows:
    def __init__(self, changes: Sequence[Change], contract: Contract) -> None:
        cases = [change.action.case for change in changes if change.action.case.entries]
        self._actions = [case.action for case in cases]
        self._uses = [use for case in cases if (use := resource_use(case))]
        self._claims = [claim for case in cases for claim in reference_claims(case, contract)]
        chains = (change.action for change in changes if change.action.id.startswith(CALLBACKS))
        self.callbacks = {chain.id: callback_rows(chain) for chain in chains}

    def write(self, tx: Transaction, changed: Container[str] = (), erased: Container[str] = ()) -> None:
        """`changed` and `erased` name the actions to which that has happened since the rows were made."""
        names = [name for name in self._actions if name not in changed]
        claims_tables.replace_uses(tx, names, [use for use in self._uses if use.action not in changed])
        claims_tables.add_missing_claims(tx, [claim for claim in self._claims if claim.action not in erased])
        streams = [stream for stream in self.callbacks if stream not in changed]
        callbacks_table.replace(tx, streams, [row for stream in streams for row in self.callbacks[stream]])
