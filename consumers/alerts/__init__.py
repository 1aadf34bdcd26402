"""Alerts: one message for each turn in the life of a blocker, delivered to a webhook."""
