"""The SQL views that reports and dashboards read. They answer by the database's clock, with no job running.

Their names and columns are public. PostgreSQL replaces a view in place only if new columns come last.
"""

from ledger.rules.events.types import PRIORITIES
from ledger.rules.owners import TOP_PRIORITY

QUEUE_ORDER = "urgent DESC, raised DESC, since, action"
BLOCKER_ORDER = "any_urgent DESC, top DESC, oldest, id"

# A subquery, so that the clock is read once and not for each row.
_NOW = {
    "sqlite": "(SELECT CAST(ROUND((julianday('now') - 2440587.5) * 86400000) AS INTEGER) * 1000)",
    "postgresql": "(SELECT CAST(EXTRACT(EPOCH FROM now()) * 1000000 AS BIGINT))",
}
_TIME = {
    "sqlite": "strftime('%Y-%m-%dT%H:%M:%fZ', {0} / 1000000.0, 'unixepoch') AS {0}",
    "postgresql": "to_timestamp(0) + {0} * INTERVAL '1 microsecond' AS {0}",
}
_PRIORITY = "CASE priority {} END AS priority".format(
    " ".join(f"WHEN {level} THEN '{name}'" for level, name in enumerate(PRIORITIES))
)


def open_now(now: str) -> str:
    """A query for the open actions at `now`, an SQL expression in microseconds. It must agree with `owners.Duty`."""
    return f"""
        SELECT *,
            CASE waited WHEN 0 THEN holder0 WHEN 1 THEN holder1 ELSE holder2 END AS owner,
            COALESCE(review, clock + (waited + 1) * period) AS due,
            CASE WHEN priority + aged > {TOP_PRIORITY} THEN {TOP_PRIORITY} ELSE priority + aged END AS raised
        FROM (
            SELECT *, (moment - clock) / period AS waited, (moment - since) / period AS aged
            FROM (
                SELECT *, CASE WHEN latest > {now} THEN latest ELSE {now} END AS moment
                FROM standings WHERE starts <= {now} AND {now} < ends
            ) AS holding
        ) AS timed"""


def blockers_now(now: str) -> str:
    return f"""
        SELECT blocker AS id, reason, state, next, owner, due, since AS oldest, count, any_urgent, top,
            destination, clock, waited, escalated, by_exception FROM (
            SELECT *, ROW_NUMBER() OVER (cause ORDER BY since, action) AS place, COUNT(*) OVER cause AS count,
                MAX(urgent) OVER cause AS any_urgent, MAX(raised) OVER cause AS top
            FROM ({open_now(now)}) AS open WHERE blocker IS NOT NULL WINDOW cause AS (PARTITION BY blocker)
        ) AS grouped WHERE place = 1"""


def views(dialect: str) -> dict[str, str]:
    now = _NOW[dialect]

    def times(*columns: str) -> str:
        return ", ".join(map(_TIME[dialect].format, columns))

    return {
        "rledger_actions": f"""
            SELECT action, workflow, {_PRIORITY}, state, reason, next, step, owner, blocker,
                {times("not_before", "due", "since", "opened", "latest")}
            FROM (
                SELECT action, open.workflow, open.priority, open.state, open.reason, next, step, owner, blocker,
                    not_before, due, since, opened, actions.latest
                FROM ({open_now(now)}) AS open JOIN actions USING (action)
                UNION ALL
                SELECT action, workflow, priority, state, reason, 'none', NULL, NULL, NULL,
                    NULL, NULL, NULL, opened, latest
                FROM actions WHERE state IS NOT NULL
            ) AS listed""",
        "rledger_queue": f"""
            SELECT ROW_NUMBER() OVER (ORDER BY {QUEUE_ORDER}) AS place, action, workflow, {_PRIORITY},
                state, reason, next, step, owner, blocker, {times("not_before", "due", "since")}, category
            FROM ({open_now(now)}) AS open WHERE blocker IS NOT NULL""",
        "rledger_blockers": f"""
            SELECT ROW_NUMBER() OVER (ORDER BY {BLOCKER_ORDER}) AS place, id, state, reason, next, owner, count,
                {times("due", "oldest")}
            FROM ({blockers_now(now)}) AS causes""",
        "rledger_steps": f"""
            SELECT steps.action, steps.step, steps.destination, key, reference, steps.state,
                COALESCE(actions.state, standings.state) AS action_state, actions.workflow, effect, undoes,
                reference_count, {times("tried")}
            FROM steps JOIN actions ON actions.action = steps.action
            LEFT JOIN standings ON standings.action = steps.action AND starts <= {now} AND {now} < ends
            WHERE other = ''""",
    }
