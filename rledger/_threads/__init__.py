"""The threads that work beside a call."""
