"""Output. Users' text passes through `plain`, so that it can never act as an escape sequence or as markup."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Any

import click
import msgspec

from ledger.rules.events.times import stamp
from ledger.rules.events.values import to_json

DONE_WITH_DEAD_LETTERS = 3

# Control characters, Unicode's marks that reorder or break a line, and the surrogates that stand for invalid bytes.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def plain(value: object) -> str:
    """Any value as one line of text, with whatever a terminal would act on escaped."""
    if isinstance(value, datetime):
        return stamp(value.replace(microsecond=0))
    if value is None:
        return "-"
    text = value if isinstance(value, str) else to_json(value).decode()
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def colour_of(state: str) -> str:
    if state in ("completed", "compensated", "cancelled"):
        return "green"
    if state in ("ready", "in_flight", "waiting"):
        return "cyan"
    return "red" if state in ("blocked", "needs_decision") else "yellow"


def wrapped(lead: str, value: object, *, again: bool = False, **style: Any) -> list[str]:
    """`lead` (not escaped), then the value, wrapped on a terminal. With `again`, every line starts with `lead`."""
    indent, lines = len(click.unstyle(lead)), [plain(value)]
    if sys.stdout.isatty():
        width = max(min(shutil.get_terminal_size().columns, 120) - indent, 20)
        lines = textwrap.wrap(lines[0], width, break_long_words=False, break_on_hyphens=False) or lines
    return [(lead if again or not n else " " * indent) + click.style(line, **style) for n, line in enumerate(lines)]


def print_wrapped(lead: str, value: object, **style: Any) -> None:
    click.echo("\n".join(wrapped(lead, value, **style)))


def fits_screen(lines: Iterable[str]) -> bool:
    """Whether these lines and the next prompt fit on one screen. A file or a pipe has room for anything."""
    columns, rows = shutil.get_terminal_size()
    return not sys.stdout.isatty() or sum(-(-len(click.unstyle(line)) // columns) or 1 for line in lines) < rows


def print_json(value: Any) -> None:
    text = msgspec.json.format(to_json(value), indent=2 if sys.stdout.isatty() else 0).decode()
    click.echo(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())


def print_result(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        click.echo(text)


def name_of(file: str | IO[bytes]) -> str:
    """The name of a file argument, opened or not, for messages."""
    path = file if isinstance(file, str) else getattr(file, "name", "-")
    return "<stdin>" if path == "-" else click.format_filename(path)


def can_show_and_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def warn(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)  # A progress bar replaces sys.stderr, to print above itself.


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


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], spare: Sequence[str] = ()) -> None:
    """Aligned columns, one line a row. On a narrow terminal, `spare` columns are dropped before any cell wraps."""
    lines = [[heading.upper() for heading in headings], *(list(map(plain, row)) for row in rows)]
    widths = dict(enumerate(max(map(len, column)) for column in zip(*lines, strict=True)))
    room = shutil.get_terminal_size().columns + 2 if sys.stdout.isatty() else sys.maxsize
    for heading in spare:
        if sum(widths.values()) + 2 * len(widths) > room:
            del widths[headings.index(heading)]
    if sum(widths.values()) + 2 * len(widths) > room and len(lines) <= 1_000:
        _print_folded([[line[place] for place in widths] for line in lines])
        return
    head, *body = ("  ".join(line[place].ljust(width) for place, width in widths.items()).rstrip() for line in lines)
    click.echo("\n".join([click.style(head, bold=True), *body]))


def _print_folded(lines: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(heading), overflow="fold") for heading in lines[0]), box=None, pad_edge=False)
    for line in lines[1:]:
        table.add_row(*map(Text, line))
    Console().print(table)


@contextmanager
def progress(label: str, total: int | None = None, *, in_bytes: bool = False) -> Iterator[Callable[[int], None]]:
    """Gives a function that advances a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import DownloadColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    amount_done = DownloadColumn() if in_bytes else MofNCompleteColumn()
    columns = (*Progress.get_default_columns()[:2], amount_done, TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(plain(label)), total=total)
        yield lambda amount: bar.advance(task, amount)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
