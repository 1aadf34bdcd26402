"""The operator's contract: its keys, and how its TOML is read."""
