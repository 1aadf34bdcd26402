"""One decision for all the cases of a blocker: its forms, its preview and its recording."""
