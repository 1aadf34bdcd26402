"""`make test-install`: the product as a user gets it. It fetches the dependencies, so `make test` leaves it out."""

import os
import re
import subprocess
import sys
import tomllib
import venv
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "RLEDGER_"))}
PAGES = ("/", "/actions", "/dashboard", "/planner", "/dead-letters", "/sign-in", "/case?action=REF-208")
WORKER = """
import sys, rledger

calls = []
def call(payload, key):
    calls.append(key)
    raise TimeoutError

try:
    for _ in range(2):
        with rledger.Ledger(sys.argv[1]) as ledger, ledger.action(sys.argv[2]) as action:
            reference = action.step("pay", call, readback=lambda payload, key: ["TX-1"] * len(calls))
    print(reference, len(calls))
except rledger.Error as error:
    print(error)
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return f"{next(folder.glob('*.whl'))}[postgres]"


def git(folder):
    """A repository of the files as they are now, so that what is not yet committed is tried too."""
    run("git", "init", cwd=folder)
    options = ["--git-dir", folder / ".git", "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test@test"]
    run("git", *options, "add", "--all", cwd=ROOT)
    run("git", *options, "commit", "--no-gpg-sign", "--no-verify", "--message", "Install this", cwd=ROOT)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git], ids=["wheel", "git"])
def programs(request, tmp_path_factory):
    source, folder = request.param(tmp_path_factory.mktemp("source")), tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True, symlinks=True)
    run(folder / "bin/pip", "install", "--constraint", ROOT / "constraints.txt", source, cwd=folder)
    return folder / "bin"


@contextmanager
def served(programs, folder):
    run(programs / "rledger", "demo", cwd=folder)
    command = [programs / "rledger", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(match[0] for line in process.stderr if (match := re.search(r"http://127[0-9.:]+", line)))
        finally:
            process.terminate()


def files(root):
    found = (file for package in PACKAGES for file in (root / package).rglob("*") if file.is_file())
    return {str(file.relative_to(root)) for file in found if file.suffix != ".pyc"}


def test_every_file_is_installed_with_the_licence(programs):
    (site,) = programs.parent.glob("lib/*/site-packages")
    assert files(site) == files(ROOT) > {"rledger/py.typed"}
    assert len(list(site.glob("recovery_ledger-*/licenses/LICENSE"))) == 1


def test_each_command_loads_and_those_with_templates_run(programs, tmp_path):
    def rledger(*words):
        return run(programs / "rledger", *words, cwd=tmp_path)

    assert rledger("--version") == f"rledger {PROJECT['project']['version']}\n"
    assert "consume" in rledger("--help")
    assert "PAY-1042" in rledger("demo")
    assert "[destinations" in rledger("contracts", "init")
    assert "<html" in rledger("report", "--output", "-")
    assert "<html" in rledger("replay", "PAY-1042", "--format", "html")


def test_the_console_serves_its_pages_and_their_files(programs, tmp_path):
    with served(programs, tmp_path) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        pages = [client.get(path).raise_for_status().text for path in PAGES]
        static = set(re.findall(r'"(/static/[^"]+)"', "".join(pages)))
        assert "/static/console.css" in static
        files = list((ROOT / "consumers/console/static").iterdir())
        stylesheet = client.get("/static/console.css").content
        assert [file.name for file in files if file.suffix == ".css" and file.read_bytes() not in stylesheet] == []
        static |= {f"/static/{file.name}" for file in files if file.suffix != ".css"}
        assert all(client.get(path).raise_for_status().content for path in static)
        assert "/v1/permits" in client.get("/openapi.json").json()["paths"]


def test_the_guard_runs_beside_a_users_own_modules(programs, tmp_path):
    def worker(location, action):
        return run(programs / "python", "worker.py", location, action, cwd=tmp_path)

    (tmp_path / "worker.py").write_text(WORKER)
    (tmp_path / "cli.py").write_text("raise SystemExit('the wrong cli')")
    with served(programs, tmp_path) as url:
        assert worker("rledger.db", "embedded") == "TX-1 1\n"
        (tmp_path / "ledger.py").write_text("raise SystemExit('the wrong ledger')")
        assert worker(url, "over-http") == "TX-1 1\n"
    assert re.search(r"ledger\.py hides .* rename yours, or run `rledger serve`", worker("rledger.db", "clash"))
    assert "completed" in run(programs / "rledger", "show", "over-http", cwd=tmp_path)
