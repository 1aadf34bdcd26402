"""Decides what a failed call proves: its cause, and whether it may have had an effect."""
