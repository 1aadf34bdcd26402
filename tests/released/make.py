"""`python -m tests.released.make` writes the stores of the current format. A released folder is never made again."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from ledger.rules.events.values import to_json
from ledger.store.schema import FORMAT
from tests.cli.running import Shell
from tests.released import history
from tests.released.answers import answers
from tests.servers import PostgresServer


def dump(postgres, url):
    """Plain statements that any client can run, in any schema's database, as any role."""
    command = [postgres.programs / "pg_dump", "--no-owner", "--no-privileges", "--inserts", url]
    text = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    # Comments name the machine's build of the server, and lines with a backslash are for psql alone.
    return re.sub(r"\n{2,}", "\n", re.sub(r"(?m)^(--|\\).*", "", text)).lstrip()


def make(folder):
    with TemporaryDirectory() as scratch, PostgresServer() as postgres:
        made = Path(scratch)
        locations = {"sqlite": made / "sqlite.db", "postgresql": postgres.create_database()}
        for kind, location in locations.items():
            (made / f"{kind}.token").write_text(history.write(location) + "\n")
            (made / f"{kind}.checkpoint").write_text(Shell(location)("checkpoint").stdout)
        sqlite, postgresql = map(Shell, locations.values())
        expected = answers(sqlite)
        assert answers(postgresql) == expected
        assert {action: expected["cases"][action]["reason"] for action in history.REASONS} == history.REASONS
        (made / "answers.json").write_bytes(msgspec.json.format(to_json(expected), indent=1) + b"\n")
        (made / "postgresql.sql").write_text(dump(postgres, postgresql.store), "utf-8")
        (made / "export.jsonl").write_bytes(sqlite("export").stdout_bytes)
        shutil.copy(made / "sqlite.checkpoint", made / "export.checkpoint")
        shutil.copytree(made, folder)


if __name__ == "__main__":
    make(Path(__file__).with_name(f"format-{FORMAT}"))
