"""The tables that are derived from the records, and the lists, metrics and pages made from them. Not a public API."""
