"""Read models, and what is made from them. Internal."""
