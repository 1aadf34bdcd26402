"""The runner, which carries submitted actions on, and the ways to hear what became of them."""
