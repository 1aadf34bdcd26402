"""The callbacks that no step has got."""

from litestar import get

from consumers.console.lists.paging import Paging
from consumers.console.rendering import Html, page
from consumers.console.visits import Browser
from consumers.http.reports import Offset
from consumers.http.service import service_of
from ledger.store import callbacks_table
from projections.queries.callbacks import waiting_callbacks

_CALLBACKS_A_PAGE = 25


@get("/callbacks", sync_to_thread=True)
def callbacks_page(request: Browser, offset: Offset = 0) -> Html:
    ledger = service_of(request).ledger
    with ledger.store.reading() as tx:
        paging = Paging.at(offset, _CALLBACKS_A_PAGE, callbacks_table.count_undelivered(tx))
    callbacks = waiting_callbacks(ledger, paging.size, paging.offset)
    return page(request, "lists/callbacks.html", callbacks=callbacks, paging=paging)
