"""Current state, the queue and searches, read from the tables."""
