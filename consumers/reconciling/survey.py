"""Judges every step that a statement concerns. It only reads, so it holds up no writer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from consumers.reconciling.results import MAIN_OUTCOMES, OTHER_OUTCOMES, Item, Reconciliation, item_of
from ledger import restore_hold
from ledger.application import RecoveryLedger
from ledger.loading import ACTIONS_AT_ONCE, Progress, folded
from ledger.rules.assessment.view import View
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.times import LONG_AGO, NEVER
from ledger.rules.events.types import Prepared
from ledger.rules.statements import whole
from ledger.rules.statements.findings import Draft, Finding, reading_of
from ledger.rules.statements.listed import Listed
from ledger.rules.statements.matching import Place, match
from ledger.rules.statements.rows import Row, Statement, StatementError
from ledger.rules.statements.unexplained import cases_for
from ledger.rules.statements.unlisted import Lookalikes, is_open_question, judge_unlisted
from ledger.store import records_table
from projections.queries import steps
from projections.tables.reading import reading_tables

Judge = Callable[[Case, ContractVersion, datetime], Finding | None]
_ERASED = Finding("undecided", "its action has been erased, so there is nothing to compare it with")
_NOT_PROVEN = Finding("undecided", "it is in doubt and has no row, but this statement rules nothing out")


class Task(NamedTuple):
    """An item that has something to record. It is judged again then, since its case may have changed."""

    action: str
    item: Item
    judge: Judge


class Survey:
    def __init__(
        self,
        ledger: RecoveryLedger,
        statement: Statement,
        destination: str,
        options: StatementOptions,
        claim: whole.Claim,
        actor: str,
    ) -> None:
        self.ledger, self.statement, self.destination, self.actor = ledger, statement, destination, actor
        self._options, self._claim, self._tally = options, claim, whole.Tally(claim)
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

    def run(self, progress: Progress = lambda _: None) -> None:
        """`progress` is told of each row. Raises `StatementError` if the options seem to be wrong."""
        self._survey_listed(progress)
        whole.require_plausible(self.statement, self._options, self._claim, self._tally)
        self._survey_unmatched()
        self._find_doubts()
        self._survey_unlisted()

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
        for place, case, version, now in self._cases(by_step):
            rows, step = by_step[place], case.known.plan.steps.get(place.step or "")
            if step is None:
                self.items.append(item_of(_ERASED, place, rows))
            else:
                judge = partial(self._judge_listed, step.name, rows)
                finding = judge(case, version, now)
                assert finding
                self._tally.add(place.action, step, finding)
                self._add(_with_state(item_of(finding, place, rows), case, version, now), finding, judge)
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
        else:
            for row, (action, plan) in zip(
                booked, cases_for(self._reading, self.destination, booked, self._key), strict=True
            ):
                self.items.append(item := item_of(Finding("unexplained"), Place(action, None), [row]))
                self.tasks.append(Task(action, item, partial(_open_case, plan)))
        self._warnings += filter(None, [too_many, whole.repeats(matches.repeats)])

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

    def _survey_unlisted(self) -> None:
        matches, period = self._matches, None if self._doubts else self._claim.period
        with reading_tables(self.ledger) as tx:
            candidates = steps.steps_to_account_for(tx, self.destination, *(period or (None, None)))
            places = [place for each in candidates if (place := Place(*each)) not in matches.by_step]
        lookalikes = Lookalikes(matches, self._reading.comparer)
        judged, unproven = list[tuple[Item, Finding, Judge]](), list[Item]()
        for place, case, version, now in self._cases(places):
            if (step := case.known.plan.steps.get(place.step or "")) is None:
                continue
            judge = partial(self._judge_unlisted, lookalikes, step.name)
            if is_open_question(_view(case, version, now), step, self._claim.period):
                unproven.append(_with_state(item_of(_NOT_PROVEN, place, [], step.key), case, version, now))
            if period and (finding := judge(case, version, now)):
                judged.append((_with_state(item_of(finding, place, [], step.key), case, version, now), finding, judge))
        missing = sum(item.outcome == "missing" for item, _, _ in judged)
        self._doubts += filter(None, [whole.too_many_missing(self._claim, self._tally, missing)])
        if self._doubts:
            self.items += unproven
        else:
            for each in judged:
                self._add(*each)

    def _add(self, item: Item, finding: Finding, judge: Judge) -> None:
        self.items.append(item)
        if finding.drafts and item.action:
            self.tasks.append(Task(item.action, item, judge))

    def _judge_listed(
        self, name: str, rows: list[Row], case: Case, version: ContractVersion, now: datetime
    ) -> Finding | None:
        step = case.known.plan.steps.get(name)
        return Listed(self._reading, case, _view(case, version, now), step).judge(rows) if step else None

    def _judge_unlisted(
        self, lookalikes: Lookalikes, name: str, case: Case, version: ContractVersion, now: datetime
    ) -> Finding | None:
        step, view = case.known.plan.steps.get(name), _view(case, version, now)
        return judge_unlisted(self._reading, lookalikes, case, version, view, step) if step else None

    def _cases(self, places: Iterable[Place]) -> Iterator[tuple[Place, Case, ContractVersion, datetime]]:
        """A few hundred at a time, each group in a reading of its own."""
        by_action = defaultdict(list)
        for place in places:
            by_action[place.action].append(place)
        names = sorted(by_action)
        for start in range(0, len(names), ACTIONS_AT_ONCE):
            with self.ledger.reading() as (tx, store_state):
                stored = records_table.whole_streams(tx, names[start : start + ACTIONS_AT_ONCE])
            now = self.ledger.clock()
            for change in folded(self.ledger, store_state, stored):
                for place in by_action[change.action.id]:
                    yield place, change.action.case, store_state.contract_version, now


def options_of(ledger: RecoveryLedger, destination: str, stated: dict[str, object]) -> StatementOptions:
    """The contract's options for the destination, overridden by those that are stated. Raises for an unknown one."""
    contract = ledger.contract_version().contract
    if destination not in contract.destinations:
        with reading_tables(ledger) as tx:
            if not steps.has_destination(tx, destination):
                known = ", ".join(sorted({*steps.destinations(tx), *contract.destinations})[:20]) or "none"
                raise StatementError(f"no step goes to {destination!r}; the destinations are: {known}")
    return replace(contract.destination(destination).statement or StatementOptions(), **stated)


def _view(case: Case, version: ContractVersion, now: datetime) -> View:
    return View(case.known, version.contract, max(now, case.latest))


def _with_state(item: Item, case: Case, version: ContractVersion, now: datetime) -> Item:
    verdict = case.span.verdict if case.span.verdict.closed else case.standing(version, now).span.verdict
    item.state, item.reason = verdict.state, verdict.reason
    return item


def _open_case(plan: Prepared, case: Case, version: ContractVersion, now: datetime) -> Finding:
    return Finding("unexplained", drafts=() if case.entries else (Draft(plan, now),))
