import json
from datetime import datetime, timedelta, timezone

import pytest
from msgspec.structs import replace

from consumers.importers.files import MAX_FILE_BYTES, read_runs
from tests.consumers.importers.histories import StepFunctions, Temporal, charged_twice


def retried():
    return StepFunctions().task(1.25, "Charge", "TimedOut", "Succeeded").end(9)


def read(tmp_path, engine, content):
    path = tmp_path / "history.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_runs(engine, [path])


def joined(*documents):
    return "\n".join(json.dumps(each, indent=1) for each in documents).encode()


FORMS = {
    "newest first": lambda events: {"events": events[::-1]},
    "API response": lambda events: {"history": {"events": events}, "nextPageToken": None},
    "bare list": lambda events: events,
    "list of one": lambda events: [{"events": events}],
    "list of pages": lambda events: [{"events": events[:3], "nextToken": "t"}, {"events": events[3:]}],
    "joined pages": lambda events: joined({"events": events[:3], "nextPageToken": "t"}, {"events": events[3:]}),
    "an event a line": lambda events: "".join(json.dumps(event) + "\r\n" for event in events).encode(),
    "byte order mark": lambda events: json.dumps({"events": events}).encode("utf-8-sig"),
    "PowerShell's redirection": lambda events: json.dumps({"events": events}).encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("engine", "history"), [("temporal", charged_twice), ("stepfunctions", retried)])
def test_each_form_of_a_file_gives_the_same_run(tmp_path, engine, history, form):
    (plain,), _ = read(tmp_path, engine, {"events": history().events})
    assert [attempt.number for attempt in plain.steps[0].attempts] == [1, 2]
    assert read(tmp_path, engine, FORMS[form](history().events)) == ([plain], [])


@pytest.mark.parametrize(
    "spell",
    [
        lambda time: time.timestamp(),
        lambda time: int(time.timestamp() * 1000),
        lambda time: str(time.astimezone(timezone(timedelta(hours=-7)))),
        lambda time: {"seconds": str(int(time.timestamp())), "nanos": time.microsecond * 1000},
    ],
)
def test_each_spelling_of_a_time_gives_the_same_run(tmp_path, spell):
    events = [{**each, "timestamp": spell(datetime.fromisoformat(each["timestamp"]))} for each in retried().events]
    assert read(tmp_path, "stepfunctions", events) == read(tmp_path, "stepfunctions", retried().events)


def test_a_file_may_hold_several_histories(tmp_path):
    runs, _ = read(tmp_path, "temporal", [{"events": Temporal(name).end(1).events} for name in "ab"])
    assert [run.id for run in runs] == ["a:run-1", "b:run-1"]


def test_a_folder_gives_the_latest_export_of_each_run(tmp_path):
    (tmp_path / "march").mkdir()
    whole = charged_twice().save(tmp_path / "march" / "b.JSON")
    charged_twice().save(tmp_path / "a.json", 2)
    charged_twice().save(tmp_path / "z.json", 4)
    for name in ("notes.txt", "._a.json"):
        (tmp_path / name).write_text("not a history")
    (run,), errors = read_runs("temporal", [tmp_path])
    assert (run.file, run.status, errors) == (str(whole), "completed", [])


def test_two_executions_that_cannot_be_told_apart_are_not_merged(tmp_path):
    first = retried().save(tmp_path / "a.json")
    StepFunctions().task(1, "Charge", "Failed").save(tmp_path / "b.json")
    (run,), (error,) = read_runs("stepfunctions", [tmp_path])
    assert run.file == str(first)
    assert f"b.json: it starts exactly as {first} does" in error


def test_an_execution_is_known_by_its_start_and_input(tmp_path):
    (one,), _ = read(tmp_path, "stepfunctions", StepFunctions("a").events)
    (other,), _ = read(tmp_path, "stepfunctions", StepFunctions("b").events)
    assert one.id == "20250302T090000Z-61a1625f1442f1d9"
    assert other.id != one.id
    assert replace(other, id=one.id) == one


EVENTS = charged_twice().events


def changed(index, **members):
    return [{**event, **members} if n == index else event for n, event in enumerate(EVENTS)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"events": EVENTS[:4], "nextPageToken": "t"}, "a page is missing: a next-page token"),
        ({"events": EVENTS[3:]}, "a page is missing: events 1 to 3 are not there"),
        (EVENTS[:2] + EVENTS[3:], "a page is missing: event 3 is not there"),
        ({"events": EVENTS + EVENTS}, "two events in one list have the same eventId"),
        (retried().events, "it is a Step Functions history; use `rledger import stepfunctions`"),
        ({"id": "1", "type": "action.prepared", "subject": "R-1"}, "use `rledger ingest`"),
        ({"executions": []}, "it is not a Temporal history"),
        ({"events": [1]}, "it is not a Temporal history"),
        ({"events": []}, "it holds no events"),
        (b"", "it holds no events"),
        (b"Progress:\n  ID  Time  Type", "it is not JSON"),
        (json.dumps(EVENTS).encode()[:-20], "it is not JSON"),
        (b'{"a": "\xe9"}', "it is not JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (changed(1, eventId="two"), "eventId is 'two', not a whole number"),
        (changed(1, eventTime="2025-03-02T09:00:00"), "event 2 has the time '2025-03-02T09:00:00'"),
        (changed(1, eventTime=1e300), "event 2 has the time"),
        (changed(1, activityTaskScheduledEventAttributes={}), "event 2 (activityTaskScheduled): Object missing"),
        (changed(1, activityTaskScheduledEventAttributes=None), "event 2 has no"),
        (changed(2, activityTaskStartedEventAttributes={"scheduledEventId": 1}), "which schedules no activity"),
        (Temporal(originalExecutionRunId="").events, "no originalExecutionRunId"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message_that_names_it_and_the_cause(tmp_path, content, message):
    runs, (error,) = read(tmp_path, "temporal", content)
    assert runs == []
    assert error.startswith(str(tmp_path / "history.json"))
    assert message in error


def test_a_missing_file_an_empty_folder_and_a_huge_file_are_named(tmp_path):
    (tmp_path / "empty").mkdir()
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    _, errors = read_runs("temporal", [tmp_path / name for name in ("gone.json", "empty", "huge.json")])
    assert [error.split(": ", 1)[1] for error in errors] == [
        "No such file or directory",
        "the folder has no .json, .jsonl, .ndjson file",
        "it is larger than 128 MiB; save one history a file",
    ]
