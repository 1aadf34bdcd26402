"""What a record says, in plain words. `summaries.py` has the shorter form that the command line prints."""

from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from ledger.rules.events import types as events
from ledger.rules.events.times import in_utc, stamp_rounded_up
from ledger.rules.state.attempts import error_of
from projections.case.summaries import summary
from projections.case.words.titles import as_words, capitalised, choice_title

_MOST_NAMED = 10
_ERRORS = {
    "timeout": "no answer came in time",
    "not_sent": "it could not be sent",
    "rate_limited": "the destination was too busy",
    "invalid": "its details were not accepted",
    "permission": "access was denied",
    "policy": "a policy forbade it",
    "conflict": "it clashed with something else",
    "server_error": "the destination had a fault",
    "pending": "the destination had not finished",
    "unknown": "the cause is not known",
}
_RESULTS = {
    "found": "it is there",
    "absent": "it is not there",
    "pending": "it is still under way",
    "mismatch": "it is there, but not as planned",
    "inconclusive": "no clear answer",
    "reversed": "it was reversed",
    "missing": "it is missing",
}
OUTCOMES = {
    "succeeded": "succeeded",
    "no_effect": "had no effect",
    "in_flight": "is running",
    "in_doubt": "may have worked",
    "ruled_out": "was found to have left nothing",
    "unclear": "gave no clear result",
}
EFFECTS = {
    "none": "Changes nothing",
    "read": "Only reads",
    "reversible": "A change that can be undone",
    "record": "Makes or changes a record",
    "notification": "A message",
    "payment": "A payment",
}


class Line(Struct, frozen=True):
    text: str
    table: Any = None
    dead_letter: str | None = None


def line(data: events.Data) -> Line:
    match data:
        case events.AboutAttempt():
            return Line(f"Attempt {data.attempt}{_of(data.step)} {_attempt(data)}")
        case events.Readback():
            return Line(f"{_checker(data)}{_of(data.step, 'on')}: {finding(data.result, data.matches)}", data.observed)
        case events.Decision():
            return Line(_decision(data), data.with_.payload if data.with_ else data.fields)
        case events.Prepared() if data.statement:
            return Line(f"No action explains {statement_place(data.statement)}")
        case events.Prepared():
            steps = [each.name for each in data.plan if each.name != "main" or len(data.plan) > 1]
            return Line(f"The workflow “{data.workflow}” planned {listed(steps) if steps else 'this action'}")
        case events.StepSpec():
            return Line(f"The step “{data.name}” was added", data.payload)
        case events.Rerun():
            return Line(f"A second request{_of(data.step, 'for')} had other details, and was not sent", data.payload)
        case events.SourceChanged():
            return Line("Something that the plan was made from has changed", data.sources)
        case events.Raised():
            return Line(
                f"The workflow reported “{as_words(data.code)}”" + (f": {data.message}" if data.message else "")
            )
        case events.Provided():
            return Line("Information was provided", data.fields)
        case events.Review():
            answers = {as_words(name): value for name, value in asdict(data).items() if value is not None}
            return Line(f"{answers.pop('Actor')} reviewed the incident", answers)
        case events.Unreadable():
            return Line("A message about this action could not be read", dead_letter=data.sha256[:16])
    return Line(_other(data))


def _other(data: events.Data) -> str:
    match data:
        case events.Note():
            return f"{data.actor} noted: “{data.text}”"
        case events.Erased():
            return f"{data.actor} erased the details ({data.why})"
        case events.ResourceHolder() if data.holder:
            return f"“{data.holder}” has the resource"
        case events.SharedReference():
            return f"The step {summary(data)}"
        case events.Restored():
            return "The ledger was restored from a backup, so earlier checks must be made again"
        case events.Submitted():
            return "Handed over to run in the background"
        case events.Sealed():
            return "The workflow will add no more steps"
    return capitalised(summary(data))


def listed(names: Any) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def finding(result: str, references: Any) -> str:
    return _RESULTS[result] + (f" ({listed(references)})" if references else "")


def error_words(error: str) -> str:
    return _ERRORS.get(error) or error.replace("_", " ")


def statement_place(statement: events.FromStatement) -> str:
    rows = statement.rows
    place = f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:_MOST_NAMED]))} of " if rows else ""
    return f"{place}the statement “{statement.file}”"


def _of(step: str | None, word: str = "of") -> str:
    return f" {word} “{step}”" if step not in (None, "main") else ""


def _checker(data: events.Readback) -> str:
    if data.statement:
        return f"According to {statement_place(data.statement)}"
    return f"A message from “{data.callback.source}”" if data.callback else "A check"


def _attempt(data: events.AboutAttempt) -> str:
    match data:
        case events.Requested():
            return "asked to begin"
        case events.Started():
            return "began"
        case events.Succeeded():
            return "succeeded" + (f", with the reference “{data.reference}”" if data.reference else "")
        case events.Failed():
            details = ", ".join(filter(None, [f"HTTP {data.status}" if data.status else None, data.message]))
            return f"ended without success: {error_words(error_of(data))}" + (f" ({details})" if details else "")
    return "was still running"


def _decision(data: events.Decision) -> str:
    begins = data.controls and data.controls.not_before
    title = "Undo the extra one" if data.choice == "compensate" and data.reference else choice_title(data.choice)
    parts = [
        f"{data.actor} chose “{title}”{_of(data.step, 'for')}",
        data.reference and f"with the reference “{data.reference}”",
        data.with_ and f"by the step “{data.with_.name}”",
        data.to and f"to “{data.to}”",
        data.cause and f"as “{data.cause}”",
        data.needs and f"namely {listed(data.needs)}",
        data.new_key and "with a new key",
        begins and f"to begin from {stamp_rounded_up(in_utc(begins))}",
        data.statement and f"going by {statement_place(data.statement)}",
    ]
    return f"{', '.join(str(each) for each in parts if each)}. Their reason: “{data.reason}”"
