"""What carries out the commands of a script: in threads, or in the tasks of an event loop."""
