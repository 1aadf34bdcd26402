"""Replaces another version's tables with this one's, while the SQL views go on showing the old rows.

The old tables are renamed, and new ones take their names. Once those are full, the views are turned to them.
"""

import re
from uuid import uuid4

from ledger.errors import StoreError
from ledger.store.base import Store, Transaction
from projections.tables.ddl import INDEXED, TABLES, columns_of
from projections.tables.sql_views import views

_RETIRED = re.compile(r"old_[0-9a-f]{8}_\w+")
_ROWS_A_TURN = 2_000
_COLUMNS = {
    "sqlite": "SELECT name FROM pragma_table_info(?) ORDER BY cid",
    "postgresql": """SELECT attname FROM pg_attribute
        WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped ORDER BY attnum""",
}
_GRANTS = """SELECT format('GRANT %s ON %I TO %s %s', privilege_type, relname,
        COALESCE(NULLIF(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?)"""
_READERS = """SELECT DISTINCT ev_class::regclass::text FROM pg_depend JOIN pg_rewrite ON pg_rewrite.oid = objid
    WHERE classid = 'pg_rewrite'::regclass AND refobjid = to_regclass(?)"""
# Changing a view waits for its readers, and every writer would wait behind that.
_BRIEFLY = "SET LOCAL lock_timeout = 50"


def are_intact(tx: Transaction) -> bool:
    return all(_columns(tx, table) == list(columns_of(table)) for table in TABLES)


def begin(store: Store, tx: Transaction) -> bool:
    """Puts empty tables in place. Returns whether there were old ones."""
    present = [table for table in TABLES if table in store.relations(tx)]
    prefix, grants = f"old_{uuid4().hex[:8]}_", []
    if tx.dialect == "postgresql":
        for table in present:
            _require_no_other_reader(store, tx, table)
            grants += tx.rows(_GRANTS, [table])
    else:
        tx.run("PRAGMA legacy_alter_table = ON")  # Users' own views are to keep the names that they use.
        _turn_sqlite_views(tx, present, prefix)
    for table in present:
        tx.run(f"ALTER TABLE {table} RENAME TO {prefix}{table}")  # On PostgreSQL the views follow by themselves.
    create_tables(tx)
    for (grant,) in grants:
        tx.run(grant)
    return bool(present)


def create_tables(tx: Transaction) -> None:
    for table, columns in TABLES.items():
        # With a row ID, SQLite would write a page of the table and a page of its key's index at every commit.
        compact = " WITHOUT ROWID" if tx.dialect == "sqlite" and table in ("actions", "standings", "steps") else ""
        tx.define(f"CREATE TABLE {table} ({columns}){compact}")
        tx.give_to_maker("TABLE", table)
    # A retired table keeps its index, so each needs a name of its own.
    tx.run(f"CREATE INDEX runs_{uuid4().hex[:8]} ON standings (run_due) WHERE run_due IS NOT NULL")
    tx.run(f"CREATE INDEX keys_{uuid4().hex[:8]} ON steps ({INDEXED['key'].format('key')})")
    tx.run(f"CREATE INDEX references_{uuid4().hex[:8]} ON steps (reference) WHERE reference IS NOT NULL")


def define_views(store: Store, tx: Transaction, *, only_missing: bool = False) -> None:
    present = store.relations(tx)
    for name, query in views(tx.dialect).items():
        if only_missing and name in present:
            continue
        if tx.dialect == "sqlite":  # Readers keep their snapshot, and users' views find the new one by its name.
            tx.run(f"DROP VIEW IF EXISTS {name}")
            tx.run(f"CREATE VIEW {name} AS {query}")
        else:  # DROP would take the grants and users' views with it.
            tx.run(f"{_BRIEFLY}; CREATE OR REPLACE VIEW {name} AS {query}")
            tx.give_to_maker("VIEW", name)


def remove_some_old_rows(store: Store, tx: Transaction) -> bool:
    """Returns whether no old table is left. SQLite would keep the lock for long if a full one were dropped."""
    for table in filter(_RETIRED.fullmatch, store.relations(tx)):
        if tx.dialect == "sqlite" and tx.rows(f"SELECT 1 FROM {table} LIMIT 1"):
            first = _columns(tx, table)[0]
            tx.run(f"DELETE FROM {table} WHERE {first} IN (SELECT {first} FROM {table} LIMIT {_ROWS_A_TURN})")
            return False
        tx.run(f"DROP TABLE {table}")
    return True


def _columns(tx: Transaction, table: str) -> list[str]:
    return [name for (name,) in tx.rows(_COLUMNS[tx.dialect], [table])]


def _require_no_other_reader(store: Store, tx: Transaction, table: str) -> None:
    if theirs := sorted({view for (view,) in tx.rows(_READERS, [table])} - views(tx.dialect).keys()):
        raise StoreError(
            f"{store.name} cannot be upgraded: view {theirs[0]} depends on table {table}; "
            "drop what reads that table, and build it on the documented views"
        )


def _turn_sqlite_views(tx: Transaction, tables: list[str], prefix: str) -> None:
    for name, definition in tx.rows("SELECT name, sql FROM sqlite_master WHERE type = 'view'"):
        if name in views("sqlite") and tables:
            tx.run(f"DROP VIEW {name}")
            tx.run(re.sub(rf"\b({'|'.join(tables)})\b", rf"{prefix}\1", definition))
