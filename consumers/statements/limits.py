"""How large a statement may be."""

from ledger.rules.statements.rows import StatementError

MAX_STATEMENT_BYTES = 200 * 2**20
MAX_ROWS = 200_000
SPLIT_IT = "export a shorter period"


def require_size(size: int) -> None:
    if size > MAX_STATEMENT_BYTES:
        raise StatementError(f"a statement may have at most {MAX_STATEMENT_BYTES // 2**20} MiB; {SPLIT_IT}")


def require_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise StatementError(f"a statement may have at most {MAX_ROWS:,} rows; {SPLIT_IT}")
