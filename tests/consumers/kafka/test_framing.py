"""A message in a serializer's wrapping is a dead letter that says so, and holds the action that it or its key names."""

import json
import zlib
from types import SimpleNamespace

import pytest

from consumers.kafka.messages import delivery_of
from ledger import intake
from ledger.records import read_dead_letter
from tests.consumers.kafka.installation import cases, plans, stored
from tests.story import event

EVENT = event("1", "attempt.succeeded", {"attempt": 1}, action="R-1")
AVRO = b"\x04e1\x22attempt.succeeded\xff\x01"
GUID = b'{"[' + bytes(13)


def frame(content, schema=7):
    return b"\x00" + schema.to_bytes(4) + content


def read(value, key=None, headers=()):
    message = SimpleNamespace(topic="t", partition=0, offset=0, timestamp=1, value=value, key=key, headers=headers)
    return intake.read(delivery_of(message))


def test_no_schema_id_hides_the_subject_of_framed_json():
    for schema in (*range(1, 300), 100_034):
        dead = read(frame(EVENT, schema), key=b"other")
        assert ("Schema Registry" in dead.letter.error, dead.halts) == (True, "R-1"), schema


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (bytes(8) + b'"' + EVENT, "8-byte schema ID"),
        (b"\x01" + GUID + EVENT, "schema GUID"),
        (b"\x03\x00" + GUID + EVENT, "Glue"),
        (b"\x03\x05" + GUID + zlib.compress(EVENT), "Glue"),
        (b'{"schema":null,"payload":' + EVENT + b"}", "schemas.enable=false"),
    ],
)
def test_other_wrappings_are_named_too(value, cause):
    dead = read(value)
    assert (cause in dead.letter.error, dead.halts, dead.kept) == (True, "R-1", value)


@pytest.mark.parametrize(
    ("key", "action"),
    [
        (b"R-1", "R-1"),
        (frame(b'"R-1"'), "R-1"),
        (frame(b"184"), "184"),
        (frame(b"\x06R-1"), "R-1"),
        (frame(b"\x02\x06R-1"), "R-1"),
        (frame(b"\xc8\x01" + b"x" * 100), "x" * 100),
        (frame(b"\x00\x0a\x03R-1"), "R-1"),
        (b'{"schema":{"type":"string"},"payload":"R-1"}', "R-1"),
        (frame(b"\x06R-1\x04eu"), None),
    ],
)
def test_a_value_that_cannot_be_read_holds_the_action_in_its_key(key, action):
    assert read(frame(AVRO), key).halts == action


def test_a_schema_named_in_the_headers_is_explained_unless_the_value_is_an_event():
    headers = [("__value_schema_id", b"\x01" + GUID), ("__key_schema_id", b"\x01" + GUID)]
    dead = read(AVRO, b"\x06R-1", headers)
    assert ("Schema Registry" in dead.letter.error, dead.halts) == (True, "R-1")
    assert read(EVENT, headers=headers).subject == "R-1"


def test_framed_data_in_binary_mode_holds_the_subject_in_the_headers():
    headers = [("ce_id", b"1"), ("ce_type", b"attempt.succeeded"), ("ce_subject", b"R-1")]
    dead = read(frame(AVRO), b"other", headers)
    assert ("Schema Registry" in dead.letter.error, dead.halts) == (True, "R-1")


def test_what_only_looks_like_a_wrapping_is_left_alone():
    assert read(json.dumps({"schema": 1, "payload": 2} | json.loads(EVENT)).encode()).subject == "R-1"
    assert "Schema Registry" not in read(EVENT.decode().encode("utf-16-be")).letter.error


def test_a_framed_message_on_the_topic_stops_its_action_and_is_kept_as_it_came(site):
    site.create_topics()
    site.send(plans("R-1", "R-2"))
    site.send([frame(EVENT, 34)])
    site.send([frame(AVRO)], key=frame(b"\x06R-2"))
    assert site.consume(status=3) == (2, 0, 2)
    assert [case[2] for case in cases(site.store).values()] == ["unreadable_event"] * 2
    letter, kept = read_dead_letter(stored(site.store)[-1].body)
    assert "Schema Registry frame" in letter.error and kept == frame(AVRO)
