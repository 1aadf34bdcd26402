"""The `rledger` program. Internal: its commands and flags are public, its modules are not."""
