"""The worked case of docs/how-it-works.md, told to a real ledger."""

from contextlib import closing
from datetime import datetime

from tests.cli.running import Shell
from tests.docs.pages import blocks, rows
from tests.story import START, Story

PAGE, ACTION = "docs/how-it-works.md", "INV-77"
STEPS = [{"name": "pay", "destination": "bank", "payload": {"cents": 1200}}, {"name": "notify", "destination": "mail"}]
BY_A_PERSON = {"step": "notify", "actor": "payments", "reason": "an example"}
# The event behind each row of the page's table. None: only time passes.
EVENTS = {
    "08:59:00": ("action.prepared", {"steps": STEPS}),
    "09:00:00": ("attempt.requested", {"step": "pay", "attempt": 1}),
    "09:00:30": ("attempt.failed", {"step": "pay", "attempt": 1, "error": "timeout"}),
    "09:01:00": ("attempt.requested", {"step": "pay", "attempt": 2}),
    "09:02:00": ("readback.recorded", {"step": "pay", "result": "absent"}),
    "09:07:00": ("readback.recorded", {"step": "pay", "result": "absent"}),
    "09:07:10": ("attempt.requested", {"step": "pay", "attempt": 3}),
    "09:07:12": ("attempt.succeeded", {"step": "pay", "attempt": 3, "reference": "TX-5"}),
    "09:08:00": ("attempt.requested", {"step": "notify", "attempt": 1}),
    "09:13:00": None,
    "09:20:00": ("decision.made", {"choice": "retry", **BY_A_PERSON}),
    "09:25:00": ("decision.made", {"choice": "confirm_done", **BY_A_PERSON}),
}


def test_the_worked_case_goes_as_the_page_says(tmp_path):
    (contract,), shell = blocks(PAGE, "toml"), Shell(tmp_path / "ledger.db")
    answers, shown = [], {}
    with closing((story := Story(shell.store, contract, ACTION)).ledger):
        for time, event in EVENTS.items():
            now = f"{START:%Y-%m-%d}T{time}Z"
            seconds = str((datetime.fromisoformat(now) - START).total_seconds())
            ruling = story.tell(seconds, event[0], **event[1]).ruling if event else "recorded"
            shown[time] = shell.json("show", ACTION, "--now", now)
            verdict = [shown[time][name] for name in ("state", "reason", "next")]
            answers.append([time, "" if ruling == "recorded" else ruling, *verdict])
    table = (cells for title, cells in rows(PAGE) if title == "One case from start to end")
    assert answers == [[time, *(cell.strip("`") for cell in said)] for time, _, *said in table]
    assert shown["09:13:00"]["owner"] == "payments"
    assert shown["09:00:30"]["steps"][0]["tries"][0]["settles"] == f"{START:%Y-%m-%d}T09:07:00Z"  # As in the picture.
    assert shown["09:25:00"]["breaches"] == []
