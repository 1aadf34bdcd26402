"""The short cut in reading an event must give the same event, or the same error, as the general way."""

import random
from base64 import b64encode

import pytest
from msgspec.structs import fields

from ledger.rules.events import decode
from ledger.rules.events.formats import FORMAT
from ledger.rules.events.types import TYPES, StepSpec
from ledger.rules.events.values import to_json
from tests.histories import history

# JSON as text, so that it can be invalid, or spelt in ways that no encoder would choose.
ODD = [
    *b"null true false 0 -0 -0.0 1 7 -1 1.0 1.50 0.1 1e2 1e999 1e-999 1e99999999999999999999 NaN 01 [] {}".split(),
    *b'[1] ["a"] ["a",null] [[]] {"a":1} {"a":"b"} {"a":null} {"a":1.10} {"":"b"} {"a":1,"a":2}'.split(),
    *b'"" "a" "A" "1" "found" "FOUND" "Timeout" "none" "None" "high" "policy" "hold" "Hold" "$a" "$ledger"'.split(),
    *rb'"a\n" "\u0000" "\u007f" "\u0085" "\u00a0" "\ud800" "\ud83d\ude00" "\u0061" "\x" "\u0130"'.split(),
    *(b'"\xff"', b'"\x7f"', b'"\n"', '"é"'.encode(), '"\x9f"'.encode(), b'" "', b"9" * 20, b"9" * 400, b"9" * 5000),
    *(b'"%s"' % (letter.encode() * count) for letter in "aé" for count in (255, 256, 1275, 1276)),
    *(b"[" * levels + b"]" * levels for levels in (61, 62, 63, 64, 65, 5000)),
    *b'"2026-03-02T09:00:00Z" "2026-03-02T09:00:00" "2026-03-02t09:00:00.1234567+01:00" "2026-03-02"'.split(),
    *rb'"0001-01-01T00:00:00+23:00" "9999-12-31T23:59:59-23:00" "2026-03-02T09:00:00\u005a"'.split(),
    *(b'"attempt.failed"', b'"com.acme.Attempt.Failed"', b'"%s"' % b64encode(b'{"attempt":1}')),
]
STEP = {"name": b'"s"'}
REQUIRED = {
    **STEP,
    "attempt": b'"1"',
    "destination": b'"d"',
    "result": b'"found"',
    "code": b'"c"',
    "category": b'"policy"',
    "actor": b'"ops"',
    "text": b'"t"',
    "message": b'"m"',
    "choice": b'"hold"',
    "reason": b'"r"',
    "model_calls": b"1",
    "payload": b"{}",
    "fields": b"{}",
    "sources": b"{}",
}
ENVELOPE = ("id", "type", "subject", "source", "time", "data", "data_base64", "specversion", "datacontenttype", "x")


def json_object(*members):
    return b"{%s}" % b",".join(b"%s:%s" % (to_json(name), value) for name, value in members)


def body_of(kind, in_data=(), in_envelope=()):
    """A valid event, and after its own members these others, which may repeat their names."""
    required = [(each.encode_name, REQUIRED[each.encode_name]) for each in fields(kind) if each.required]
    data = json_object(*required, *in_data)
    return json_object(("id", b'"e"'), ("type", to_json(kind.TYPE)), ("subject", b'"A"'), ("data", data), *in_envelope)


def names_in(kind):
    return [*(each.encode_name for each in fields(kind)), "x"]


def each_odd_value_in_each_place():
    for value in ODD:
        for kind in TYPES.values():
            yield from (body_of(kind, [(name, value)]) for name in names_in(kind))
        for name in names_in(StepSpec):
            step = json_object(*STEP.items(), (name, value))
            yield body_of(TYPES["action.prepared"], [("steps", b"[%s]" % step)])
            yield body_of(TYPES["decision.made"], [("with", step)])
        for name in ENVELOPE:
            yield body_of(TYPES["attempt.failed"], in_envelope=[(name, value)])
            yield b'{"%s":%s,' % (name.encode(), value) + body_of(TYPES["attempt.failed"])[1:]


def random_bodies(seed):
    chance = random.Random(seed)
    kind = chance.choice([*TYPES.values()])
    in_data = [(chance.choice(names_in(kind)), chance.choice(ODD)) for _ in range(chance.randint(0, 3))]
    in_envelope = [(chance.choice(ENVELOPE), chance.choice(ODD)) for _ in range(chance.choice([0, 0, 1, 2]))]
    for body in (body_of(kind, in_data, in_envelope), *(body for run in history(seed, "A") for body in run)):
        place = chance.randrange(len(body))
        other = chance.choice([b"", b" ", b"\xef\xbb\xbf", chance.randbytes(1), chance.choice(ODD)])
        yield from (body, body[:place], other + body, body + other)
        yield body[:place] + other + body[place + chance.randint(0, 2) :]


def readings(body):
    """As text, because == would take 1.5 for 1.50, and one zone for another."""
    found = []
    for read in (decode.read_event, lambda body: decode.read_stored_event(body, FORMAT)):
        try:
            found.append(repr(read(body)))
        except decode.UnreadableError as error:
            found.append(f"unreadable: {error}")
    return found


def compare(bodies):
    """Returns how many took the short cut."""
    bodies = list(bodies)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decode, "_usual_event", lambda _: None)
        expected = list(map(readings, bodies))
    for body, general in zip(bodies, expected, strict=True):
        assert readings(body) == general, body
    return sum(decode._usual_event(body) is not None for body in bodies)


def test_odd_values_are_read_alike():
    assert compare(each_odd_value_in_each_place()) > 2000


def test_random_and_damaged_events_are_read_alike(size):
    assert sum(compare(random_bodies(seed)) for seed in range(size(quick=100, full=1000))) > 2000


def test_the_comparison_notices_a_word_that_only_tidying_would_change(monkeypatch):
    monkeypatch.setattr(decode, "_WORDS", decode._WORDS | {"message"})
    with pytest.raises(AssertionError, match="message"):
        compare(each_odd_value_in_each_place())
