"""The rules. They take values and `now` and return values, and touch no store, clock or network."""
