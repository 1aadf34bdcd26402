"""The HTTP API, its tokens, and the server that also carries the console."""
