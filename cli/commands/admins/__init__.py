"""Commands for those who run the ledger."""
