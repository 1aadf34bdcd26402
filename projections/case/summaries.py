"""What an event says, in one line."""

from msgspec.structs import asdict

from ledger.rules.events import types as events
from ledger.rules.events.times import in_utc, stamp
from ledger.rules.events.values import Fields, to_json
from ledger.rules.state.attempts import error_of

_MOST_ROWS = 10


def summary(data: events.Data) -> str:
    match data:
        case events.AboutAttempt():
            return f"{data.step}: attempt {data.attempt} {_attempt(data)}"
        case events.Readback():
            said = _words(f"{data.step}: readback {data.result}", ", ".join(data.matches), _pairs(data.observed))
            said = _words(said, data.callback and f"(the callback {data.callback.id} of {data.callback.source})")
            return _resting_on(said, data.statement)
        case events.Decision():
            return _resting_on(f"decision by {data.actor}: {_choice(data)} ({data.reason})", data.statement)
        case events.Prepared() if data.statement:
            return _resting_on("an effect that no step explains", data.statement)
        case events.Prepared():
            steps = ", ".join([*(step.name for step in data.plan), *(["more to come"] if data.open else [])])
            return f"prepared by workflow {data.workflow}: {steps}"
        case events.StepSpec():
            return f"step {data.name} added, to {data.destination}"
        case events.Rerun():
            return f"{data.step}: a rerun gave another payload, which is not sent: {to_json(data.payload).decode()}"
        case events.SourceChanged():
            return f"source changed: {_pairs(data.sources)}"
        case events.Raised():
            return _words(f"exception {data.code} raised", data.message and f"({data.message})")
        case events.Provided():
            return f"provided {_pairs(data.fields)}"
        case events.Usage():
            return f"model calls: {data.model_calls:,}"
        case events.Note():
            return f"{data.actor} noted: {data.text}"
        case events.Review():
            return _words(f"{data.actor} reviewed the incident", _pairs(asdict(data) | {"actor": None}))
        case events.Unreadable():
            return f"dead letter {data.sha256[:16]}: {data.error}"
        case events.Erased():
            return f"{data.actor} erased the events ({data.why})"
        case events.ResourceHolder():
            return f"{data.holder} has the resource" if data.holder else "the resource is free"
        case events.OverLimit():
            return f"beyond the resource's limit of {data.limit:,} in {data.period}, after {', '.join(data.others)}"
        case events.SharedReference():
            return _shared(data)
        case events.Restored():
            return f"the store was restored, so answers up to record {data.after} do not count for ask_first"
        case events.Submitted():
            return "submitted, so a runner may carry it on"
        case events.RunStarted():
            return "a new runner began a run"
        case events.RunFailed():
            return f"the workflow's function failed: {data.message}"
        case events.Sealed():
            return "the plan is sealed"
    raise NotImplementedError(f"the event {data.TYPE} has no summary")


def statement_words(statement: events.FromStatement) -> str:
    """Where in which statement, as in: march.csv, row 7 (debit B-1 booked 2026-03-02), sha256 5f0c1f0e6b1d."""
    rows, start = statement.rows, statement.covers_from
    listed = ", ".join(map(str, rows[:_MOST_ROWS])) + ", …" * (len(rows) > _MOST_ROWS)
    first = _words(statement.direction, statement.reference, statement.booked and f"booked {statement.booked}")
    place = _words(rows and f"row{'s' * (len(rows) > 1)} {listed}", first and f"({first})")
    period = f"complete from {stamp(in_utc(start))}" if start else None
    return ", ".join(filter(None, [statement.file, place, period, f"sha256 {statement.sha256[:12]}"]))


def _resting_on(said: str, statement: events.FromStatement | None) -> str:
    return f"{said}, by the statement {statement_words(statement)}" if statement else said


def _shared(data: events.SharedReference) -> str:
    order = "was struck out of" if data.struck else "was later given to" if data.had_it_first else "already belongs to"
    return _words(
        f"{data.step}: the reference {data.reference} {order} {data.action}",
        data.its_step and f"({data.its_step})",
        "which may have undone it" if data.undone else None,
    )


def _attempt(data: events.AboutAttempt) -> str:
    match data:
        case events.Requested():
            return "asks for a permit"
        case events.Started():
            return "started"
        case events.Succeeded():
            return _words("succeeded", data.reference and f"as {data.reference}")
        case events.Failed():
            details = ", ".join(filter(None, [f"HTTP {data.status}" if data.status else None, data.message]))
            return _words("failed:", error_of(data), details and f"({details})")
    return "is still running"


def _choice(data: events.Decision) -> str:
    return _words(
        data.choice,
        data.step,
        data.code,
        data.cause,
        _pairs(data.fields),
        ", ".join(data.needs),
        data.reference and (f"as {data.reference}" if data.readback else f"reference {data.reference}"),
        data.with_ and f"with {data.with_.name}",
        data.to and f"to {data.to}",
        "under a new key" if data.new_key else None,
        data.controls and data.controls.not_before and f"from {stamp(in_utc(data.controls.not_before))}",
    )


def _words(*parts: object) -> str:
    return " ".join(map(str, filter(None, parts)))


def _pairs(fields: Fields | None) -> str:
    return ", ".join(f"{name}={to_json(value).decode()}" for name, value in (fields or {}).items() if value is not None)
