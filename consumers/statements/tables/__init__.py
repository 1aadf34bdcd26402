"""Statements that are tables: delimited text, and workbooks."""
