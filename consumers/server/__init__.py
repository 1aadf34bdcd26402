"""The web server, which carries the HTTP API and the console."""
