"""Defines the projections' tables. For a rebuild, it empties them and updates them and the views to this version."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from operator import itemgetter

from ledger.store.base import Row, Transaction

TABLES = {
    # One row for each action. `state` and `reason` are set once it is closed. `ahead` is JSON: the episodes and
    # stretches that no record has ended yet, and those forecast. Keeping them here saves most actions any other row.
    "actions": """action TEXT PRIMARY KEY, workflow TEXT NOT NULL, priority BIGINT NOT NULL, opened BIGINT NOT NULL,
        latest BIGINT NOT NULL, records BIGINT NOT NULL, state TEXT, reason TEXT,
        planned BIGINT NOT NULL, attempts BIGINT NOT NULL, attempted BIGINT NOT NULL, known_n BIGINT NOT NULL,
        reopened BIGINT NOT NULL, harmed BIGINT NOT NULL, duplicated BIGINT, breaches TEXT,
        destinations TEXT NOT NULL, identifiers TEXT NOT NULL, ahead_from BIGINT, ahead TEXT""",
    # For each open action, its verdict now and each one that the passing of time will bring, from `starts` to `ends`.
    # A reader picks the row that applies now, so no job has to update the table when a lease ends.
    "standings": """action TEXT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, latest BIGINT NOT NULL,
        workflow TEXT NOT NULL, priority BIGINT NOT NULL, imported BIGINT NOT NULL,
        state TEXT NOT NULL, reason TEXT NOT NULL, next TEXT NOT NULL, step TEXT, not_before BIGINT,
        destination TEXT NOT NULL, category TEXT NOT NULL, blocker TEXT, urgent BIGINT NOT NULL,
        since BIGINT NOT NULL, clock BIGINT NOT NULL, period BIGINT NOT NULL, review BIGINT,
        holder0 TEXT NOT NULL, holder1 TEXT NOT NULL, holder2 TEXT NOT NULL, escalated BIGINT NOT NULL,
        by_exception BIGINT NOT NULL, PRIMARY KEY (action, starts)""",
    "dead_letters": """seq BIGINT PRIMARY KEY, id TEXT NOT NULL, stream TEXT NOT NULL, n BIGINT NOT NULL,
        subject TEXT, origin TEXT NOT NULL, error TEXT NOT NULL, size BIGINT NOT NULL, received BIGINT NOT NULL""",
    # The rest only grow. Their rows are `Episode`, `Stretch` and `Remark`, field for field.
    "episodes": """action TEXT NOT NULL, place BIGINT NOT NULL, n BIGINT NOT NULL, began BIGINT NOT NULL,
        cause TEXT NOT NULL, reason TEXT NOT NULL, category TEXT NOT NULL, destination TEXT NOT NULL,
        target BIGINT NOT NULL, effect BIGINT NOT NULL, ended BIGINT NOT NULL, review BIGINT, escalated BIGINT,
        resolved BIGINT, answered_n BIGINT, choice TEXT, recommendation TEXT, minutes DOUBLE PRECISION,
        handovers BIGINT NOT NULL, PRIMARY KEY (action, place)""",
    "stretches": """action TEXT NOT NULL, place BIGINT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
        began BIGINT NOT NULL, ended BIGINT NOT NULL, ending TEXT, PRIMARY KEY (action, place)""",
    "remarks": """action TEXT NOT NULL, n BIGINT NOT NULL, place BIGINT NOT NULL, time BIGINT NOT NULL,
        kind TEXT NOT NULL, cause TEXT, value TEXT NOT NULL, PRIMARY KEY (action, n, place)""",
    "identifiers": "action TEXT NOT NULL, place BIGINT NOT NULL, identifier TEXT NOT NULL, PRIMARY KEY (action, place)",
}
_COLUMNS_AS_NULLS = """SELECT format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
        'COLLATE ' || NULLIF(attcollation, 0)::regcollation, attname)
    FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum > 0 ORDER BY attnum"""
_GRANTS = """SELECT format('GRANT %s ON %I TO %s %s', privilege_type, relname,
        COALESCE(NULLIF(grantee, 0)::regrole::text, 'PUBLIC'), CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?)"""
_MAKER = "SELECT relowner::regrole::text FROM pg_class WHERE oid = 'stored_events'::regclass"


def text(value: str) -> str:
    """Replaces NUL, which PostgreSQL cannot store. Only free text needs this, since a name cannot contain one."""
    return value.replace("\0", "\ufffd")


def row_maker(table: str) -> Callable[[Mapping[str, object]], Row]:
    """A function that takes cells by their column's name, and puts them into the table's order."""
    return itemgetter(*re.findall(r"(\w+) (?:TEXT|BIGINT|DOUBLE)", TABLES[table]))


def renew(tx: Transaction, tables: Mapping[str, str], views: Mapping[str, str]) -> None:
    """`tables` gives each one's columns, and `views` each one's query."""
    if tx.dialect == "postgresql":
        _renew_in_place(tx, tables, views)
        return
    # Dropping is safe in SQLite: readers keep their snapshot, and users' views find the new tables by name.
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
    """Makes the view select only nulls for now. Dropping it would lose its grants and the views built on it."""
    if columns := [column for (column,) in tx.rows(_COLUMNS_AS_NULLS, [view])]:
        tx.run(f"CREATE OR REPLACE VIEW {view} AS SELECT {', '.join(columns)}")


def _shape(definition: str) -> str:
    return f"rledger {sha256(definition.encode()).hexdigest()[:16]}"


def _has_shape(tx: Transaction, name: str, definition: str) -> bool:
    return tx.rows("SELECT obj_description(to_regclass(?), 'pg_class')", [name]) == [(_shape(definition),)]


def _label(tx: Transaction, kind: str, name: str, definition: str) -> None:
    tx.run(f"COMMENT ON {kind} {name} IS ?", [_shape(definition)])
    # An administrator may be the one who runs the upgrade. The role that made the store must still own everything.
    tx.run(f"ALTER {kind} {name} OWNER TO {tx.rows(_MAKER)[0][0]}")
