"""The table that finds a step by its keys and references."""
