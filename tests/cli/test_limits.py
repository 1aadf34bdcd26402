"""Each stated limit, from both sides, in a process that may have 1 GiB."""

import json
import resource
import subprocess
from hashlib import sha256

import pytest

from ledger.rules.events.types import MAX_DEPTH, MAX_EVENT_BYTES, MAX_NAME, MAX_RECORDS, MAX_STEPS
from tests.cli.running import failed
from tests.story import event


def capped(shell, *words, input=b"", status=0, memory=2**30):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    done = subprocess.run(shell.argv(*words), input=input, capture_output=True, preexec_fn=cap)
    assert done.returncode == status and b"Traceback" not in done.stderr, done.stderr
    return done.stdout.decode(), done.stderr.decode()


def of_size(size, action, item=b'"text",'):
    start = event("0", "action.prepared", {"input": []}, action=action, id="plan").split(b"[]")
    room = size - len(b"[0]".join(start))
    return (b"[" + (item * (room // len(item))).ljust(room) + b"0]").join(start)


def of_depth(levels, action):
    nested = b"[" * (levels - 2) + b"]" * (levels - 2)
    return event("0", "action.prepared", {"input": []}, action=action).replace(b"[]", nested)


def of_name(length, action):
    return event("0", "action.prepared", action=action, id="😀" * length)


@pytest.mark.parametrize(
    ("make", "limit", "why"),
    [
        (of_size, MAX_EVENT_BYTES, "has 1,048,577 bytes, and the limit is 1,048,576"),
        (of_depth, MAX_DEPTH, "more than 64 levels"),
        (of_name, MAX_NAME, "at most 255 characters"),
    ],
)
def test_an_event_at_a_limit_is_taken_and_one_past_it_is_a_dead_letter(shell, make, limit, why):
    past = make(limit + 1, "past")
    said, errors = capped(shell, "ingest", "-", input=make(limit, "at") + b"\r\n" + past, status=3)
    assert said == "1 recorded (0 refused), 0 duplicates, 1 dead letter\n" and why in errors
    assert shell.json("show", "at")["state"] == "ready"
    assert [each["id"] for each in shell.json("dead-letters")] == [sha256(past).hexdigest()[:16]]


@pytest.mark.soak
def test_events_full_of_numbers_do_not_pile_up_in_memory(shell):
    events = b"\n".join(of_size(MAX_EVENT_BYTES, f"A{n}", b"0.5,") for n in range(40))
    assert capped(shell, "ingest", "-", input=events)[0].startswith("40 recorded")


def test_a_case_too_large_for_the_memory_is_one_line(shell):
    shell("ingest", "-", input=b"\n".join(of_size(2**20, "A", b"0.5,").replace(b"plan", b"%04d" % n) for n in range(8)))
    _, errors = capped(shell, "show", "A", status=1, memory=200 * 2**20)
    assert errors == "Error: out of memory; what was recorded is kept, so run this again with more\n"


def ruling(shell, kind, **data):
    capped(shell, "ingest", "-", input=event(None, kind, data))
    return json.loads(shell("export", "A").stdout.splitlines()[-1])["ruling"]


def test_an_action_of_the_most_steps_works_and_reads_short(shell):
    steps = [{"name": f"s{n}"} for n in range(MAX_STEPS)]
    done = [("0:01", "attempt.succeeded", {"step": f"s{n}", "attempt": 1}) for n in range(500)]
    shell.tell("A", ("0", "action.prepared", {"steps": steps, "open": True}), *done)
    assert ruling(shell, "attempt.requested", step="s500", attempt=1) == "granted"
    said, _ = capped(shell, "show", "A")
    assert len(said.splitlines()) < 100 and "s500: in_flight" in said and "retry 's500'" in said
    assert "Steps not shown: 500 confirmed, 490 pending" in said
    assert len(shell.json("show", "A")["steps"]) == MAX_STEPS
    shell.tell("A", (None, "attempt.succeeded", {"step": "s500", "attempt": 1}), (None, "step.added", {"name": "more"}))
    assert ruling(shell, "attempt.requested", step="s501", attempt=1) == "action_full"
    assert ruling(shell, "decision.made", actor="ops", choice="cancel", reason="too long") == "granted"


@pytest.mark.soak
def test_an_action_of_the_most_records_works_and_reads_short(shell):
    start = [("0", "action.prepared", {}), *failed(error="not_sent")]
    notes = [("0:41", "note.added", {"actor": "ops", "text": "x"})] * (MAX_RECORDS - len(start) - 1)
    asked = [("1:00", "attempt.requested", {"attempt": 2}), ("1:01", "attempt.failed", {"attempt": 2, "status": 429})]
    lines = [*start, *notes, *asked, ("2:00", "attempt.requested", {"attempt": 3})]
    said, _ = capped(shell, "ingest", "-", input=b"\n".join(event(*line) for line in lines))
    assert said.startswith("50,002 recorded (1 refused)")
    said, _ = capped(shell, "show", "A")
    assert said.startswith("A  needs_decision (action_full)") and len(said.splitlines()) < 40
    said, _ = capped(shell, "replay", "A")
    assert said.count(": granted") == 2
    assert "REFUSED, action_full" in said
    assert "granted" in capped(shell, "decide", "A", "cancel", "--actor", "ops", "--reason", "too long", "--json")[0]


def test_long_values_and_many_exceptions_are_cut_short_and_say_so(shell):
    raised = [("0:01", "exception.raised", {"code": f"c{n}", "category": "business"}) for n in range(30)]
    last = ("0:02", "exception.raised", {"code": "sanctioned", "category": "policy"})
    shell.tell("A", ("0", "action.prepared", {"input": "x" * 100_000}), *raised, last)
    said = shell("show", "A").stdout
    assert len(said) < 10_000 and "… (98,000 more characters, which --json has)" in said
    assert "Exceptions not shown: 21." in said and "resolve --code sanctioned" in said and "c29" not in said


@pytest.mark.parametrize(
    ("words", "status", "why"),
    [
        ("contracts check", 1, "at most 1,048,576 bytes"),
        ("plan", 2, "at most 64 KiB"),
        ("verify", 1, "more than 33,554,432 bytes"),
        ("restore", 1, "more than 33,554,432 bytes"),
        ("verify --checkpoint", 1, "more than 8,388,608 bytes"),
        ("import temporal", 1, "larger than 128 MiB"),
    ],
)
def test_an_endless_file_is_refused(shell, words, status, why):
    assert why in "".join(capped(shell, *words.split(), "/dev/zero", status=status))


def test_an_endless_properties_file_is_refused(shell):
    assert "no properties file" in capped(shell, "--kafka-config", "/dev/zero", "consume", status=1)[1]


@pytest.mark.parametrize(("words", "status"), [("contracts check -", 1), ("plan -", 2)])
@pytest.mark.parametrize("form", ["{}a = 1", "[{}a]", "x = {{ y = 1, {}a = 1 }}"])
def test_a_toml_key_of_endless_parts_is_refused(shell, words, status, form):
    text = form.format("""a . "b".'c'.""" * 5_000)
    assert "more than 64 parts" in shell(*words.split(), input=text, status=status).stderr
