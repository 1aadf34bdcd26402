"""Hearing back: the feed of changes, and waiting for one action to close."""

from rledger._client import ActionClient
from rledger._json import as_name
from rledger._script import Connection, Fetch, Pause, Script, pause_after
from rledger._values import Changes, Error, Reference, Verdict, checked_seconds
from rledger._wire import read_changes

_LONGEST_PAUSE = 0.25
_NO_STEP = "-"  # A turn that names a step comes without the action's input, which may be large.


def changes(connection: Connection, after: str | int | None, wait: float) -> Script[Changes]:
    until, cursor = connection.timer() + checked_seconds("wait", wait), None if after is None else str(after)
    while True:
        page = read_changes((yield Fetch("changes", {"after": cursor})))
        left, cursor = until - connection.timer(), page.cursor
        if page.changes or (left <= 0 and not page.more):
            return page
        if not page.more:
            yield Pause(min(_LONGEST_PAUSE, left))


def wait(connection: Connection, id: Reference, timeout: float) -> Script[Verdict]:
    """It reads the one action, which costs less than following the changes of all."""
    client, looks = ActionClient(connection, as_name(id), None, {}), 0
    until = connection.timer() + checked_seconds("timeout", timeout)
    while True:
        orders = yield from client.fetch_orders(_NO_STEP, until)
        left, looks = until - connection.timer(), looks + 1
        if orders.verdict and (orders.is_closed or left <= 0):
            return orders.verdict
        if left <= 0:
            raise Error(f"the ledger has no action {client.id!r}")
        yield Pause(min(pause_after(looks), _LONGEST_PAUSE, left))
