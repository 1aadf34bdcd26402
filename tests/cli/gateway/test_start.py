"""Bad input is one clear error at the start, and `init` drafts a file that allows nothing unsafe."""

import socket
import subprocess
import sys
import tomllib

import pytest
from mcp import types

from cli.gateway.draft import draft
from cli.gateway.tools_file import read_tools_file
from tests.cli.gateway.rig import ABOUT, READBACK, REFUND
from tests.cli.running import Shell
from tests.docs.pages import blocks
from tests.serving import serving

FIND = REFUND + '[tools.refund.readback]\ntool = "find"\narguments = '


@pytest.fixture
def refusal(rig, capfd):
    """With real file descriptors, since the server's standard error is the gateway's."""
    from cli.main import main

    def run(*words, status=1):
        with pytest.raises(SystemExit) as ended:
            main(["--store", rig.shell.store, *map(str, words)])
        printed = capfd.readouterr()
        assert (ended.value.code, printed.out, rig.logged("calls")) == (status, "", [])
        return printed.err.splitlines()[-1]

    return run


@pytest.mark.parametrize(
    ("tools", "said"),
    [
        ("", "it lists no tool"),
        ("[tools.refund", "not TOML"),
        ("[tool.refund]", "unknown key 'tool'; the nearest known one is 'tools'"),
        ("tools = 1", "tools: it holds named tables"),
        ("[tools]\nrefund = true", "tools.refund must be a table"),
        ("[tools.refund]", "[tools.refund] needs an identity"),
        ('[tools.refund]\neffect = "none"', "[tools.refund] needs an identity"),
        ("[tools.refund]\nidentity = []", "tools.refund.identity: list the arguments"),
        ('[tools.refund]\nidentity = "order"', "tools.refund.identity: list the arguments"),
        (REFUND + "aproval = true", "unknown key 'aproval' in [tools.refund]; the nearest known one is 'approval'"),
        (REFUND + 'approval = "yes"', "tools.refund.approval: write true or false"),
        (REFUND + "same = []", "tools.refund.same: write true, false"),
        (REFUND + "timeout = 0", "tools.refund.timeout: write a number of seconds"),
        (REFUND + "timeout = nan", "tools.refund.timeout: write a number of seconds"),
        (REFUND + "readback = {}", "[tools.refund.readback] needs tool"),
        (REFUND + READBACK.replace(".id", "[].id"), "tools.refund.readback.references: write the way"),
        (ABOUT + "approval = true", "tools.about.approval needs an identity"),
        ('name = "shop "\n' + ABOUT, "name: remove the spaces"),
        ('name = "$shop"\n' + REFUND, "does not start with $"),
        (REFUND.replace("refund", "refunds"), "the server has no tool 'refunds'; the nearest is 'refund'"),
        (REFUND.replace('"part"', '"item"'), "`identity` names 'item', which is none of its arguments (order, cents"),
        (REFUND.replace('"part"', '"token"'), "`identity` names 'token'"),
        (REFUND.replace('"token"', '"nonce"'), "`key` names 'nonce'"),
        ('[tools.export]\nidentity = ["day"]', "'export' runs only as a task"),
        (REFUND + 'readback = "transfer"', "'transfer' is not known to only read"),
        (REFUND + 'readback = "refund"', "'refund' is not known to only read"),
        (REFUND + 'readback = "about"', """'about' must be given "{order}" and "{part}", or "{token}\""""),
        (FIND + '{ order = "{order}" }', "otherwise it may find another action's effect"),
        (FIND + '{ tokn = "{token}" }', "'find' has no argument 'tokn'"),
        (FIND + '{ token = "{key}" }', "{key} is no argument of the call"),
        (FIND + '{ token = "is:{token}" }', "must be the whole value"),
        (FIND + '{ token = "{token}", order = 2026-01-01 }', "is no JSON value"),
    ],
)
def test_a_bad_file_is_one_error_that_names_it(rig, refusal, tools, said):
    error = refusal(*rig.words(tools))
    assert error.startswith(f"Error: {rig.file}: ") and said in error


def test_a_file_is_read_as_editors_save_it(rig, refusal):
    words = rig.words(REFUND + "timeout = 90")
    plain = read_tools_file(rig.file)
    typed = REFUND.replace("payment", "Payment") + 'timeout = "1m 30s"'
    rig.file.write_text(typed, "utf-8-sig", newline="\r\n")
    assert read_tools_file(rig.file) == plain
    rig.file.write_text(typed, "utf-16")
    assert "line 1 is not UTF-8" in refusal(*words)
    rig.file.unlink()
    assert refusal(*words) == f"Error: {rig.file}: No such file or directory"


def test_a_server_that_cannot_be_used_is_one_error(rig, refusal):
    rig.set("broken")
    assert refusal(*rig.words(ABOUT)).endswith("ended before it had listed its tools")
    rig.server = [str(rig.folder / "missing"), "--password=secret"]
    assert refusal(*rig.words(ABOUT)).endswith("missing) cannot be started: No such file or directory")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        rig.server = [f"http://me:secret@127.0.0.1:{closed.getsockname()[1]}/secret?key=secret"]
        assert "cannot be reached" in (error := refusal(*rig.words(ABOUT))) and "secret" not in error
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "cannot listen on port" in refusal(*rig.words(ABOUT, "--port", taken.getsockname()[1]))
    assert "init goes before the options" in refusal("mcp", "--tools", rig.file, "init", "--", "x", status=2)


def test_a_ledger_that_cannot_be_used_is_one_error_and_no_store_is_made(rig, refusal, monkeypatch):
    with serving(rig.shell.store) as served:
        rig.shell = Shell(served.url)
        monkeypatch.setenv("RLEDGER_TOKEN", served.token("auditor", "read"))
        assert "answered 403" in refusal(*rig.words(REFUND))
    rig.shell = Shell(rig.folder / "missing.db")
    assert "missing.db" in refusal(*rig.words(REFUND)) and not (rig.folder / "missing.db").exists()


def test_without_the_extra_the_help_works_and_the_command_says_what_to_install(rig):
    program = [sys.executable, "-c", "import sys; sys.modules['mcp'] = None; from cli.main import main; main()"]
    assert subprocess.run([*program, "mcp", "--help"], capture_output=True).returncode == 0
    done = subprocess.run([*program, *rig.words(ABOUT)], capture_output=True, text=True)
    assert done.stderr == "Error: the gateway needs the extra `mcp`; run pip install '.[mcp]' in a clone\n"


def test_init_lists_only_what_the_server_calls_reading_and_overwrites_nothing(rig, refusal):
    words = ("mcp", "init", "--tools", rig.file, "--", *rig.server)
    assert refusal(*words, status=0).startswith(f"Wrote {rig.file}")
    drafted = rig.file.read_text()
    assert tomllib.loads(drafted) == {
        "name": "shop",
        "tools": {"find": {"effect": "read"}, "about": {"effect": "read"}},
    }
    assert refusal(*words).endswith("File exists") and rig.file.read_text() == drafted
    uncommented = drafted.replace("# [tools.refund]\n# identity", "[tools.refund]\nidentity")
    assert "tools.refund.identity: list the arguments" in refusal(*rig.words(uncommented))


@pytest.mark.parametrize(
    "odd", ['a"]\n[tools.pay]\neffect = "read"\n#', "a.b", "\x1b[2J\x00\x7f\\\r\u2028", "größe 🙂"]
)
def test_the_servers_text_stays_text_in_a_draft(odd):
    def tool(name, **hints):
        schema = {"type": "object", "properties": {odd: {}}}
        return types.Tool(name=name, description=odd, input_schema=schema, annotations=types.ToolAnnotations(**hints))

    writing = [
        tool(f"{odd}1"),
        tool("get_x", idempotent_hint=True),
        tool("y", read_only_hint=True, destructive_hint=True),
    ]
    drafted = draft(f"<{odd}>", [tool(odd, read_only_hint=True), *writing])
    assert tomllib.loads(drafted) == {"name": f"<{odd}>", "tools": {odd: {"effect": "read"}}}
    assert drafted.replace("\n", "").isprintable()


def test_the_manuals_files_can_be_read(rig):
    for example in blocks("docs/mcp.md", "toml"):
        rig.file.write_text(example)
        assert read_tools_file(rig.file).tools
