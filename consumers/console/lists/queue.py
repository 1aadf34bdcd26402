"""The queue: one row for each blocker, most pressing first."""

from collections.abc import Iterable
from datetime import datetime
from difflib import get_close_matches

from litestar import get
from msgspec.structs import replace

from consumers.blocker_decisions import Narrowing
from consumers.console.lists.narrowing import filters_of, narrowing_of
from consumers.console.lists.paging import Paging, Text
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger import restore_hold
from ledger.application import RecoveryLedger
from ledger.rules.refusals import RESTORED
from ledger.store import callbacks_table
from projections.queries import grouped_queue
from projections.queries.lists import Filter, Filters

_BLOCKERS_A_PAGE = 25
_CASES_A_BLOCKER = 3
_MOST_SUGGESTED = 50


@get("/", sync_to_thread=True)
def queue_page(request: Browser, owner: Text = "", workflow: Text = "", next: Text = "", offset: Offset = 0) -> Html:
    """It names the filters only so that they are checked."""
    ledger, filters = service_of(request).ledger, filters_of(request)
    now, contract = ledger.clock(), ledger.contract_version().contract
    only, mine = narrowing_of(request, filters), narrowing_of(request, {"mine": "1"}).mine
    equal = _conditions(only)
    ranks = grouped_queue.ranks(ledger, now, equal)
    paging = Paging.at(offset, _BLOCKERS_A_PAGE, len(ranks))
    groups = grouped_queue.groups(ledger, now, paging.of(ranks), _CASES_A_BLOCKER, equal)
    workload = grouped_queue.workload(ledger, now)
    with ledger.store.reading() as tx:
        restored = restore_hold.held_since(tx.marks()) is not None
        callbacks = callbacks_table.count_undelivered(tx)
    queued = {case.workflow for group in groups for case in group.oldest}
    queued = queued if ranks else grouped_queue.workflows(ledger, now)
    return page(
        request,
        "lists/queue.html",
        groups=groups,
        paging=paging,
        cases=sum(rank.count for rank in ranks),
        workload=workload,
        anyones=_count(ledger, now, replace(only, mine=None), workload) if mine else None,
        mine=_count(ledger, now, replace(only, mine=mine, owner=None), workload) if mine else None,
        alike={} if ranks else {"owner": _like(only.owner, workload.queued), "workflow": _like(only.workflow, queued)},
        roles=[role for role in contract.roles_of(only.owner or "") if workload.queued[role] and role != only.owner],
        only=only,
        callbacks=callbacks,
        restored=RESTORED.why if restored else None,
        filters=filters,
        owners=sorted(name for name, _ in workload.queued.most_common(_MOST_SUGGESTED)),
        workflows=sorted({*contract.workflows, *queued})[:_MOST_SUGGESTED],
    )


def _count(ledger: RecoveryLedger, now: datetime, only: Narrowing, workload: grouped_queue.Workload) -> int:
    if only.workflow or only.next:
        return sum(rank.count for rank in grouped_queue.ranks(ledger, now, _conditions(only)))
    return sum(count for owner, count in workload.queued.items() if only.admits(owner, "", ""))


def _like(typed: str | None, known: Iterable[str]) -> list[str]:
    """The names that may have been meant, if no case has the one that was typed."""
    if not typed or typed in (names := sorted(known)):
        return []
    close = get_close_matches(typed.lower(), {name.lower() for name in names})
    return [name for each in close for name in names if name.lower() == each]


def _conditions(only: Narrowing) -> Filters:
    """The queue lists the same cases that a blocker's page then opens."""
    equal: dict[str, Filter] = {"owner": only.owner, "workflow": only.workflow, "next": only.next}
    if only.mine is not None:
        equal["owner"] = tuple(name for name in only.mine if only.owner in (None, name)) or ("",)
    return equal
