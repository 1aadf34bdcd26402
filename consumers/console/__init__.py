"""The console: pages on which people work the queue. It draws what the rules say, and decides nothing itself."""
