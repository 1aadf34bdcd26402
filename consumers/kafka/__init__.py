"""Kafka: events come in by one topic, and every record goes out by another."""
