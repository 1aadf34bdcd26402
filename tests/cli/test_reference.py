import json
from pathlib import Path

import click
import pytest

from tests.docs.generated import PAGES, commands_page, contexts


@pytest.mark.parametrize("path", PAGES)
def test_the_reference_is_fresh(path):
    assert (Path(__file__).parents[2] / path).read_text("utf-8") == PAGES[path](), "run `make docs`"


def test_every_command_and_option_has_help():
    silent = [each.command_path for each in contexts() if not each.command.help]
    silent += [
        f"{each.command_path} {option.opts[0]}"
        for each in contexts()
        for option in each.command.params
        if isinstance(option, click.Option) and not option.help and not option.hidden
    ]
    assert silent == []


def test_no_summary_of_a_command_is_cut_off():
    assert [
        line for line in commands_page().splitlines() if line.endswith("...") and not line.startswith("Usage")
    ] == []


def test_schema_needs_no_store(shell):
    schema = json.loads(shell("schema").stdout)
    assert (schema["required"], schema["else"]["required"]) == (["id", "type"], ["subject"])  # But for a callback.
    assert "destinations" in json.loads(shell("schema", "contract").stdout)["properties"]
    assert not Path(shell.store).exists()
