"""Each example in docs/rules.md, told to a real ledger. The page's section on the examples explains the notation."""

import json
import re
from contextlib import closing, suppress
from itertools import pairwise

import pytest

from tests.cli.running import Shell
from tests.docs.pages import rows, tokens
from tests.story import START, Story

PAGE, ACTION = "docs/rules.md", "INV-1"
PAY = {"name": "pay", "destination": "bank", "payload": {"cents": 1200}, "effect": "payment"}
BARE_WORD = {"attempt": "attempt", "readback": "result", "decision": "choice"}
LINE = re.compile(r"(\d\d):(\d\d:\d\d) +(.+?) +-> (.+)")


def examples():
    title = None
    for token, following in pairwise(tokens(PAGE)):
        if token.type == "heading_open":
            title = following.content
        elif token.type == "fence":
            assert token.info == "history", f"the block under {title!r} would not be run"
            yield pytest.param(token.content, id=title)


def settings(example, label):
    return re.findall(rf"(?m)^{label} +(.*)", example)


def contract_of(example):
    keys = dict(line.split(" = ", 1) for line in settings(example, "contract"))
    keys.setdefault("destinations.bank.lookup", '"authoritative"')
    return "".join(f"{key} = {value}\n" for key, value in keys.items())


def data_of(kind, words):
    family = kind.partition(".")[0]
    data = {"step": "pay"} if family in BARE_WORD else {}
    if family == "decision":
        data |= {"actor": "ops", "reason": "an example"}
    for word in words:
        name, _, value = word.partition("=") if "=" in word else (BARE_WORD[family], "", word)
        with suppress(ValueError):
            value = json.loads(value)
        data[name] = value
    return data


def part(name, shown):
    """One further part of the verdict, as the page writes it."""
    value = shown["steps"][0]["key"] if name == "key" else shown[name]
    return f"{name} {value or 'empty'}".replace(f"{START:%Y-%m-%d}T", "").removesuffix("Z")


def answers(example, store):
    """For each line: what the page says, and what the ledger says. No ruling, reason or breach can be left out."""
    story, shell, breaches = Story(store, contract_of(example), ACTION), Shell(store), []
    names = "".join(settings(example, "steps")).split(", ")
    with closing(story.ledger):
        story.tell("0:00", "action.prepared", steps=[PAY, *({"name": name} for name in names[1:])])
        for line in example.splitlines():
            if line.startswith(("contract ", "steps ")):
                continue
            hour, rest, what, claims = LINE.fullmatch(line).groups()
            said, answer = claims.split(", "), []
            if what != "(time passes)":
                kind, *words = what.split()
                ruling = story.tell(f"{int(hour) - START.hour}:{rest}", kind, **data_of(kind, words)).ruling
                answer += {"recorded": [], "granted": ["granted"]}.get(ruling, [f"refused as {ruling}"])
            shown = shell.json("show", ACTION, "--now", f"{START:%Y-%m-%d}T{hour}:{rest}Z")
            asked = [each.split()[0] for each in said if " " in each and not each.startswith(("refused ", "breach "))]
            answer += [shown["reason"], *(part(name, shown) for name in asked)]
            answer += [f"breach {each}" for each in shown["breaches"][len(breaches) :]]
            breaches = shown["breaches"]
            yield (line, said), (line, answer)


@pytest.mark.parametrize("example", list(examples()))
def test_the_example_is_what_the_ledger_says(example, tmp_path):
    said, answered = zip(*answers(example, tmp_path / "ledger.db"), strict=True)
    assert answered == said


@pytest.mark.parametrize(
    "line",
    [
        "09:00:00  attempt.requested a1  -> granted, confirmed",
        "09:00:00  attempt.requested a1  -> attempt_running",
        "09:00:00  attempt.requested a1  -> granted, attempt_running, not_before 09:04:00",
        "09:00:00  attempt.started a1 step=other  -> unauthorized_step",
    ],
    ids=["wrong reason", "no ruling", "wrong time", "no breach"],
)
def test_an_untrue_example_is_noticed(line, tmp_path):
    ((said, answered),) = answers(line, tmp_path / "ledger.db")
    assert answered != said


def test_the_new_keys_are_those_that_a_retry_hands_out(tmp_path):
    table = [cells for title, cells in rows(PAGE) if title == "Restarts and new keys"]
    assert table
    shell = Shell(tmp_path / "ledger.db")
    for old, new in ([cell.strip("`") for cell in cells] for cells in table):
        plan = "0:00", "action.prepared", {"steps": [PAY | {"key": old}]}
        shell.tell(old, plan, ("0:10", "attempt.failed", {"step": "pay", "attempt": "a1", "status": 400}))
        shell("decide", old, "retry", "--new-key", "--actor", "ops", "--reason", "an example")
        assert shell.json("show", old)["steps"][0]["key"] == new
