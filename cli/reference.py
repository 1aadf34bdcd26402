"""Writes docs/commands.md from the commands' own help: `make docs`."""

from collections.abc import Iterator

import click

from cli.main import main

_HEAD = """# Commands

`make docs` writes this page from each command's `--help`. Global options come before the command.
[Working the queue](operators.md) shows the commands in use.
"""


def contexts(
    command: click.Command = main, parent: click.Context | None = None, name: str = "rledger"
) -> Iterator[click.Context]:
    """The program, and each command and subcommand in it."""
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield context
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            subcommand = command.get_command(context, each)
            assert subcommand
            if not subcommand.hidden:
                yield from contexts(subcommand, context, each)


def page() -> str:
    return _HEAD + "".join(f"\n## {each.command_path}\n\n```text\n{each.get_help()}\n```\n" for each in contexts())


if __name__ == "__main__":
    click.echo(page().encode(), nl=False)
