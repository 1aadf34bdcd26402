"""The retry planner's one-page brief, as text, Markdown and HTML."""

import re
import textwrap

from markupsafe import Markup
from msgspec import Struct, structs

from ledger.rules.planner.inputs import INPUTS, Situation
from ledger.rules.planner.score import RuleResult, Score, assess
from projections.render.pages import templates

_WIDTH = 100

_PATHS = {
    "Reconcile first": "Ask the destination what happened before anything is sent again",
    "Resume after the step": "Do not run the step again. Record it as done and go on from the next one",
    "Restore access": "Restore access before the step runs again",
    "Correct the input": "Correct the input before the step runs again",
    "Business decision": "Have the owner settle the conflict before the step runs again",
    "Investigate": "Find the cause before the step runs again",
    "Resume from checkpoint": "Resume from the last checkpoint, so that no completed effect is repeated",
    "Retry failed step": "Retry the failed step alone",
}
_GATES = {
    "Hold": "hold the proposed recovery",
    "Conditional": "go ahead only after one controlled test of a failed step and a duplicate delivery",
    "Pass": "the proposed recovery may go ahead",
}
# Each question is asked if one of these controls is missing; one with none listed is always asked.
_QUESTIONS = {
    "Which other layers retry: the SDK, a queue, a proxy, the trigger?": (),
    "Can automatic retry be turned off, limited or delayed for one kind of error?": ("C1", "C11", "C12"),
    "Does a retry resend the stored input, or build it again with new IDs?": ("C2", "C3", "C4", "C8"),
    "Can a run resume at the failed step without repeating earlier ones?": ("C2", "C5", "C15"),
    "How long does the destination remember an idempotency key?": ("C4", "C8"),
    "How soon after a write does a lookup find it?": ("C4", "C9", "C16"),
    "How long is execution data kept, and does it include each step's result?": ("C5", "C7", "C14"),
    "Who is told when retries run out, and what may that person do?": ("C6", "C10", "C13"),
}
# The answers whose code, with spaces for its underscores, would not be understood.
_ANSWERS = {
    "transient": "A passing fault, such as a timeout",
    "rate_limit": "Too many requests",
    "invalid_data": "The data was rejected",
    "permission": "Access was refused",
    "conflict": "A conflict at the destination",
    "failed_before": "It failed before its effect",
    "complete": "It completed",
    "unknown": "Not known",
    "none": "No effect",
    "read": "Only reading",
    "reversible": "A change that can be undone",
    "record": "A lasting record",
    "notification": "A message to someone",
    "payment": "A payment",
    "confirmed": "Yes, confirmed",
    "partial": "In part",
    "retry_step": "Run this step again",
    "resume": "Resume from saved progress",
    "full_rerun": "Run the whole workflow again",
    "manual": "Hand it to a person",
}
_EVIDENCE = (
    "The source ID, the failed step, the error class, the prior result, the attempt count, "
    "the time of each attempt, and the resolution."
)
_LIMITS = (
    "This brief checks what was entered, not whether it is true. "
    "A low risk is no permission to retry a payment or an unknown outcome."
)


class Section(Struct, frozen=True):
    heading: str
    text: str = ""
    items: tuple[str, ...] = ()
    answered: tuple[tuple[str, str], ...] = ()
    """Questions with their answers in words, which HTML shows in place of `text`."""


class Brief(Struct, frozen=True):
    """What every format says. Only `title` has the user's own text, so only it needs escaping."""

    title: str
    decision: str
    answers: dict[str, RuleResult]
    sections: tuple[Section, ...]


def in_words(answer: object) -> str:
    return _ANSWERS.get(str(answer)) or str(answer).capitalize()


def write_brief(situation: Situation) -> Brief:
    score = assess(situation)
    subject = ", ".join(label for label in (situation.workflow, situation.failed_step) if label)
    controls = tuple(f"{control.level.capitalize()} ({control.rule}): {control.text}" for control in score.controls)
    entered = {name: getattr(situation, name) for name, each in INPUTS.items() if each.kind != "label"}
    answered = tuple((INPUTS[name].question, in_words(value)) for name, value in entered.items())
    return Brief(
        title=f"Retry brief: {subject}" if subject else "Retry brief",
        decision=f"{_PATHS[score.path.value]}; {_GATES[score.gate.value]}.",
        answers={name.replace("_", " ").capitalize(): answer for name, answer in _answers(score).items()},
        sections=(
            Section("Missing controls", "" if controls else "None.", controls),
            Section("Evidence to retain", _EVIDENCE),
            Section("Questions for the platform", items=_questions(score)),
            Section("Inputs", ", ".join(f"{name}={value}" for name, value in entered.items()), answered=answered),
            Section("Limits", _LIMITS),
        ),
    )


def as_json(situation: Situation) -> dict[str, object]:
    score = assess(situation)
    answers = _answers(score)
    return {
        **{name: answer.value for name, answer in answers.items()},
        "controls": [structs.asdict(control) for control in score.controls],
        "rules": {name: answer.rule for name, answer in answers.items()},
        "inputs": structs.asdict(situation),
    }


def as_text(brief: Brief) -> str:
    lines = [brief.title, "", _wrap("", brief.decision), ""]
    for name, answer in brief.answers.items():
        lines.append(_wrap(f"{name:<17}{answer.value:<24}{answer.rule}  ", answer.because))
    for section in brief.sections:
        lines += ["", section.heading]
        lines += [_wrap("  - ", item) for item in section.items] or [_wrap("  ", section.text)]
    return "\n".join(lines) + "\n"


def as_markdown(brief: Brief) -> str:
    title = re.sub(r"([\\`*_\[\]<>#|~&$@]|:(?=\S)|(?<=www)\.)", r"\\\1", brief.title)
    lines = [f"# {title}", "", f"**{brief.decision}**", ""]
    lines += ["| Question | Answer | Rule | Because |", "| --- " * 4 + "|"]
    lines += [f"| {name} | **{each.value}** | {each.rule} | {each.because} |" for name, each in brief.answers.items()]
    for section in brief.sections:
        lines += ["", f"## {section.heading}", ""]
        lines += [f"- {item}" for item in section.items] or [section.text]
    return "\n".join(lines) + "\n"


def as_html_fragment(brief: Brief) -> Markup:
    """One `<article class="brief">`, with no script or style of its own; templates/brief.css styles it."""
    return Markup(templates().get_template("brief.html").render(brief=brief))


def as_html(brief: Brief) -> str:
    """A whole printable page, which loads nothing."""
    return templates().get_template("brief_page.html").render(brief=brief)


def _answers(score: Score) -> dict[str, RuleResult]:
    return {name: value for name, value in structs.asdict(score).items() if isinstance(value, RuleResult)}


def _questions(score: Score) -> tuple[str, ...]:
    missing = {control.rule for control in score.controls}
    return tuple(question for question, rules in _QUESTIONS.items() if not rules or missing.intersection(rules))


def _wrap(lead: str, text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))
