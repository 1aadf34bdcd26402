"""The aggregates written most recently, so that one more event does not fold its whole case again."""

from collections import OrderedDict
from collections.abc import Iterable

from ledger.aggregate import Action

MOST_BYTES = 128 * 1024 * 1024
_SHORT = 20


def _is_short_and_closed(action: Action) -> bool:
    """Such a case is seldom written again and quick to fold, and keeping it would push out one that is under way."""
    return 0 < len(action.case.entries) < _SHORT and action.case.span.verdict.closed


class ActionCache:
    def __init__(self) -> None:
        self._actions: OrderedDict[str, Action] = OrderedDict()
        self._weight = 0

    def pop(self, name: str) -> Action | None:
        """The caller puts it back only after a commit, so the cache never has a record that was rolled back."""
        action = self._actions.pop(name, None)
        if action is not None:
            self._weight -= action.weight
        return action

    def put(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if action.version and not _is_short_and_closed(action):
                self._actions[action.id] = action
                self._weight += action.weight
        while self._weight > MOST_BYTES and len(self._actions) > 1:
            self._weight -= self._actions.popitem(last=False)[1].weight
