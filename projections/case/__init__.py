"""One case for a person to read: its packet and its replay."""
