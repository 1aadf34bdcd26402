"""Uploading a statement: choose how it is read, preview its outcomes, and record them."""
