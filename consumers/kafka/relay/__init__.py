"""The relay, which copies every record to the ledger topic."""
