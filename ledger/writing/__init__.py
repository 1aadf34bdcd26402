"""The write path: judge with no lock, then take the lock briefly to check, number, hash and store."""
