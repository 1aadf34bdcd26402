"""An alert as it is sent: JSON for programs, or Slack's format. It names causes and owners, never a case's data."""

from typing import Any
from urllib.parse import quote

from consumers.alerts.news import Alert
from ledger.rules import reasons
from ledger.rules.events.times import stamp
from projections.metrics.figures import duration
from projections.queries.blocker_summaries import BlockerSummary

_DEFAULT_CONSOLE = "http://127.0.0.1:8080"
_HEADLINES = {
    "blocker.opened": "New blocker",
    "blocker.handed_over": "Handed over to the backup",
    "blocker.escalated": "Escalated",
    "blocker.closed": "Cleared",
}


def decision_needed(cause: BlockerSummary) -> str:
    if cause.next in ("attempt", "wait"):
        return "Work has stalled. See that its worker is running, or cancel."
    return reasons.of_queued_case(cause.reason, cause.state, by_exception=cause.by_exception).alert


def as_json(alert: Alert, console: str | None) -> dict[str, Any]:
    data: dict[str, Any] = {"reasons": alert.reasons}
    if cause := alert.cause:
        data = {"blocker": cause.id, "reason": cause.reason, "owner": cause.owner, "count": cause.count}
        if alert.kind != "blocker.closed":
            data |= {
                "state": cause.state,
                "next": cause.next,
                "oldest": cause.oldest,
                "oldest_age_seconds": _age(alert, cause),
                "due": cause.due,
                "decision": decision_needed(cause),
            }
    data |= {"text": " ".join(lines(alert)), "link": _link(alert, console)}
    return {"type": alert.kind, "timestamp": alert.time, "data": data}


def as_slack(alert: Alert, console: str | None) -> dict[str, Any]:
    # In `plain_text`, and in `text` with `mrkdwn` off, no name can become a mention, a link or formatting.
    said = [_escaped(line) for line in lines(alert)]
    link = f"<{_escaped(_link(alert, console))}|Open in the console>"
    # A section holds 3,000 characters; a name of 255 takes up to 3,060 once it is quoted.
    footer = [{"type": "mrkdwn", "text": link, "verbatim": True}] if len(link) <= 3000 else []
    sections = [*({"type": "plain_text", "text": line[:3000], "emoji": False} for line in said), *footer]
    return {"text": said[0], "mrkdwn": False, "blocks": [{"type": "section", "text": each} for each in sections]}


def lines(alert: Alert) -> list[str]:
    if (cause := alert.cause) is None:
        return [f"Pause expansion: {'; '.join(alert.reasons)}.", "Add no work until the queue is within its limits."]
    headline = f"{_HEADLINES[alert.kind]}: {cause.id}"
    if alert.kind == "blocker.closed":
        return [f"{headline}.", f"Nothing more is needed from {cause.owner}."]
    cases = "1 case" if cause.count == 1 else f"{cause.count:,} cases"
    return [
        f"{headline} holds {cases}, the oldest for {duration(_age(alert, cause))}.",
        f"Owner: {cause.owner}, due {stamp(cause.due.replace(microsecond=0))}.",
        decision_needed(cause),
    ]


def _age(alert: Alert, cause: BlockerSummary) -> int:
    return max(int((alert.time - cause.oldest).total_seconds()), 0)


def _link(alert: Alert, console: str | None) -> str:
    console = console or _DEFAULT_CONSOLE
    return f"{console}/blocker?id={quote(alert.cause.id, safe='')}" if alert.cause else f"{console}/"


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
