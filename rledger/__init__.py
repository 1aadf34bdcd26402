"""Recovery Ledger for Python workers."""
