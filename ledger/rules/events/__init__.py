"""What an event says, and how it is read."""
