"""`rledger demo`: a sample contract, an event file, and a walk through what the ledger makes of them."""
