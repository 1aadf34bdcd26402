"""The callbacks that no step has got. One of them may report the very effect that a statement lacks."""

from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal

from ledger.rules.callbacks.names import keys_of
from ledger.rules.events.times import LONG_AGO
from ledger.rules.events.types import Callback
from ledger.rules.state.step import Step
from ledger.rules.statements.comparing import Comparer, numbers_in

_SEE = "see `rledger callbacks`"


class Waiting:
    def __init__(self, callbacks: Iterable[tuple[datetime, Callback]], destination: str, comparer: Comparer) -> None:
        """Each callback comes with the time at which it was received."""
        self._comparer, self._here = comparer, 0
        self._by_key: dict[str, Callback] = {}
        self._last_with_amount: dict[Decimal, datetime] = {}
        for received, callback in callbacks:
            self._here += callback.destination == destination
            if callback.result == "reversed":
                continue
            if callback.key:
                self._by_key.setdefault(callback.key, callback)
            for amount in numbers_in(callback.observed) if callback.destination == destination else ():
                self._last_with_amount[amount] = max(received, self._last_with_amount.get(amount, received))

    def why_not_absent(self, step: Step, tried: datetime) -> str | None:
        if callback := next(filter(None, map(self._by_key.get, sorted(keys_of(step)))), None):
            return f"a callback for {callback.destination!r} that no step has got gives its key; {_SEE}"
        if any(self._last_with_amount.get(each, LONG_AGO) >= tried for each in self._comparer.amounts_in(step.payload)):
            return f"a callback that no step has got gives its amount; {_SEE}"
        return None

    def warning(self) -> str | None:
        if not self._here:
            return None
        return (
            f"no step has got {self._here:,} of this destination's callbacks, and one may be an absent step's; {_SEE}"
        )
