"""docs/agents.md says what the code does."""

import inspect
import re
import subprocess
import sys

import rledger
from tests.docs.pages import blocks, rows

PAGE = "docs/agents.md"


def test_its_code_prints_what_it_says(tmp_path):
    code = "\n".join(blocks(PAGE, "python"))
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stderr, ran.stdout.splitlines()) == ("", re.findall(r"(?m)^print.*  # (.*)", code))


def test_it_lists_every_option():
    listed = {name for title, cells in rows(PAGE) if title == "Options" for name in re.findall(r"`(\w+)`", cells[0])}
    assert listed == set(inspect.signature(rledger.Ledger.tool).parameters) - {"self"}
