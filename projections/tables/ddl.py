"""Defines the projections' tables."""

import re
from collections.abc import Callable, Mapping
from operator import itemgetter

from ledger.store.base import Row

# The current state, which commits together with the records. The first column of every table says whose row it is.
CURRENT = {
    # One row for each action. `state`, `reason` and `closed` are set once it is closed.
    "actions": """action TEXT PRIMARY KEY, workflow TEXT NOT NULL, priority BIGINT NOT NULL, opened BIGINT NOT NULL,
        latest BIGINT NOT NULL, state TEXT, reason TEXT, closed BIGINT, erased BIGINT NOT NULL""",
    # For each open action, its verdict now and each one that the passing of time will bring, from `starts` to `ends`.
    # A reader picks the row that applies now, so no job has to update the table when a lease ends.
    # The `run_` columns are set only for a submitted action; ledger/rules/runs.py explains them.
    "standings": """action TEXT NOT NULL, starts BIGINT NOT NULL, ends BIGINT NOT NULL, latest BIGINT NOT NULL,
        workflow TEXT NOT NULL, priority BIGINT NOT NULL, imported BIGINT NOT NULL,
        state TEXT NOT NULL, reason TEXT NOT NULL, next TEXT NOT NULL, step TEXT, not_before BIGINT,
        destination TEXT NOT NULL, category TEXT NOT NULL, blocker TEXT, urgent BIGINT NOT NULL,
        since BIGINT NOT NULL, clock BIGINT NOT NULL, period BIGINT NOT NULL, review BIGINT,
        holder0 TEXT NOT NULL, holder1 TEXT NOT NULL, holder2 TEXT NOT NULL, escalated BIGINT NOT NULL,
        by_exception BIGINT NOT NULL, records BIGINT NOT NULL, run_change BIGINT, run_due BIGINT, run_free BIGINT,
        PRIMARY KEY (action, starts)""",
    # For each step a main row, whose `other` is empty, with its current key and the first reference that stands. Each
    # further key or reference, and each former reference, has a row of its own, whose `other` is a digest of it. An
    # erased action has only such rows: they have its keyed digests, and an empty step and destination.
    "steps": """action TEXT NOT NULL, step TEXT NOT NULL, other TEXT NOT NULL, destination TEXT NOT NULL,
        key TEXT, reference TEXT, reference_count BIGINT, effect TEXT, undoes TEXT, state TEXT,
        tried BIGINT, ended BIGINT, PRIMARY KEY (action, step, other)""",
    "dead_letters": """stream TEXT NOT NULL, n BIGINT NOT NULL, seq BIGINT NOT NULL, id TEXT NOT NULL,
        subject TEXT, origin TEXT NOT NULL, error TEXT NOT NULL, size BIGINT NOT NULL, received BIGINT NOT NULL,
        PRIMARY KEY (stream, n)""",
}
# What the metrics and the search read. These follow the records, as following.py explains.
METRICS = {
    # One row for each action, which covers its first `records`. `ahead` is JSON: the episodes and stretches that no
    # record has ended yet, and those forecast. Keeping them here saves most actions any other row. `without_same` has
    # the destinations of its payments that do not declare `same`.
    "summaries": """action TEXT PRIMARY KEY, workflow TEXT NOT NULL, priority BIGINT NOT NULL, opened BIGINT NOT NULL,
        latest BIGINT NOT NULL, records BIGINT NOT NULL, state TEXT,
        planned BIGINT NOT NULL, attempts BIGINT NOT NULL, attempted BIGINT NOT NULL, known_n BIGINT NOT NULL,
        reopened BIGINT NOT NULL, harmed BIGINT NOT NULL, duplicated BIGINT, breaches TEXT,
        destinations TEXT NOT NULL, identifiers TEXT NOT NULL, ahead_from BIGINT, ahead TEXT,
        without_same TEXT""",
    # The rows of these three are `Episode`, `Stretch` and `Remark`, field for field.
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
TABLES = CURRENT | METRICS
# What the indexes of `steps` have. A whole key can be too long for an index on PostgreSQL.
INDEXED = {"key": "substr({}, 1, 255)", "reference": "{}"}


def text(value: str) -> str:
    """Replaces NUL, which PostgreSQL cannot store. Only free text needs this, since a name cannot contain one."""
    return value.replace("\0", "\ufffd")


def columns_of(table: str) -> dict[str, str]:
    """Each column's type, in the table's order."""
    return dict(re.findall(r"(\w+) (TEXT|BIGINT|DOUBLE PRECISION)", TABLES[table]))


def whose(table: str) -> str:
    return TABLES[table].partition(" ")[0]


def row_maker(table: str) -> Callable[[Mapping[str, object]], Row]:
    """A function that takes cells by their column's name, and puts them into the table's order."""
    return itemgetter(*columns_of(table))
