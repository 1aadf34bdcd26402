"""The templates that every page is made from. All that is put into them is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def templates() -> Environment:
    """The environment is shared. To change a setting, make an `overlay` of it."""
    return Environment(
        loader=PackageLoader("projections"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
