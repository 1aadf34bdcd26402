"""Callbacks from files, over HTTP and through Kafka, and what people see of them."""

import json
import re
from contextlib import closing
from pathlib import Path

from jsonschema import Draft202012Validator

from projections.render.schemas import event_schema
from tests.callbacks.provider import callback, payment
from tests.cli.running import Shell
from tests.consumers.kafka.installation import Site, stored
from tests.serving import envelope, problem, serving
from tests.story import event

PAGE = (Path(__file__).parents[2] / "docs" / "callbacks.md").read_text("utf-8")
EVENTS = [
    callback("reversed", id="early", reference="TX-1"),
    callback("found", id="stray", key="nobody's"),
    event("0:00", "action.prepared", {"steps": [payment("k")]}),
    event("0:01", "attempt.requested", {"attempt": 1}),
    event("0:02", "attempt.succeeded", {"attempt": 1, "reference": "TX-1"}),
]


def test_ingest_status_and_the_list_say_which_wait(location):
    shell, events = Shell(location), b"\n".join(EVENTS)
    shell("ingest", "-", input=EVENTS[0])
    tried = shell.json("ingest", "-", "--dry-run", input=b"\n".join(EVENTS[1:]))
    assert (tried["waiting"], [each["reason"] for each in tried["endings"]]) == (1, ["effect_reversed"])
    assert shell("ingest", "-", input=events).stdout.endswith("1 duplicate, 0 dead letters; 1 callback waits\n")
    assert [shell.json("ingest", "-", input=events)[name] for name in ("duplicates", "waiting")] == [5, 1]
    assert shell.json("status")["callbacks_waiting"] == 1
    [row] = shell.json("callbacks")
    assert row | {"received": None} == {
        "source": "psp",
        "id": "stray",
        "received": None,
        "destination": "bank",
        "key": "nobody's",
        "reference": None,
        "result": "found",
        "matches": [],
    }
    assert "no step" in shell("callbacks").stdout
    assert "the callback early of psp" in " ".join(shell("replay", "A").stdout.split())
    assert shell.actions("list") == ["A"] and shell.json("verify")["actions"] == shell.json("metrics")["actions"] == 1


def test_over_http(location):
    with serving(location) as server:
        api, reader = server.client("webhook", "publish"), server.client("ops", "read", "decide")
        call = {"id": "evt", "destination": "bank", "key": "k", "result": "found", "time": "2026-03-02T09:00:00Z"}
        assert problem(reader.post("/v1/callbacks", json=call)) == (403, "missing_scope")
        for mistake, word in [
            ({"result": "absent"}, "rules nothing out"),
            ({"key": None}, "`key` or a `reference`"),
            ({"id": None}, "`id` is missing"),
            ({"time": "yesterday"}, "RFC 3339"),
            ({"refrence": "x"}, "did you mean `reference`"),
        ]:
            refused = api.post("/v1/callbacks", json=call | mistake)
            assert problem(refused) == (400, "invalid_request") and word in refused.json()["detail"]
        said = api.post("/v1/callbacks", json=call).json()
        assert (said["ruling"], said["action"]) == ("recorded", None)
        api.post("/v1/events", json=envelope("action.prepared", steps=[payment("k")]))
        said = api.post("/v1/callbacks", json=call).json()
        assert (said["ruling"], said["action"], said["verdict"]["state"]) == ("duplicate", "A", "completed")
        said = api.post("/v1/events", json=json.loads(callback("reversed", key="k"))).json()
        assert (said["action"], said["verdict"]["reason"]) == ("A", "effect_reversed")
        assert problem(api.post("/v1/events", json=json.loads(callback("absent", key="k")))) == (422, "dead_letter")
        changes = reader.get("/v1/changes").json()
        assert "effect_reversed" in str(changes) and "$callbacks" not in str(changes)
        described = reader.get("/openapi.json").json()
        assert described["paths"]["/v1/callbacks"]["post"]["security"] == [{"token": ["publish"]}]


def test_through_kafka_and_back_from_the_ledger_topic(broker, topic, tmp_path):
    with closing(Site(broker, topic, tmp_path)) as site:
        site.create_topics(partitions=3)
        site.run("publish", site.file(EVENTS * 2))
        counts = site.json("consume", "--until-idle")
        assert [counts[name] for name in ("recorded", "duplicates", "waiting")] == [5, 5, 1]
        assert site.json("show", "A")["reason"] == "effect_reversed"
        [readback] = [each for each in site.relayed() if each["type"] == "readback.recorded"]
        assert (readback["action"], readback["verdict"]["reason"]) == ("A", "effect_reversed")
        site.run("restore", store=tmp_path / "restored.db")
        assert stored(tmp_path / "restored.db") == stored(site.store)
        assert [each["id"] for each in site.json("callbacks", store=tmp_path / "restored.db")] == ["stray"]


def test_the_pages_event_fits_the_schema_and_is_read(tmp_path):
    [example] = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    schema = Draft202012Validator(event_schema())
    assert schema.is_valid(json.loads(example))
    assert not schema.is_valid(json.loads(example) | {"type": "readback.recorded"})
    assert Shell(tmp_path / "ledger.db").json("ingest", "-", input=example)["waiting"] == 1
