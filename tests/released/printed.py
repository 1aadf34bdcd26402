"""The JSON fields that each command really prints, on the store of format 1."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from click.testing import CliRunner

from cli.main import main
from tests.callbacks.provider import callback, payment
from tests.released.answers import NOW
from tests.story import event

ROOT = Path(__file__).parents[2]
MONTH_END = ROOT / "examples/month-end"
STORE = Path(__file__).with_name("format-1")

# The names inside the first are data. Those inside the second are listed elsewhere.
_DATA = "earlier_keys payload input observed evidence provided sources amended labels breaches permits_refused by_state"
_OPAQUE = {*_DATA.split(), "event", "packet", "groups", "rules", "read_as"}
_BY = ("--actor", "ops", "--reason", "checked")


class Caller:
    def __init__(self, folder, name, *options):
        self.store = folder / f"{name}.db"
        self.options = ["--store", self.store, *options]

    def run(self, command, *words, input=None):
        arguments = [*self.options, *command.split(), *words, "--json"]
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.stdout, result.output
        return json.loads(result.stdout)

    def __call__(self, command, *words, input=None):
        return list(fields(f"{command}: ", self.run(command, *words, input=input)))


def fields(path, value):
    if isinstance(value, list):
        for each in value:
            yield from fields(f"{path}[]", each)
    elif isinstance(value, dict):
        for name, each in value.items():
            yield f"{path}.{name}"
            if name not in _OPAQUE:
                yield from fields(f"{path}.{name}", each)


def output(folder):
    call = Caller(folder, "output")
    shutil.copyfile(STORE / "sqlite.db", call.store)
    yield from _reading(call)
    yield from _writing(call)
    yield from _without_records(call)
    with closing(sqlite3.connect(call.store)) as database, database:
        database.execute("DELETE FROM dead_letters")
    yield from call("verify")
    empty = Caller(folder, "restored")
    yield from empty("restore", STORE / "export.jsonl") + empty("restore", "--release")


def _reading(call):
    for row in call.run("list", *NOW):
        yield from call("show", row["action"], *NOW) + call("replay", row["action"], *NOW)
    yield from call("replay", "resolved", "--until", 2, *NOW)
    for command in ("list", "queue", "blockers", "check", "metrics"):
        yield from call(command, *NOW)
    yield from call("metrics", "--by", "workflow", *NOW)
    yield from call("blockers show", "unconfirmed_attempt@bank", *NOW)
    yield from call("alerts", "--dry-run", *NOW)
    for command in ("status", "dead-letters", "contracts show", "contracts history", "checkpoint", "tokens list"):
        yield from call(command)


def _writing(call):
    raised = {"code": "no_order", "category": "business", "needs": ["order"]}
    yield from call("ingest", "-", input=event(None, "exception.raised", raised, action="resolved"))
    yield from call("show", "resolved")
    yield from call("provide", "resolved", "order=PO-2")
    yield from call("note", "resolved", "A remark") + call("review", "resolved", "--contained")
    yield from call("decide", "hold", "--blocker", "unconfirmed_attempt@bank", "--dry-run", *_BY)
    yield from call("decide", "resolved", "hold", *_BY)
    yield from call("import", "temporal", ROOT / "examples/histories")
    yield from call("erase", "rejected", *_BY) + call("erase", "--closed-before", "2026-01-01", "--dry-run")
    yield from call("contracts apply", "-", input="[destinations.default]\npaused = true")
    yield from call("contracts apply", "-", input="[destinations.default]")
    yield from call("tokens revoke", call.run("tokens list")[0]["id"]) + call("tokens create", "ops", "--scope", "read")
    twins = [event(None, "action.prepared", {"steps": [payment("k")]}, action=name) for name in ("twin 1", "twin 2")]
    call("ingest", "-", input=b"\n".join([*twins, callback("found", key="k")]))
    yield from call("callbacks") + call("rebuild")
    yield from call("ingest", "--dry-run", MONTH_END / "events.jsonl")
    call("ingest", MONTH_END / "events.jsonl")
    options = ("--destination", "bank", "--key", "End-to-end ID", "--reference", "Transaction")
    yield from call("reconcile", MONTH_END / "march.csv", *options) + call("show", "INV-2")


def _without_records(call):
    yield from call("contracts check", "-", input="")
    yield from call("capacity", "--requests", 100, "--review-rate", "6%", "--minutes", 5)
    yield from call("plan", "--example")
    yield from call("drill", "-", input="")
    yield from call("verify", "-", input=(STORE / "export.jsonl").read_bytes().replace(b"TX-3", b"TX-4"))


def over_kafka(folder, broker, topic):
    from kafka import KafkaConsumer

    call = Caller(folder, "kafka", "--kafka", broker.address, "--topic", topic, "--ledger-topic", f"{topic}.ledger")
    plan, request = event(None, "action.prepared"), event(None, "attempt.requested", {"attempt": 1})
    yield from call("topics create", "--partitions", 1)
    yield from call("publish", "-", input=plan + b"\n" + request)
    yield from call("consume", "--until-idle") + call("relay", "--until-idle") + call("status")
    options = {"bootstrap_servers": broker.address, "auto_offset_reset": "earliest", "consumer_timeout_ms": 60_000}
    with closing(KafkaConsumer(f"{topic}.ledger", **options)) as messages:
        for _ in (plan, request):
            yield from fields("the ledger topic: ", json.loads(next(messages).value))
