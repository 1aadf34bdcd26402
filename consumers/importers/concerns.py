"""What needs a look in an imported action, in plain words. It only describes the ledger's verdicts."""

from collections.abc import Iterator
from typing import Literal, get_args

from msgspec import Struct

from consumers.importers.facts import REPEATED, ImportedAction, Options
from ledger.rules.assessment.assess import Assessment
from ledger.rules.assessment.explain import explain
from ledger.rules.case import Standing
from ledger.rules.state.step import Step

# Worst first.
Kind = Literal["maybe_twice", "maybe_done", "partly_done", "unfinished", "running"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_ENDED_WELL = ("completed", "succeeded", "continued as new")
_NAMES_SHOWN = 5


class Concern(Struct, frozen=True):
    kind: Kind
    action: str
    file: str
    steps: list[str]
    text: str


_Remark = tuple[Kind, list[str], str]  # A concern's kind, steps and text.


def concerns_of(imported: ImportedAction, standing: Standing, options: Options) -> list[Concern]:
    view = standing.view
    found = [each for step in view.known.plan.listed() for each in _of_step(view, step, imported)]
    repeats = imported.repeats(options)
    if repeats and (not imported.run.ended or any(raised.code == REPEATED for raised in view.open_exceptions())):
        why = next(iter(repeats.values()))
        found.append(("maybe_twice", list(repeats), f"{_names(list(repeats))} may have been done before: {why}."))
    found = found or list(_of_run(standing, imported))
    return [Concern(kind, imported.action, imported.run.file, steps, text) for kind, steps, text in found]


def _of_step(view: Assessment, step: Step, imported: ImportedAction) -> Iterator[_Remark]:
    summary, name = view.summary(step), step.name
    # The history may show more attempts than were recorded. An export older than the records shows fewer.
    tries = max(summary.attempts, imported.steps[name].attempts[-1].number if name in imported.steps else 0)
    if summary.done:
        if view.verdict_of(step).reason in ("possible_duplicate", "duplicate_effect"):
            yield "maybe_twice", [name], f"{name} succeeded, but another of its {tries:,} attempts may have worked too."
    elif summary.several:
        yield "maybe_twice", [name], f"{name} shows no success, but several of its {tries:,} attempts may have worked."
    elif summary.in_doubt and (summary.silent is None or summary.doubts > 1):
        yield "maybe_done", [name], f"{name} shows no success, but may have worked. Run status: {imported.run.status}."


def _of_run(standing: Standing, imported: ImportedAction) -> Iterator[_Remark]:
    view, verdict, run = standing.view, standing.span.verdict, imported.run
    steps = view.known.plan.listed()
    done = [step.name for step in steps if view.summary(step).done and step.effect != "read"]
    left = [step.name for step in steps if view.is_left(step)]
    status = f"Run status: {run.status}."
    if verdict.closed and verdict.reason != "confirmed":
        return  # A person has dealt with it.
    if not run.ended and view.known.plan.open:
        yield "running", left, f"Still running when exported{f', at {_names(left)}' if left else ''}."
    elif done and run.ended and run.status not in _ENDED_WELL:
        yield "partly_done", done, f"{_names(done)} succeeded, and a new run would repeat that. {status}"
    elif left:
        yield "unfinished", left, f"{_names(left)} did not succeed, and had no effect. {status}"
    elif verdict.reason == "plan_open" and not verdict.raised_as:
        yield "unfinished", [], f"No step had an effect, and the run may yet go on. {status}"
    elif not verdict.closed:
        yield "unfinished", [], explain(view, verdict)


def _names(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
