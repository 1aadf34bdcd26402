"""The read models' tables and views, and how records become their rows."""
