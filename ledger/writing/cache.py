"""The aggregates used most recently, so that one more event does not fold its whole case again."""

from collections import OrderedDict
from collections.abc import Iterable
from threading import RLock

from ledger.aggregate import Action

MOST_BYTES = 128 * 1024 * 1024
_SHORT = 20


def _is_short_and_closed(action: Action) -> bool:
    """Such a case is seldom written again and quick to fold, and keeping it would push out one that is under way."""
    return 0 < len(action.case.entries) < _SHORT and action.case.span.verdict.closed


class ActionCache:
    """Safe across threads, because an action belongs to whoever took it until it is put back."""

    def __init__(self) -> None:
        self._actions: OrderedDict[str, Action] = OrderedDict()
        self._weight = 0
        self._lock = RLock()  # A signal handler may write while its thread is in here.

    def take(self, names: Iterable[str]) -> dict[str, Action]:
        """Those that it has. One that is given a command may be put back only after the commit."""
        with self._lock:
            taken = {name: self._actions.pop(name) for name in names if name in self._actions}
            self._weight -= sum(action.weight for action in taken.values())
        return taken

    def put(self, actions: Iterable[Action]) -> None:
        with self._lock:
            for action in actions:
                if other := self._actions.pop(action.id, None):  # Two threads had each loaded it.
                    self._weight -= other.weight
                    action = max(action, other, key=lambda each: each.version)
                if not _is_short_and_closed(action):
                    self._actions[action.id] = action
                    self._weight += action.weight
            while self._weight > MOST_BYTES and len(self._actions) > 1:
                self._weight -= self._actions.popitem(last=False)[1].weight
