"""Reads the manual as Markdown, and runs its examples as a reader would."""

import os
import subprocess
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text("utf-8"))


def blocks(page, language):
    return [each.content for each in tokens(page) if each.type == "fence" and each.info == language]


def rows(page):
    """Each table row below the headings, as its section's title and its cells."""
    title, cells = None, []
    for token, following in pairwise(tokens(page)):
        if token.type == "heading_open":
            title = following.content
        elif token.type == "td_open":
            cells.append(following.content)
        elif token.type == "tr_close" and cells:
            yield title, cells
            cells = []


def bash(script, folder, **variables):
    """What it printed. It runs in a folder that has the examples, as a clone does, and stops at the first failure."""
    if not (folder / "examples").exists():
        (folder / "examples").symlink_to(ROOT / "examples")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RLEDGER_")} | variables
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    options = {"cwd": folder, "env": environment, "capture_output": True, "text": True, "timeout": 300}
    done = subprocess.run(["bash", "-euc", script], stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout
