"""The rows that the metrics and the search read. An action's rows are always made, and replaced, as a whole."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from ledger.aggregate import Action
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import micros
from ledger.rules.events.types import EFFECTS, PRIORITIES
from ledger.store.base import Row, Transaction
from projections.tables.collect import Collector
from projections.tables.ddl import METRICS, row_maker
from projections.tables.episodes import EpisodeFold

_summary_row = row_maker("summaries")
_PAYMENT = EFFECTS.index("payment")
_encode = msgspec.json.Encoder().encode


class StoredBreach(Struct, array_like=True, frozen=True, gc=False):
    name: str
    time: int
    raised_as: str | None
    """If it is named after an exception, that exception's category."""


class MetricRows(Struct, gc=False):
    action: str
    version: int
    tables: dict[str, Sequence[Row]]


def metric_rows(action: Action, version: ContractVersion) -> MetricRows:
    case = action.case
    collector = Collector(case)
    fold, span = collector.fold, case.span
    tables: dict[str, Sequence[Row]] = {}
    if fold.episodes or fold.stretches or collector.remarks or collector.overflow:
        ended = {"episodes": fold.episodes, "stretches": fold.stretches, "remarks": collector.remarks}
        tables = {table: list(map(astuple, rows)) for table, rows in ended.items()}  # type: ignore[call-overload]
        tables["identifiers"] = collector.overflow
        fold.episodes, fold.stretches = [], []
    outlook = case.outlook(version)
    if not span.verdict.closed:
        # `outlook` applies today's contract to all times. The metrics need the contract that was in force at each time.
        collector.add_forecast(outlook[1:] if outlook[0] is span else case.forecast(version))
    prepared, verdict = case.known.prepared, outlook[0].verdict
    ahead_from, ahead = _ahead(fold)
    cells = {
        "action": case.action,
        "workflow": prepared.workflow,
        "priority": PRIORITIES.index(prepared.priority),
        "opened": micros(case.opened),
        "latest": micros(outlook[0].start),
        "records": action.version,
        "state": verdict.state if verdict.closed else None,
        "planned": int(collector.plan is not None),
        "attempts": sum(collector.tried.values()),
        "attempted": len(collector.tried),
        "known_n": fold.known_n,
        "reopened": int(fold.reopened),
        "harmed": int(fold.harmed),
        "duplicated": fold.duplicated,
        "breaches": _breaches(case, collector.may_have_breach),
        "destinations": "\n".join(collector.destinations),
        "identifiers": collector.inline,
        "ahead_from": ahead_from,
        "ahead": ahead,
        "without_same": _payments_without_same(case) if collector.riskiest == _PAYMENT else None,
    }
    tables["summaries"] = [_summary_row(cells)]
    return MetricRows(case.action, action.version, tables)


def rows_of(table: str, made: Iterable[MetricRows]) -> list[Row]:
    return [row for each in made for row in each.tables.get(table, ())]


def write_metric_rows(tx: Transaction, made: Sequence[MetricRows]) -> None:
    names = [each.action for each in made]
    for table in METRICS:
        tx.delete(table, "action", names)
    for table in METRICS:
        tx.insert(table, rows_of(table, made))


def _payments_without_same(case: Case) -> str | None:
    destinations = {
        spec.destination
        for step in case.known.plan.steps.values()
        if (spec := step.spec)
        and spec.effect == "payment"
        and not (step.undoes or (spec.controls and spec.controls.same))
    }
    return "\n".join(sorted(destinations)) if destinations and not case.known.imported else None


def _ahead(fold: EpisodeFold) -> tuple[int | None, str | None]:
    if not (fold.episode or fold.episodes or fold.doubts or fold.stretches):
        return None, None
    episodes = [*fold.episodes, fold.episode] if fold.episode else fold.episodes
    stretches = [*fold.stretches, *fold.doubts.values(), *filter(None, [fold.stay])]
    return min(each.began for each in stretches), _encode((episodes, stretches)).decode()


def _breaches(case: Case, may_have_any: bool) -> str | None:
    found = []
    if case.erased:  # Erasing must not be a way to hide a breach.
        found = [StoredBreach(name, micros(case.latest), None) for name in case.erased.data.breaches]
    elif may_have_any:
        found = [StoredBreach(each.name, micros(each.time), each.raised_as) for each in case.breaches()]
    return _encode(found).decode() if found else None
