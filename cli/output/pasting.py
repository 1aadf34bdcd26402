"""Commands that a person can paste into a shell."""

import shlex
from collections.abc import Sequence

import click
from click.core import ParameterSource

from cli.output.terminal import plain
from ledger.store.base import Store


def command(store: Store, verb: str, arguments: Sequence[str] = (), /, **options: object) -> str:
    """The command for the store in use. It never contains a password. An option that is a bool is a flag."""
    flags = [word for name, value in options.items() for word in _option(name, value)]
    dashed = any(argument.startswith("-") for argument in arguments)
    rest = [*flags, "--", *arguments] if dashed else [*arguments, *flags]
    return " ".join(["rledger", *map(_quote, [*_store_option(store), *verb.split(), *rest])])


def _option(name: str, value: object) -> list[str]:
    if value is None or value is False:
        return []
    return [f"--{name}"] if value is True else [f"--{name}", str(value)]


def _store_option(store: Store) -> list[str]:
    root = click.get_current_context().find_root()
    source, stated = root.get_parameter_source("store"), root.params["store"]
    if source is ParameterSource.DEFAULT and store.name == stated:
        return []
    if source is ParameterSource.ENVIRONMENT and "://" in stated and "://" in store.name and store.name != stated:
        return []  # RLEDGER_STORE has a password. `--store` would override it with a URL that has none.
    return ["--store", store.name]


def _quote(word: str) -> str:
    if plain(word) == word:
        return shlex.quote(word)
    # Characters that must not reach the terminal are spelt as bytes, for the shell to put together again.
    return "$'" + "".join(f"\\x{byte:02x}" for byte in word.encode(errors="surrogateescape")) + "'"
