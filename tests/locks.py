"""Shortens the program's wait for a locked store, for which it has no option."""

from ledger.store import open_store


def waiting_one_second(command):
    """The same `[python, "-c", code, ...]`, which gives up on a lock after one second."""
    python, flag, code, *arguments = command
    shorten = f"from {open_store.__module__} import open_store; open_store.__kwdefaults__['lock_timeout'] = 1"
    return [python, flag, f"{shorten}; {code}", *arguments]
