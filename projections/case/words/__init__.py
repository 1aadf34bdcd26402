"""Plain words for people who have not read the manual."""
