"""Connections and topics, on top of kafka-python."""
