"""Judges every step that a statement concerns. It only reads, so it holds up no writer."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from consumers.reconciling.reading import Subject, refuse_if_anothers, require_known, subjects, undelivered_callbacks
from consumers.reconciling.results import MAIN_OUTCOMES, OTHER_OUTCOMES, Item, Reconciliation, align_amounts, item_of
from ledger import restore_hold
from ledger.application import RecoveryLedger
from ledger.loading import Progress
from ledger.rules.assessment.statement_proof import Period, window
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.types import Prepared
from ledger.rules.statements import unexplained, whole
from ledger.rules.statements.findings import Draft, Finding, reading_of
from ledger.rules.statements.listed import Listed
from ledger.rules.statements.lookalikes import Lookalikes, Unlisted
from ledger.rules.statements.matching import Place, match
from ledger.rules.statements.rows import Row, Statement
from ledger.rules.statements.tally import Claim, Tally
from ledger.rules.statements.unlisted import is_open_question, judge_ruled_out, judge_unlisted
from ledger.rules.statements.waiting import Waiting
from ledger.store import records_table
from projections.queries import steps
from projections.tables.reading import reading_tables

Judge = Callable[[Subject], Finding | None]
_ERASED = Finding("undecided", "its action has been erased, so there is nothing to compare it with")
_NOT_PROVEN = Finding("undecided", "it is in doubt and has no row, but this statement rules nothing out")


class Task(NamedTuple):
    """An item that has something to record. It is judged again then, since its case may have changed."""

    action: str
    item: Item
    judge: Judge


class _Judged(NamedTuple):
    item: Item
    finding: Finding
    judge: Judge


class Survey:
    def __init__(
        self,
        ledger: RecoveryLedger,
        statement: Statement,
        destination: str,
        options: StatementOptions,
        claim: Claim,
        actor: str,
    ) -> None:
        self.ledger, self.statement, self.destination, self.actor = ledger, statement, destination, actor
        self._options, self._claim = options, claim
        self.items: list[Item] = []
        self.tasks: list[Task] = []
        self._doubts: list[str] = []
        self._warnings: list[str] = []
        keys, references = {row.key for row in statement.rows}, {row.reference for row in statement.rows}
        with reading_tables(ledger) as tx:
            named = steps.steps_named(tx, destination, filter(None, keys), filter(None, references))
            self._matches = match(statement.rows, named)
            self._key, self._hold = records_table.digest_key(tx) or b"", restore_hold.read(tx.marks())
        self._reading = reading_of(statement, options, self._matches, claim.period, actor)
        self._tally = Tally(claim, self._reading.comparer)

    def run(self, progress: Progress = lambda _: None) -> None:
        """`progress` is told of each row. Raises `StatementError` if the options seem to be wrong."""
        if not self._matches.by_step:
            refuse_if_anothers(self.ledger, self.destination, self.statement.rows)
        self._survey_listed(progress)
        whole.require_plausible(self.statement, self._options, self._claim, self._tally)
        self._warnings += whole.warnings(self._options, self._matches, self._tally)
        self._survey_unmatched()
        self._find_doubts()
        lookalikes = self._lookalikes()
        self._survey_unlisted(lookalikes)
        if self._matches.unexplained or self._tally.excesses:
            self._survey_ruled_out(lookalikes)
        align_amounts(self.items)

    def result(self, *, dry_run: bool) -> Reconciliation:
        counts = Counter(item.outcome for item in self.items)
        order = {outcome: place for place, outcome in enumerate((*MAIN_OUTCOMES[1:], *OTHER_OUTCOMES, "found"))}
        return Reconciliation(
            file=self.statement.file,
            sha256=self.statement.sha256,
            destination=self.destination,
            dry_run=dry_run,
            rows=len(self.statement.rows),
            read_as=self.statement.read_as,
            counts={outcome: counts[outcome] for outcome in MAIN_OUTCOMES},
            other_counts={outcome: counts[outcome] for outcome in OTHER_OUTCOMES},
            recorded=sum(item.recorded for item in self.items),
            ready=sum(item.ready for item in self.items),
            rules_nothing_out=self._doubts,
            warnings=self._warnings,
            items=sorted(self.items, key=lambda item: (order[item.outcome], item.rows)),
        )

    def _survey_listed(self, progress: Progress) -> None:
        by_step = self._matches.by_step
        for subject in subjects(self.ledger, by_step):
            rows = by_step[subject.place]
            judge = partial(self._judge_listed, rows)
            if (step := subject.step) and (finding := judge(subject)):
                self._tally.add(subject.place.action, step, rows, finding)
                self._add([_Judged(_item(finding, subject, rows), finding, judge)])
            else:
                self.items.append(item_of(_ERASED, subject.place, rows))
            progress(len(rows))

    def _survey_unmatched(self) -> None:
        matches = self._matches
        for row, places, why in matches.unclear:
            names = ", ".join(dict.fromkeys(each.action for each in places[:5]))
            self.items.append(item_of(Finding("undecided", f"{why} ({names})"), None, [row]))
        for row in (row for row in matches.unexplained if row.status != "booked"):
            finding = Finding("pending" if row.status == "pending" else "reversed", "no step explains it")
            self.items.append(item_of(finding, None, [row]))
        booked = [row for row in matches.unexplained if row.status == "booked"]
        too_many = whole.too_many_unexplained(self._options, len(booked), len(self.statement.rows))
        if too_many or self._options.unexplained == "list":
            self.items += (item_of(Finding("unexplained"), None, [row]) for row in booked)
            self._warnings += filter(None, [too_many])
            return
        cases = unexplained.cases_for(self._reading, self.destination, booked, self._key)
        for row, (action, plan) in zip(booked, cases, strict=True):
            self.items.append(item := item_of(Finding("unexplained"), Place(action, None), [row]))
            self.tasks.append(Task(action, item, partial(_open_case, plan)))

    def _find_doubts(self) -> None:
        if not self._claim.complete:
            self._doubts.append("it is not said to be --complete")
            self._warnings += self.statement.flaws
            return
        hold, lag = self._hold, self.ledger.contract_version().contract.destination(self.destination).statement_lag
        restored = NEVER if hold.everything else hold.last_release.time if hold.last_release else LONG_AGO
        self._doubts += whole.doubts(self.statement, self._claim, self._tally, restored, self.ledger.clock())
        if lag is None:
            self._doubts.append(f"the contract gives {self.destination!r} no `statement_lag`: how late may it book?")

    def _lookalikes(self) -> Lookalikes:
        earlier = []
        if (period := self._claim.period) and not self._doubts:
            with reading_tables(self.ledger) as tx:
                actions = steps.opened_since(tx, unexplained.workflow_of(self.destination), period.start)
            cases = (each.case for each in subjects(self.ledger, (Place(action, None) for action in actions)))
            earlier = list(unexplained.recorded_rows(cases, period, self._matches))
        return Lookalikes(self._matches, earlier, self._reading.comparer, self._tally)

    def _survey_unlisted(self, lookalikes: Lookalikes) -> None:
        period = None if self._doubts else self._claim.period
        with reading_tables(self.ledger) as tx:
            places = self._without_rows(steps.steps_to_account_for(tx, self.destination, *(period or (None, None))))
        if period and lookalikes.have_amounts:
            lookalikes.find_batches(list(_possible_effects(subjects(self.ledger, places))))
        callbacks = undelivered_callbacks(self.ledger) if period else ()
        waiting = Waiting(callbacks, self.destination, self._reading.comparer)
        judge = partial(self._judge_unlisted, lookalikes, waiting)
        judged, unproven, missing = list[_Judged](), list[Item](), list[Period]()
        for subject in subjects(self.ledger, places):
            if subject.step and is_open_question(subject.view, subject.step, self._claim.period):
                unproven.append(self._rowless(_NOT_PROVEN, subject))
            if period and (finding := judge(subject)):
                judged.append(_Judged(self._rowless(finding, subject), finding, judge))
                missing += filter(None, [_booking_time(subject)] if finding.outcome == "missing" else [])
        outcomes = Counter(each.item.outcome for each in judged)
        too_many = whole.too_many_missing(self._claim, self._tally, outcomes["missing"])
        self._doubts += filter(None, [too_many or whole.looks_cut(self.statement, self._claim, self._tally, missing)])
        if self._doubts:
            self.items += unproven
            return
        self._add(judged)
        if period and outcomes["absent"]:
            self._warnings += filter(None, [whole.ends_early(self._reading.days, period), waiting.warning()])

    def _survey_ruled_out(self, lookalikes: Lookalikes) -> None:
        with reading_tables(self.ledger) as tx:
            places = self._without_rows(steps.steps_to_try_again(tx, self.destination))
        judge = partial(self._judge_ruled_out, lookalikes)
        found = ((subject, judge(subject)) for subject in subjects(self.ledger, places))
        self._add(_Judged(self._rowless(finding, subject), finding, judge) for subject, finding in found if finding)

    def _rowless(self, finding: Finding, subject: Subject) -> Item:
        item = _item(finding, subject, [])
        item.amount = self._tally.amount_of(subject.step.payload) if subject.step else None
        return item

    def _without_rows(self, candidates: Iterable[tuple[str, str]]) -> list[Place]:
        return [place for each in candidates if (place := Place(*each)) not in self._matches.by_step]

    def _add(self, judged: Iterable[_Judged]) -> None:
        for item, finding, judge in judged:
            self.items.append(item)
            if finding.drafts and item.action:
                self.tasks.append(Task(item.action, item, judge))

    def _judge_listed(self, rows: list[Row], it: Subject) -> Finding | None:
        return Listed(self._reading, it.case, it.view, it.step).judge(rows) if it.step else None

    def _judge_unlisted(self, lookalikes: Lookalikes, waiting: Waiting, it: Subject) -> Finding | None:
        if it.step is None:
            return None
        return judge_unlisted(self._reading, lookalikes, waiting, it.case, it.version, it.view, it.step)

    def _judge_ruled_out(self, lookalikes: Lookalikes, it: Subject) -> Finding | None:
        return judge_ruled_out(self._reading, lookalikes, it.case, it.view, it.step) if it.step else None


def options_of(ledger: RecoveryLedger, destination: str, stated: dict[str, object]) -> StatementOptions:
    """The contract's options for the destination, overridden by those that are stated. Raises for an unknown one."""
    require_known(ledger, destination)
    kept = ledger.contract_version().contract.destination(destination).statement
    return replace(kept or StatementOptions(), **stated)


def _item(finding: Finding, subject: Subject, rows: list[Row]) -> Item:
    case, item = subject.case, item_of(finding, subject.place, rows, subject.step.key if subject.step else None)
    span = case.span if case.span.verdict.closed else case.standing(subject.version, subject.now).span
    item.state, item.reason = span.verdict.state, span.verdict.reason
    return item


def _booking_time(it: Subject) -> Period | None:
    lag = it.view.terms(it.step).statement_lag if it.step else None
    return window(it.view, it.step, lag) if it.step and lag is not None else None


def _possible_effects(candidates: Iterable[Subject]) -> Iterator[Unlisted]:
    for each in candidates:
        if (step := each.step) and (summary := each.view.summary(step)).possible:
            yield Unlisted(summary.possible_from, each.place, step.payload)


def _open_case(plan: Prepared, subject: Subject) -> Finding:
    return Finding("unexplained", drafts=() if subject.case.entries else (Draft(plan, subject.now),))
