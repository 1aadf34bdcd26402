"""What is known of an action, folded from its records. Nothing here reads the clock."""
