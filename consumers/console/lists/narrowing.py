"""A blocker's ID and the queue's filters, as the blocker's page and its forms carry them in their addresses."""

from collections.abc import Mapping
from typing import Annotated

from litestar.params import QueryParameter

from consumers.blocker_decisions import Narrowing
from consumers.console.visits import Browser
from consumers.http.service import service_of
from ledger.rules.events.types import MAX_NAME, NO_CONTROLS

BlockerId = Annotated[str, QueryParameter(name="id", min_length=1, max_length=3 * MAX_NAME, pattern=NO_CONTROLS)]
FILTERS = ("owner", "workflow", "next", "mine")


def filters_of(request: Browser) -> dict[str, str]:
    return {name: value for name in FILTERS if (value := request.query_params.get(name, "").strip())}


def narrowing_of(request: Browser, filters: Mapping[str, str]) -> Narrowing:
    """For `show_blocker` and `decide_all`. Both must be given the same, or a decision would cover unseen cases."""
    mine = None
    if filters.get("mine", "0").lower() not in ("0", "false") and (actor := request.auth.actor):
        mine = frozenset({actor, *service_of(request).ledger.contract_version().contract.roles_of(actor)})
    return Narrowing(owner=filters.get("owner"), workflow=filters.get("workflow"), next=filters.get("next"), mine=mine)
