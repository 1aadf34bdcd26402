"""Folders stay small, and SQL stays in the stores and the projections, so that a table is known in one place."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ("ledger", "projections", "consumers", "rledger", "cli")
MAY_HAVE_SQL = ("ledger/store/", "projections/")
SQL = re.compile(
    r"\b(SELECT\s|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|(CREATE|ALTER|DROP) (TABLE|INDEX|VIEW)|PRAGMA\s"
    r"|FROM \w+ WHERE|ORDER BY)"
)
STATEMENT = re.compile(r"(^|[._])tx\.(rows|run|stream|insert|upsert|delete|define)$")


def lines_with_sql(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if is_sql(node)})


def is_sql(node):
    if isinstance(node, ast.Attribute):
        return STATEMENT.search(ast.unparse(node))
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)


def places_with_sql():
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    return [f"{path.relative_to(ROOT)}:{line}" for path in paths for line in lines_with_sql(path.read_text("utf-8"))]


def test_only_the_stores_and_the_projections_have_sql():
    places = places_with_sql()
    assert [place for place in places if not place.startswith(MAY_HAVE_SQL)] == []
    assert all(any(place.startswith(folder) for place in places) for folder in MAY_HAVE_SQL)


@pytest.mark.parametrize(
    "planted",
    [
        'statement = "SELECT 1 FROM actions LIMIT 1"',
        'statement = f"SELECT {columns} FROM tokens"',
        'statement = "UPDATE tokens SET revoked = ?"',
        'source = "FROM stored_events WHERE notification_id > ?"',
        'tx.insert("tokens", rows)',
        'batch.tx.delete("tokens", "id", names)',
        "self._tx.stream(statement)",
    ],
)
def test_planted_sql_is_found(planted):
    assert lines_with_sql(f"import os\n{planted}") == [2]


def test_named_queries_and_other_objects_methods_are_no_sql():
    assert lines_with_sql('tx.last_seq(); server.run(); httpx.stream(); text = "Select one, or update it"') == []


def test_no_folder_of_the_source_has_more_than_15_files():
    folders = Counter(path.parent for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    assert len(folders) > 30
    assert [folder for folder, files in folders.items() if files > 15] == []
