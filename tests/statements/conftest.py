import pytest

from tests.statements.books import Books


@pytest.fixture
def books(tmp_path):
    """It has one ordinary payment, whose row is `USUAL`, so that a statement has something that matches."""
    books = Books(tmp_path / "store.db", tmp_path)
    books.paid("USUAL", 10, "TX-0", 7)
    return books
