"""`rledger plan`."""

import sys
from collections.abc import Mapping
from datetime import datetime
from typing import Any, BinaryIO

import click
from msgspec.structs import asdict

from cli.output.terminal import plain, print_json
from cli.settings import Settings, json_option, now_option, pass_settings
from ledger.rules.contract.toml import from_toml
from ledger.rules.planner.from_case import inputs_of
from ledger.rules.planner.inputs import EXAMPLE, INPUTS, BadInput, InputField, read_inputs, read_situation
from ledger.rules.planner.score import assess
from projections.render import brief

_FORMATS = {"text": brief.as_text, "markdown": brief.as_markdown, "html": brief.as_html}
_MAX_FILE_BYTES = 64 * 1024


class _InputType(click.ParamType[str | int]):
    def __init__(self, field: InputField) -> None:
        self.field, self.name = field, field.name

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str | int:
        try:
            return self.field.read(value)
        except BadInput as error:
            self.fail(plain(str(error)), param, ctx)


def _flag(field: InputField) -> click.Option:
    metavar = {"label": "TEXT", "count": "N", "choice": f"[{'|'.join(field.choices)}]"}[field.kind]
    note = "  [required]" if field.default is None else f"  [default: {field.default}]" if field.default else ""
    name = f"--{field.name.replace('_', '-')}"
    return click.Option([name], type=_InputType(field), metavar=metavar, help=field.question + note)


@click.command()
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--example", is_flag=True, help="Start from a worked example.")
@click.option("--action", metavar="ID", help="Start from what this recorded case and the contract show.")
@click.option("--format", "form", type=click.Choice(list(_FORMATS), False), help="The brief's format.  [default: text]")
@json_option
@now_option
@pass_settings
def plan(
    settings: Settings,
    /,
    file: BinaryIO | None,
    example: bool,
    action: str | None,
    form: str | None,
    as_json: bool,
    now: datetime | None,
    **flags: object,
) -> None:
    """Check a retry or rerun before you turn it on.

    Says whether the recovery crosses completed effects, and which controls are missing. Inputs come from flags, from
    a TOML FILE with the same names as keys, or from questions on a terminal. Exits with 1 when the gate is Hold.
    """
    if (example and action is not None) or (as_json and form):
        raise click.UsageError("Give only one of --example and --action, and only one of --json and --format.")
    values: dict[str, Any] = asdict(EXAMPLE) if example else {}
    if file:
        values |= _read(file)
    values |= {name: value for name, value in flags.items() if value is not None}
    if action is not None:
        ledger, step = settings.open(), values.get("failed_step")
        values = inputs_of(ledger.case(action), ledger.contract_version(), now or ledger.clock(), step) | values
    if sys.stdin.isatty() and any(field.default is None and name not in values for name, field in INPUTS.items()):
        values |= _ask(values)
    try:
        situation = read_situation(values)
    except BadInput as error:
        raise click.UsageError(f"{error}. Use flags or a FILE; --example shows a finished brief.") from None
    if as_json:
        print_json(brief.as_json(situation))
    else:
        text = _FORMATS[form or "text"](brief.write_brief(situation))
        # The HTML declares itself UTF-8, so it is written as such whatever the terminal's encoding.
        click.echo(text.encode() if form == "html" else "\n".join(map(plain, text.split("\n"))), nl=False)
    if assess(situation).gate.value == "Hold":
        raise click.exceptions.Exit(1)


plan.params += map(_flag, INPUTS.values())


def _read(file: BinaryIO) -> Mapping[str, object]:
    data = file.read(_MAX_FILE_BYTES + 1)
    try:
        if len(data) > _MAX_FILE_BYTES:
            raise BadInput("file", f"a planner's file is at most {_MAX_FILE_BYTES // 1024} KiB")
        return read_inputs(from_toml(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text; save it as UTF-8"
    except BadInput as error:
        problem = str(error)
    except ValueError as error:
        problem = f'it is not valid TOML: {error}. Write one input a line, as in: effect = "record"'
    raise click.UsageError(plain(f"{click.format_filename(getattr(file, 'name', '-'))}: {problem}"))


def _ask(given: Mapping[str, object]) -> dict[str, object]:
    """Asks on standard error, so that the brief can be redirected to a file."""
    return {
        name: click.prompt(
            f"{field.question} ({', '.join(field.choices)})" if field.choices else field.question,
            default=field.default,
            show_default=bool(field.default),
            type=_InputType(field),
            err=True,
        )
        for name, field in INPUTS.items()
        if name not in given
    }
