"""What a released store is asked. Sentences are left out, since they may be reworded."""

from tests.story import at

NOW = ("--now", at("48:00:00").isoformat())

_VERDICT = "state reason next step"
_CASE = f"{_VERDICT} not_before owner due since seen contract breaches refusals provided dead_letters erased"
_STEP = "name state destination key payload attempts references undoes"
_RECORD = f"n type time received ruling breaches contract event {_VERDICT}"


def answers(shell):
    return {
        "cases": {action: _case(shell, action) for action in shell.actions("list", *NOW)},
        "queue": _pick(shell.json("queue", *NOW), "action reason owner due"),
        "blockers": _pick(shell.json("blockers", *NOW), "id owner count oldest"),
        "dead_letters": _pick(shell.json("dead-letters"), "id origin"),
        "contracts": _pick(shell.json("contracts", "history"), "contract applied actor"),
    }


def _case(shell, action):
    shown, records = shell.json("show", action, *NOW), shell.json("replay", action, *NOW)
    for record in records:
        if record["type"].startswith("$"):
            record["event"] = None
    return _pick([shown], _CASE)[0] | {"steps": _pick(shown["steps"], _STEP), "records": _pick(records, _RECORD)}


def _pick(rows, names):
    return [{name: row[name] for name in names.split()} for row in rows]
