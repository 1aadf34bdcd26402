"""Each way in or out of the ledger. Internal."""
