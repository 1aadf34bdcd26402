"""Metrics, capacity and the release gate, worked out from the tables."""
