"""Judges what is asked of the ledger: permits and decisions."""
