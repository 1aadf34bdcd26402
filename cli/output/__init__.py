"""How commands print, log and save."""
