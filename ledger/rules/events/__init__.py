"""What an event says, how it is read, and the record that the rules see of it."""
