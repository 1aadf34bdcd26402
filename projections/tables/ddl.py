"""Empties the projections for a rebuild, and brings their tables and views to this version's shape."""

from collections.abc import Mapping
from hashlib import sha256

from ledger.store.base import Transaction

_COLUMNS_AS_NULLS = """SELECT format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
        'COLLATE ' || NULLIF(attcollation, 0)::regcollation, attname)
    FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 ORDER BY attnum"""
_GRANTS = """SELECT format('GRANT %s ON %I TO %s %s', privilege_type, relname,
        COALESCE(NULLIF(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?)"""
_MAKER = "SELECT relowner::regrole::text FROM pg_class WHERE oid = 'stored_events'::regclass"


def renew(tx: Transaction, tables: Mapping[str, str], views: Mapping[str, str]) -> None:
    """`tables` gives each one's columns, and `views` each one's query."""
    if tx.dialect == "postgresql":
        _renew_in_place(tx, tables, views)
        return
    # SQLite's readers keep their snapshot, and its views find their tables by name.
    for name, columns in tables.items():
        tx.define(f"DROP TABLE IF EXISTS {name}")
        tx.define(f"CREATE TABLE {name} ({columns})")
    for name, query in views.items():
        tx.define(f"DROP VIEW IF EXISTS {name}")
        tx.define(f"CREATE VIEW {name} AS {query}")


def _renew_in_place(tx: Transaction, tables: Mapping[str, str], views: Mapping[str, str]) -> None:
    """DROP and TRUNCATE would lock readers out, and DROP takes grants and users' views with it. DELETE does neither."""
    changed = {name for name, definition in {**tables, **views}.items() if not _has_shape(tx, name, definition)}
    if changed:
        for name in views:
            _detach(tx, name)
    for name, columns in tables.items():
        if name in changed:
            grants = tx.rows(_GRANTS, [name])
            tx.define(f"DROP TABLE IF EXISTS {name}")
            tx.define(f"CREATE TABLE {name} ({columns})")
            _label(tx, "TABLE", name, columns)
            for (grant,) in grants:
                tx.run(grant)
        else:
            tx.run(f"DELETE FROM {name}")
    if changed:
        for name, query in views.items():
            tx.run(f"CREATE OR REPLACE VIEW {name} AS {query}")
            _label(tx, "VIEW", name, query)


def _detach(tx: Transaction, view: str) -> None:
    """Has the view read no table for the moment. It stays the same object, to which grants and other views cling."""
    if columns := [column for (column,) in tx.rows(_COLUMNS_AS_NULLS, [view])]:
        tx.run(f"CREATE OR REPLACE VIEW {view} AS SELECT {', '.join(columns)}")


def _shape(definition: str) -> str:
    return f"rledger {sha256(definition.encode()).hexdigest()[:16]}"


def _has_shape(tx: Transaction, name: str, definition: str) -> bool:
    return tx.rows("SELECT obj_description(to_regclass(?), 'pg_class')", [name]) == [(_shape(definition),)]


def _label(tx: Transaction, kind: str, name: str, definition: str) -> None:
    tx.run(f"COMMENT ON {kind} {name} IS ?", [_shape(definition)])
    # If an administrator's command is the one to upgrade the store, the role that made it must not be shut out.
    tx.run(f"ALTER {kind} {name} OWNER TO {tx.rows(_MAKER)[0][0]}")
