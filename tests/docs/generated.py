"""The pages that `make docs` writes from the code: the commands' help, and the tables of reasons and choices."""

import textwrap
from itertools import groupby

import click

from cli.main import main
from ledger.rules import reasons
from ledger.rules.choices import CHOICES
from tests.docs.pages import ROOT

COMMANDS = """# Commands

`make docs` writes this page from each command's `--help`. Global options come before the command.
[Working the queue](operators.md) shows the commands in use.
"""
REASONS = """# Reasons

Every case has a **reason**, which `rledger queue`, `rledger show` and the console give. Find it here to learn what
happened, what must not be done and what to do. If it is not listed, it is the code of an exception that your workflow
raised: see [Exceptions](#exceptions).

Words such as `confirm_done` are [choices](choices.md). You make one in the console, or at a terminal:

1. Run `rledger show ACTION`. Its first sentence names the step that the reason is about. It also gives the key and the
   time that the advice below refers to.
2. It ends with a command for each decision that would be granted now, **for any of the steps**. Paste the one with your
   choice and that step. Keep its `--step`, `--code` and `--seen`, and add any option that the advice names.

```sh
rledger decide ACTION CHOICE --step STEP --seen N --actor YOUR_NAME --reason "why"
```

[How it works](how-it-works.md) explains the terms, and [The rules](rules.md#when-each-reason-applies) say exactly when
each reason applies. `make docs` writes this page from the table of reasons in the code.

## The order

Several reasons can apply at once. The case shows the highest in this table, so another may appear once you have cleared
it. Reasons in one row rank alike. The category chooses the case's [owners](rules.md#who-owns-a-case).

| reason | state | next | category | halts |
| --- | --- | --- | --- | --- |
"""
SECTIONS = {
    "evidence": "Evidence reasons\n\nSomething is wrong with a step's effect, or not yet known about it.",
    "action": "Action reasons\n\nSomething halts the action as a whole.",
    "exception": "Exceptions\n\nA case that an exception halts has the exception's own code as its reason, such as "
    "`over_limit`. Its state tells you which of these it is.",
    "readiness": "Readiness reasons\n\nThey say whether a step may be tried. None of its attempts has had an effect.",
    "ending": "Endings\n\nNo step is left to try.",
    "step": "Steps\n\nOnly a step has these, never an action.",
}
CHOICES_PAGE = """# Choices

A decision names one of these choices. [Reasons](reasons.md) says which to make for a case, and
[The rules](rules.md#decisions) give each one's exact effects and refusals. `make docs` writes this page from the table
of choices in the code.

A decision is **stale**, and refused, if the case has [changed since you read it](rules.md#stale-decisions).

The fields are those of the event `decision.made` and of `POST /v1/decisions`. In `rledger decide` most are options of
the same name. These need more care:

- **`step`** defaults to `main`, for a choice that is about one step. The command takes the only step, if there is one.
- **`code`** defaults to the reason that the case has when the decision arrives. So name it, or give `seen`.
- **`fields`** is an object of new values, each taken exactly as given: `"50"` is text, and `50` a number. The command
  takes `--set FIELD=VALUE`, which [keeps the field's kind](operators.md#change-what-is-sent).
- **`with`** is a whole [step](events.md), such as `{"name": "refund", "destination": "bank", "payload": {"cents": 9}}`.
  **In an event and over HTTP, always give its `destination`.** Otherwise that is `default`, whose terms are not your
  bank's, and a refund in doubt could be ruled out too early. The command takes `--with NAME` and `--set FIELD=VALUE`.
  There and in the console, the destination defaults to that of the step that is undone.

A compensation's payload starts empty. Only the console's form offers the details of the step that it undoes.
"""


def contexts(command=main, parent=None, name="rledger"):
    """The program, and each command and subcommand in it."""
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            if (subcommand := command.get_command(context, each)).hidden:
                continue
            # The subcommand of `mcp` comes in place of that group's arguments, and not after them.
            takes_arguments = any(isinstance(param, click.Argument) for param in command.params)
            yield from contexts(subcommand, *((parent, f"{name} {each}") if takes_arguments else (context, each)))


def commands_page():
    return COMMANDS + "".join(f"\n## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts())


def reasons_page():
    of_actions = (each for each in reasons.REASONS if each.stage != "step")
    order = groupby(of_actions, lambda each: (each.rank, *_cells(each)))
    page = REASONS + "".join(f"| {', '.join(map(_link, row))} | {' | '.join(key[1:])} |\n" for key, row in order)
    for section, heading in SECTIONS.items():
        page += f"\n## {_filled(heading)}\n"
        for each in reasons.REASONS:
            if section == ("exception" if each.exception else each.stage):
                page += _entry(each)
    return page


def _cells(reason):
    category = "the exception's" if reason.exception else "" if reason.next == "none" else f"`{reason.category}`"
    return f"`{reason.state}`", f"`{reason.next}`", category, reason.halts


def _title(reason):
    if reason.exception:
        return f"An exception in the state `{reason.state}`"
    return f"A step that is `{reason.code}`" if reason.stage == "step" else f"`{reason.code}`"


def _link(reason):
    anchor = _title(reason).lower().replace("`", "").replace(" ", "-")
    return f"[{'an exception' if reason.exception else _title(reason)}](#{anchor})"


def _entry(reason):
    lifts = ", ".join(f"[`{name}`](choices.md#{name})" for name in reason.lifted_by)
    parts = {"What not to do": reason.do_not, "What to do": reason.do, "Choices that end it": lifts}
    return f"\n### {_title(reason)}\n\n{_filled(reason.happened)}\n{_items(parts)}"


def _items(parts):
    items = "".join(_filled(f"- **{label}:** {text}", "  ") + "\n" for label, text in parts.items() if text)
    return items and f"\n{items}"


def choices_page():
    page = CHOICES_PAGE
    for name, choice in CHOICES.items():
        fields = ", ".join(f"`{each}`" + " (required)" * (each == choice.requires) for each in choice.fields)
        ends = [each for each in reasons.REASONS if name in each.lifted_by]
        links = ("[an exception](#exceptions)" if each.exception else _link(each) for each in ends)
        parts = {
            "Fields": fields,
            "Ends": ", ".join(dict.fromkeys(links)),
            "Can be stale": "yes" if choice.can_be_stale else "no",
            "Taken by a closed action": "yes" if choice.taken_when_closed else "no",
            "In the console": choice.title,
        }
        page += f"\n## `{name}`\n\n{_filled(choice.does)}\n{_items(parts)}".replace("](#", "](reasons.md#")
    return page


def _filled(text, indent=""):
    wrap = textwrap.TextWrapper(120, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return "\n".join(map(wrap.fill, text.split("\n")))


PAGES = {"docs/commands.md": commands_page, "docs/reasons.md": reasons_page, "docs/choices.md": choices_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        (ROOT / path).write_text(page(), "utf-8")
