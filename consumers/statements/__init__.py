"""Statement files, read into rows. The way in is `read.read_statement`."""
