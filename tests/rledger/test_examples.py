"""The examples run as they stand, and so does the code in the guard's page."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import rledger

ROOT = Path(__file__).parents[2]
REJECTED = (
    "Not done, and it will not be: a person rejected it. Do not get round this with other arguments or another tool. "
    'The person\'s reason: "more than the order cost" (Case refund/4418)'
)


@pytest.mark.parametrize(
    ("example", "ending"),
    [
        ("returns", [*["R-184 is completed, as RMA-1"] * 2, "returns created: 1, mails sent: 1"]),
        ("agent_tool", ["RF-1", REJECTED, "tickets opened: ['Parcel arrived damaged'], refunds paid: [1200]"]),
        ("payment", ["O-31 is compensated", "movements at the bank: 129.90, -129.90"]),
    ],
)
def test_an_example_has_each_effect_once(example, ending, tmp_path):
    command = [sys.executable, ROOT / "examples" / f"{example}.py"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert printed.splitlines()[-len(ending) :] == ending


def test_the_pages_code_runs_and_it_names_all_that_is_public(tmp_path):
    page = (ROOT / "docs" / "guard.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert ran.stdout.splitlines() == ["RMA-1", "R-185 approval_required None", "MSG-2"]
    pages = page + (ROOT / "docs" / "runner.md").read_text()
    assert [name for name in rledger.__all__ if not re.search(rf"`(rledger\.)?{name}\b", pages)] == []
