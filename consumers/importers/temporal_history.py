"""The parts of a Temporal history that the importer reads. Inputs, results, headers and messages are not among them."""

from base64 import b64decode
from typing import Annotated, Any

from msgspec import Meta, Struct, convert, json

from consumers.importers.runs import Timestamp

Count = Annotated[int, Meta(ge=0, lt=2**31)]


class _Message(Struct, rename="camel", kw_only=True):
    pass


class Named(_Message):
    name: str


class Timeout(_Message):
    timeout_type: str | int = 0

    @property
    def before_start(self) -> bool:
        return self.timeout_type in (2, "ScheduleToStart", "TIMEOUT_TYPE_SCHEDULE_TO_START")


class Failure(_Message):
    timeout_failure_info: Timeout | None = None
    cause: "Failure | None" = None


class RunStarted(_Message):
    workflow_type: Named | None = None
    workflow_id: str | None = None
    original_execution_run_id: str | None = None
    attempt: Count = 1


class WorkflowTaskFailed(_Message):
    new_run_id: str | None = None  # set by a reset


class Scheduled(_Message):
    activity_type: Named


class Started(_Message):
    scheduled_event_id: int
    attempt: Count = 1
    last_failure: Failure | None = None


class Closed(_Message):
    scheduled_event_id: int
    failure: Failure | None = None


class Marker(_Message):
    marker_name: str = ""
    details: dict[str, Any] | None = None
    failure: Failure | None = None


class Event(_Message):
    event_id: int
    event_time: Timestamp
    # From the key `<kind>EventAttributes`, which every client spells alike. They differ on `eventType`.
    kind: str = ""
    attributes: dict[str, Any] = {}


def event(raw: dict[str, Any]) -> Event:
    name = next((key for key, value in raw.items() if key.endswith("EventAttributes") and value is not None), "")
    members = {"kind": name.removesuffix("EventAttributes"), "attributes": raw.get(name, {})}
    return convert({**raw, **members}, Event, strict=False)


class LocalActivity(Struct):
    kind: str
    attempt: Count
    backoff: Any = None  # if set, it will be retried, and a later marker is for the same activity


def local_activity(marker: Marker) -> LocalActivity | None:
    """What the SDK noted in a local activity's marker; None if that is encrypted, or in a form that we do not know."""
    details = marker.details or {}
    try:
        if "type" in details:  # Java
            meta = _payload(details["meta"])
            noted = _payload(details["type"]), meta["atpt"], meta.get("backoff")
        elif "ActivityType" in (data := _payload(details["data"])):  # Go
            noted = data["ActivityType"], data["Attempt"], data.get("Backoff")
        else:  # the SDKs built on Core: Python, TypeScript, .NET, Ruby
            noted = data["activity_type"], data["attempt"], data.get("backoff")
        return convert(dict(zip(("kind", "attempt", "backoff"), noted, strict=True)), LocalActivity)
    except (LookupError, TypeError, ValueError):
        return None


def _payload(payloads: Any) -> Any:
    if isinstance(payloads, list):  # the HTTP API's shorthand
        return payloads[0]
    data = payloads["payloads"][0]["data"]
    return json.decode(b64decode(data)) if isinstance(data, str) else data
