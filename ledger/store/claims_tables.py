"""The tables that find who else uses a resource or a reference.

They can be made again from the records, but permits rest on them. So unlike the projections they are never behind, and
an upgrade does not empty them. The table of callbacks is of the same kind, and is created with them.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import starmap

from ledger.rules.claims import HOLDS, ReferenceClaim, ResourceUse
from ledger.store import callbacks_table
from ledger.store.base import Transaction

RESOURCES, REFERENCES = "resource_uses", "reference_claims"
TABLES = RESOURCES, REFERENCES, callbacks_table.TABLE
_DEFINITIONS = (
    """CREATE TABLE IF NOT EXISTS resource_uses (action TEXT PRIMARY KEY, resource TEXT NOT NULL,
        workflow TEXT NOT NULL, opened BIGINT NOT NULL, place BIGINT)""",
    "CREATE INDEX IF NOT EXISTS resource_uses_opened ON resource_uses (resource, workflow, opened)",
    # It leaves out closed actions, so that their number does not matter to a permit.
    "CREATE INDEX IF NOT EXISTS resource_uses_line ON resource_uses (resource, place, action) WHERE place IS NOT NULL",
    """CREATE TABLE IF NOT EXISTS reference_claims (claim TEXT NOT NULL, since BIGINT NOT NULL,
        action TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (claim, since, action, step))""",
    "CREATE INDEX IF NOT EXISTS reference_claims_action ON reference_claims (action)",
)


def create(tx: Transaction) -> None:
    for statement in (*_DEFINITIONS, *callbacks_table.DEFINITIONS):
        tx.define(statement)
    for table in TABLES:
        tx.give_to_maker("TABLE", table)


def replace_uses(tx: Transaction, actions: Sequence[str], uses: Sequence[ResourceUse]) -> None:
    tx.delete(RESOURCES, "action", actions)
    tx.insert(RESOURCES, uses)


def line(tx: Transaction, resource: str, most: int) -> list[ResourceUse]:
    """The holder, if there is one, and then those who wait, longest first."""
    statement = "SELECT * FROM resource_uses WHERE resource = ? AND place IS NOT NULL ORDER BY place, action LIMIT ?"
    return list(starmap(ResourceUse, tx.rows(statement, [resource, most])))


def awaited_resources(tx: Transaction) -> list[str]:
    statement = "SELECT DISTINCT resource FROM resource_uses WHERE place IS NOT NULL AND place <> ?"
    return [resource for (resource,) in tx.rows(statement, [HOLDS])]


def opened_near(tx: Transaction, use: ResourceUse, resource: str, within: int, most: int) -> list[str]:
    """The workflow's other actions on this resource that were opened less than `within` before or after `use`."""
    statement = """SELECT action FROM resource_uses WHERE resource = ? AND workflow = ? AND opened > ? AND opened < ?
        AND action <> ? ORDER BY opened DESC LIMIT ?"""
    values = [resource, use.workflow, use.opened - within, use.opened + within, use.action, most]
    return [action for (action,) in tx.rows(statement, values)]


def replace_claims(tx: Transaction, actions: Sequence[str], claims: Iterable[ReferenceClaim]) -> None:
    tx.delete(REFERENCES, "action", actions)
    tx.insert(REFERENCES, list(claims))


def add_missing_claims(tx: Transaction, claims: Collection[ReferenceClaim]) -> None:
    """The table may also have claims that no longer stand, since each one is checked against its case before use."""
    if actions := list({each.action for each in claims}):
        statement = f"SELECT * FROM reference_claims WHERE action IN ({','.join('?' * len(actions))})"
        tx.insert(REFERENCES, list(set(claims).difference(tx.rows(statement, actions))))


def first_other_claim(tx: Transaction, claim: str, action: str, step: str) -> ReferenceClaim | None:
    statement = """SELECT * FROM reference_claims WHERE claim = ? AND NOT (action = ? AND step = ?)
        ORDER BY since, action, step LIMIT 1"""
    return next(starmap(ReferenceClaim, tx.rows(statement, [claim, action, step])), None)


def has_claim(tx: Transaction, claim: ReferenceClaim) -> bool:
    statement = "SELECT 1 FROM reference_claims WHERE claim = ? AND since = ? AND action = ? AND step = ?"
    return bool(tx.rows(statement, claim))
