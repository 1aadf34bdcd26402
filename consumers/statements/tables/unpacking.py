"""A program that reads a workbook from standard input, and writes its sheets as lines of JSON.

A string is a sheet's name, and each list after it is a row with its number. Its argument is the most that it may write.
On a fault it exits with a word that says which.
"""

import io
import math
import resource
import sys
from contextlib import suppress
from datetime import date
from decimal import Decimal

import msgspec
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

MAX_MEMORY_BYTES = 2**30
MAX_CELLS = 10_000_000


def cell_of(value: object) -> str | tuple[str, str]:
    if isinstance(value, str):
        return value
    if isinstance(value, date):
        return "date", value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        # A spreadsheet shows 15 digits. The rest is the noise of binary fractions.
        return "number", f"{Decimal(f'{value:.15g}'):f}"
    return str(value).lower()


def write_sheets(data: bytes) -> None:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:
        for name in (each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
            sheet = workbook.get_sheet_by_name(name)
            if sheet.height * sheet.width > MAX_CELLS:
                sys.exit("large")
            output.write(msgspec.json.encode(name) + b"\n")
            for number, row in enumerate(sheet.iter_rows() if sheet.height else (), 1):
                if row.count("") < len(row):
                    output.write(msgspec.json.encode((number, list(map(cell_of, row)))) + b"\n")


def main() -> None:
    limits = {resource.RLIMIT_AS: MAX_MEMORY_BYTES, resource.RLIMIT_FSIZE: int(sys.argv[1]), resource.RLIMIT_CORE: 0}
    for kind, most in limits.items():
        with suppress(ValueError):  # A lower limit is in force already.
            resource.setrlimit(kind, (most, most))
    try:
        write_sheets(sys.stdin.buffer.read())
    except PasswordError:
        sys.exit("password")
    except CalamineError as error:
        sys.exit("large" if "limit" in str(error) else "damaged")


if __name__ == "__main__":
    main()
