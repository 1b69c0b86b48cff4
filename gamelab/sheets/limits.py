"""The largest files that are read. Row n of a spreadsheet is item n - 1 of its `Rows`."""

from typing import Any

MAX_BYTES = 50_000_000
MAX_UNPACKED = 200_000_000
MAX_ROWS = 1_048_576
MAX_COLUMNS = 1_000
#: Rows times columns in a workbook's sheet, empty cells included.
MAX_CELLS = 30_000_000

Rows = list[list[Any]]


def check_size(row: int, cells: int) -> None:
    if row > MAX_ROWS or cells > MAX_COLUMNS:
        raise ValueError(
            f"row {row} is beyond the limit of {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns."
        )
