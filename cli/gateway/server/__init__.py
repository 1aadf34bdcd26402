"""The server behind the gateway: reaching it, and sending it each request once."""
