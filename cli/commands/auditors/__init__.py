"""Commands for those who check what happened."""
