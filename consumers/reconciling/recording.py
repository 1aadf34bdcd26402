"""Records what a survey has found, in short turns. A dry run takes the same path, and stores nothing."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import asdict, replace

from consumers.reconciling.reading import Subject
from consumers.reconciling.results import Item
from consumers.reconciling.survey import Survey, Task
from consumers.submitting import compose
from ledger.intake import Delivery
from ledger.loading import ACTIONS_AT_ONCE, Progress
from ledger.rules.events.types import MAX_NAME, Raised
from ledger.rules.statements.findings import Draft, Finding
from ledger.rules.statements.matching import Place
from ledger.writing.batch import Batch
from ledger.writing.turns import Pace

VIA = "statement"
_CHANGED = Finding("undecided", "its case changed meanwhile; run this again")


class _Done(Struct):
    finding: Finding
    state: str | None
    reason: str | None
    ready: bool


def rehearse(survey: Survey, principal: str, progress: Progress = lambda _: None) -> None:
    """Fills in the survey's items as `record` would."""
    for start in range(0, len(survey.tasks), ACTIONS_AT_ONCE):
        tasks = survey.tasks[start : start + ACTIONS_AT_ONCE]
        _note(survey.ledger.rehearse(partial(_turn, survey.actor, principal, tasks)), progress)


def record(survey: Survey, principal: str, progress: Progress = lambda _: None) -> None:
    """It is safe to stop at any point and run the statement again."""
    for done in survey.ledger.write_in_turns(survey.tasks, partial(_turn, survey.actor, principal), Pace(1_000, 100)):
        _note(done, progress)


def _turn(actor: str, principal: str, tasks: Sequence[Task], batch: Batch) -> list[tuple[Item, _Done]]:
    """The commit fails if any of these cases has changed since it was loaded, so what is judged here still holds."""
    batch.load(task.action for task in tasks)
    done = []
    for task in tasks:
        case = batch.action(task.action).case
        finding = task.judge(Subject(Place(task.action, task.item.step), case, batch.contract_version, batch.now))
        if finding is None or (finding.outcome in ("absent", "missing") and finding.outcome != task.item.outcome):
            finding = _CHANGED  # The actor was not shown this.
        batch.receive([_delivery(task.action, draft, actor, principal) for draft in finding.drafts])
        standing = case.standing(batch.contract_version, batch.now)
        step, verdict = case.known.plan.steps.get(task.item.step or ""), standing.span.verdict
        ready = finding.outcome == "absent" and step is not None and standing.view.verdict_of(step).kind.on_its_way
        done.append((task.item, _Done(finding, verdict.state, verdict.reason, ready)))
    return done


def _note(done: list[tuple[Item, _Done]], progress: Progress) -> None:
    for item, result in done:
        finding = result.finding
        item.outcome, item.note, item.observed = finding.outcome, finding.note or None, finding.observed
        item.recorded, item.state, item.reason, item.ready = (
            bool(finding.drafts),
            result.state,
            result.reason,
            result.ready,
        )
    progress(len(done))


def _delivery(action: str, draft: Draft, actor: str, principal: str) -> Delivery:
    data = draft.data
    stated = {name: value for name, value in asdict(data).items() if value is not False and value != {}}
    source = f"{VIA}:{actor}"[:MAX_NAME]
    delivery = compose(action, data.TYPE, stated, via=VIA, principal=principal, time=draft.time, source=source)
    statement = data.evidence if isinstance(data, Raised) else data.statement
    assert statement
    return replace(delivery, origin=":".join([statement.file, *map(str, statement.rows[:1])]))
