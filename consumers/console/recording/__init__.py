"""Everything that a person records in the console: the forms, and what is done with one that is sent."""
