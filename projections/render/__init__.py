"""Turns cases, metrics and schemas into HTML, CSV, JSON Schema and Prometheus's format."""
