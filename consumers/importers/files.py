"""Finds whole histories in the files that the engines' CLIs, APIs and UIs save."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, ValidationError

from consumers.importers import stepfunctions, temporal
from consumers.importers.runs import BadHistory, WorkflowRun

MAX_FILE_BYTES = 128 * 2**20  # Parsed, it takes about six times that.
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_SPACE = re.compile(r"\s*")
# Half of a UTF-16 pair, as left by a message that was cut short. Python's parser accepts it, but it cannot be encoded
# later. So `_documents` doubles its backslash, which makes it ordinary text.
_LONE_SURROGATE = re.compile(r"\\(?:\\|ud[89ab]..\\ud[c-f]..|(?P<alone>ud[89a-f]))", re.IGNORECASE)

Event = dict[str, Any]


class Engine(Struct, frozen=True):
    title: str
    id_key: str
    type_key: str
    export_command: str
    read: Callable[[list[Event]], WorkflowRun]

    def recognises(self, event: Event) -> bool:
        return self.id_key in event and self.type_key in event


ENGINES = {
    "temporal": Engine("Temporal", "eventId", "eventTime", "temporal workflow show --output json", temporal.read),
    "stepfunctions": Engine(
        "Step Functions", "id", "timestamp", "aws stepfunctions get-execution-history --output json", stepfunctions.read
    ),
}


class _Page(Struct):
    events: list[Event]
    more: bool = False


def read_runs(engine: str, paths: Iterable[Path]) -> tuple[list[WorkflowRun], list[str]]:
    """The latest export of each run in these files and folders, and a message for each file that cannot be used."""
    runs: dict[str, WorkflowRun] = {}
    errors = []
    for given in paths:
        if not (files := _files(given)):
            errors.append(f"{given}: the folder has no {', '.join(_SUFFIXES)} file")
        for path in files:
            try:
                for run in _read_file(ENGINES[engine], path):
                    runs[run.id] = _later_export(runs.get(run.id, run), run)
            except BadHistory as error:
                errors.append(f"{path}: {error}")
            except OSError as error:
                errors.append(f"{path}: {error.strerror}")
    return list(runs.values()), errors


def _read_file(engine: Engine, path: Path) -> list[WorkflowRun]:
    try:
        pages = [page for document in _documents(path, engine) for page in _pages(document, engine)]
        runs = [engine.read(events) for events in _histories(pages, engine)]
    except RecursionError:
        raise BadHistory("it is nested too deeply to be a history") from None
    except ValidationError as error:
        raise BadHistory(f"it is not a valid {engine.title} history: {error}") from None
    if not runs:
        raise BadHistory(f"it holds no events; export with `{engine.export_command}`")
    for run in runs:
        run.file = str(path)
    return runs


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        each
        for each in path.rglob("*")
        if each.suffix.lower() in _SUFFIXES
        and each.is_file()
        and not any(part.startswith(".") for part in each.relative_to(path).parts)
    )


def _later_export(known: WorkflowRun, other: WorkflowRun) -> WorkflowRun:
    shorter, longer = sorted((other, known), key=lambda run: len(run.event_hashes))
    if longer.event_hashes[: len(shorter.event_hashes)] != shorter.event_hashes:
        raise BadHistory(
            f"it starts exactly as {known.file} does but goes on differently, so they cannot be told apart"
        )
    return longer


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = b"" if path.stat().st_size > MAX_FILE_BYTES else file.read(MAX_FILE_BYTES + 1)
    if max(len(data), path.stat().st_size) > MAX_FILE_BYTES:
        raise BadHistory(f"it is larger than {MAX_FILE_BYTES // 2**20} MiB; save one history a file")
    return data.decode(json.detect_encoding(data))


def _documents(path: Path, engine: Engine) -> Iterator[Any]:
    """One JSON value, or several one after another, as in JSON Lines or pages joined with `cat`."""
    decoder = json.JSONDecoder()
    try:
        text = _LONE_SURROGATE.sub(lambda match: "\\" * bool(match["alone"]) + match[0], _text(path)).strip()
        position = 0
        while position < len(text):
            document, position = decoder.raw_decode(text, position)
            yield document
            position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
    except BadHistory:
        raise
    except ValueError as error:
        raise BadHistory(f"it is not JSON ({error}); export with `{engine.export_command}`") from None


def _pages(value: Any, engine: Engine) -> Iterator[_Page]:
    if isinstance(value, list):
        for item in value:
            yield from _pages(item, engine)
    elif not isinstance(value, dict):
        raise _wrong_format({}, engine)
    elif isinstance(events := _events(value), list):
        more = any(value.get(token) for token in ("nextPageToken", "nextToken", "NextToken"))
        yield _Page([_checked(event, engine) for event in events], more)
    else:
        yield _Page([_checked(value, engine)])


def _events(response: dict[str, Any]) -> object:
    history = response.get("history")
    return (history if isinstance(history, dict) else response).get("events")


def _checked(event: object, engine: Engine) -> Event:
    if not isinstance(event, dict) or not engine.recognises(event):
        raise _wrong_format(event if isinstance(event, dict) else {}, engine)
    if not re.fullmatch("[0-9]{1,18}", str(event[engine.id_key])):
        raise BadHistory(f"an event's {engine.id_key} is {str(event[engine.id_key])[:40]!r}, not a whole number")
    return event


def _wrong_format(event: Event, engine: Engine) -> BadHistory:
    for name, other in ENGINES.items():
        if other.recognises(event):
            return BadHistory(f"it is a {other.title} history; use `rledger import {name}`")
    if {"type", "subject"} <= event.keys() or "specversion" in event:
        return BadHistory(f"it holds CloudEvents, not a {engine.title} history; use `rledger ingest`")
    return BadHistory(
        f"it is not a {engine.title} history, whose events each have `{engine.id_key}` and `{engine.type_key}`; "
        f"export with `{engine.export_command}`"
    )


def _histories(pages: list[_Page], engine: Engine) -> Iterator[list[Event]]:
    """Join pages into histories, oldest event first. An event number that comes again begins another history."""
    events: dict[int, Event] = {}
    has_last_page = False
    for page in pages:
        numbered = {int(event[engine.id_key]): event for event in page.events}
        if len(numbered) < len(page.events):
            raise BadHistory(f"two events in one list have the same {engine.id_key}")
        if not events.keys().isdisjoint(numbered):
            yield _complete_history(events, has_last_page)
            events, has_last_page = {}, False
        events |= numbered
        has_last_page |= not page.more
    if events:
        yield _complete_history(events, has_last_page)


def _complete_history(events: dict[int, Event], has_last_page: bool) -> list[Event]:
    advice = "export the whole history, or join all its pages in one file"
    numbers = sorted(events)
    for expected, number in enumerate(numbers, 1):
        if number != expected:
            gap = f"event {expected} is" if number <= expected + 1 else f"events {expected} to {number - 1} are"
            raise BadHistory(f"a page is missing: {gap} not there; {advice}")
    if not has_last_page:
        raise BadHistory(
            f"a page is missing: a next-page token (nextToken, nextPageToken) follows event {numbers[-1]}; {advice}"
        )
    return [events[number] for number in numbers]
