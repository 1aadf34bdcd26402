"""Commands for those who work the queue and read its reports."""
