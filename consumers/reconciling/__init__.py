"""Checks a statement against the ledger, and records what it shows. The rules are in `ledger/rules/statements/`."""
