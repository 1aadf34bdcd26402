"""Histories exported from workflow engines, turned into facts."""
