"""Follows docs/tutorial.md in one shell, as a reader would, and compares what appears with what the page shows."""

import re
from collections import Counter
from itertools import groupby

import pytest

from tests.docs.pages import bash, blocks, rows, tokens

PAGE = "docs/tutorial.md"
INSTALL, *COMMANDS = blocks(PAGE, "sh")
END = "--- the end of a block ---\n"


def unvarying(text):
    """Without the times and attempt names, which differ from run to run."""
    return re.sub(r"attempt [0-9a-f]{16}", "attempt NAME", re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME", text))


def read_page():
    """The page as one script, and the output that it shows for each block of commands."""
    script, shown = "exec 2>&1; set +e\n", []  # A terminal shows both streams, and goes on after a refusal.
    for block in (each for each in tokens(PAGE) if each.type == "fence" and each.content != INSTALL):
        if block.info == "sh":
            script += f"{block.content}cat statement.txt >~/statement-{len(shown)} 2>/dev/null\nprintf -- '{END}'\n"
            shown.append("")
        elif block.info == "text":
            shown[-1] += block.content
        else:  # A file to save, which its first line names.
            script += f"cat >{block.content.split()[1]} <<'END_OF_FILE'\n{block.content}END_OF_FILE\n"
    return script, shown


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """The reader's home folder, and what each block of commands printed."""
    home = tmp_path_factory.mktemp("home")
    return home, bash(read_page()[0], home, HOME=str(home)).split(END)[:-1]


def test_it_installs_as_the_install_page_says():
    from_a_clone = dict(cells for _, cells in rows("docs/install.md") if len(cells) == 2)["a clone"]
    assert INSTALL.splitlines() == ["python3 -m venv .venv", ". .venv/bin/activate", from_a_clone.split("`")[1]]


def test_each_block_prints_what_the_page_shows(followed):
    printed, shown = (
        list(zip(COMMANDS, map(unvarying, outputs), strict=True)) for outputs in (followed[1], read_page()[1])
    )
    assert printed == shown


def test_the_bank_pays_each_invoice_once(followed):
    statements = ((followed[0] / f"statement-{n}").read_text() for n in range(len(COMMANDS)))
    payments = (Counter(re.findall(r"INV-\d", statement)) for statement in statements)
    assert [each for each, _ in groupby(payments)] == [
        {},
        {"INV-1": 1},
        {"INV-1": 1, "INV-2": 1},
        {"INV-1": 1, "INV-2": 1, "INV-3": 1},
    ]


def test_without_the_guard_the_same_bank_pays_twice(tmp_path):
    (tmp_path / "bank.py").write_text(blocks(PAGE, "python")[0])
    call = """python -c 'import bank; bank.pay({"cents": 1200}, "INV-2")'"""
    printed = bash(f"NETWORK=loses-answer {call} || {call}; cat statement.txt", tmp_path)
    assert printed.splitlines() == ["TX-1 INV-2 1200", "TX-2 INV-2 1200"]
