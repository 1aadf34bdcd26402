"""Commands for those who build workflows."""
