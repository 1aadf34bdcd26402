"""The fault drill: real guarded workers against a loopback destination that counts its own effects."""
