"""Output. Users' text passes through `plain`, so that it can never act as an escape sequence or as markup."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click
import msgspec

from ledger.rules.times import stamp
from ledger.rules.values import to_json

DONE_WITH_DEAD_LETTERS = 3

# Controls, the marks that reorder or break a line, and the stand-ins for bytes that were not text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ACTIVE_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def plain(value: object) -> str:
    """Any value as one line of inert text."""
    if isinstance(value, datetime):
        return stamp(value.replace(microsecond=0))
    if value is None:
        return "-"
    text = value if isinstance(value, str) else to_json(value).decode()
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def colour_of(state: str) -> str:
    if state in ("completed", "compensated", "cancelled"):
        return "green"
    if state in ("ready", "in_flight", "waiting"):
        return "cyan"
    return "red" if state in ("blocked", "needs_decision") else "yellow"


def print_wrapped(lead: str, value: object, *, again: bool = False, **style: Any) -> None:
    """A value after `lead`, which is our own text. A terminal gets it wrapped, under itself or `again` after `lead`."""
    indent, lines = len(click.unstyle(lead)), [plain(value)]
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 120) - indent, 20)
        lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False) or lines
    for number, line in enumerate(lines):
        click.echo((lead if again or not number else " " * indent) + click.style(line, **style))


def print_json(value: Any) -> None:
    text = msgspec.json.format(to_json(value), indent=2 if sys.stdout.isatty() else 0).decode()
    click.echo(_ACTIVE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())


def warn(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)  # While a progress bar runs, that is its stand-in.


class Failure(click.ClickException):
    """One line on standard error, and exit status 1."""

    def __init__(self, message: str) -> None:
        super().__init__(plain(message))


def system_failure(error: OSError) -> Failure:
    """A closed pipe, a full disk or a file that is out of reach."""
    try:
        sys.stdout.flush()
    except OSError:  # Python would try to write the rest again as it exits, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return Failure("the output's pipe was closed before all of it was written")
    return Failure(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on a terminal; aligned columns, one line a row, in a pipe."""
    cells = [list(map(plain, row)) for row in rows]
    if sys.stdout.isatty() and len(cells) <= 1_000:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        table = Table(*(Column(heading, overflow="fold") for heading in headings), box=box.SIMPLE_HEAD, pad_edge=False)
        for row in cells:
            table.add_row(*map(Text, row))
        Console().print(table)
        return
    lines = [[heading.upper() for heading in headings], *cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    click.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


@contextmanager
def progress(label: str, total: int | None = None, *, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import DownloadColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (
        *Progress.get_default_columns()[:2],
        DownloadColumn() if in_bytes else MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(plain(label)), total=total)
        yield lambda amount: bar.advance(task, amount)
