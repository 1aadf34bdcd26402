"""What the tests of concurrent work check afterwards."""

from projections.tables.ddl import TABLES
from projections.tables.reading import reading_metrics
from projections.verifying import verify_store


def tables(ledger):
    """Every projection's rows, as a reader gets them."""
    with reading_metrics(ledger) as tx:
        return {table: sorted(tx.rows(f"SELECT * FROM {table}"), key=repr) for table in TABLES}


def assert_verifies(ledger):
    """That includes a `seq` with no gaps, and projections equal to those of a calm rebuild."""
    result = verify_store(ledger, [], lambda _: None)
    assert (result.damage, result.projections) == (None, [])
