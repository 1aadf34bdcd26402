"""Shortens the program's waits for its store, for which it has no options."""

from ledger.store import open_store


def impatient(command, **limits):
    """The same `[python, "-c", code, ...]`, with these seconds as the defaults of `open_store`."""
    assert set(limits) <= set(open_store.__kwdefaults__)
    python, flag, code, *arguments = command
    shorten = f"from {open_store.__module__} import open_store; open_store.__kwdefaults__.update({limits})"
    return [python, flag, f"{shorten}; {code}", *arguments]
