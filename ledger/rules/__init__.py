"""The rules. Pure: values and `now` in, values out."""
