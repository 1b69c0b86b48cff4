"""Finding the table in a sheet: its header, its columns and the rows that hold data."""

import re
from collections.abc import Collection, Mapping
from statistics import median_high
from typing import Any

import numpy as np
import pandas as pd

from gamelab.chance.spans import ratio
from gamelab.sheets.columns import Column, tidy
from gamelab.sheets.limits import Rows

_TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}


def find_columns(
    rows: Rows, *, header: int | None, names: Mapping[str, str], skip: Collection[int], pad: bool
) -> list[Column]:
    """The named columns under the header. The options are those of `read_playtests`."""
    from openpyxl.utils import get_column_letter

    kept = {
        number: row
        for number, row in enumerate(rows, 1)
        if number not in skip
        and row
        and (str(row[0]).isalnum() or any(map(tidy, row)))
        and not str(row[0]).startswith("```")
    }
    if not kept:
        raise ValueError("it is empty.")
    if header is not None and header not in kept:
        raise ValueError(f"header={header} is an empty row; give the row of column names.")
    top = header or _header(kept)
    titles = [tidy(cell).lower() for cell in kept[top]]
    body = {n: row for n, row in kept.items() if n > top and row != kept[top]}
    needed = max(place for place, title in enumerate(titles, 1) if title)
    for number, row in body.items():
        if len(row) < needed and not pad:
            raise ValueError(
                f"row {number} ends before column {titles[len(row)]!r}, with {len(row)} cells of "
                f"{needed}. Pass pad=True if the last cells are blank, or skip=[{number}]."
            )
    width = max(map(len, [titles, *body.values()]))
    titles += [""] * (width - len(titles))
    letters = [get_column_letter(place + 1) for place in range(width)]
    for letter, name in names.items():
        if letter not in letters:
            raise ValueError(f"names has {letter!r}; use a column letter from A to {letters[-1]}.")
        titles[letters.index(letter)] = tidy(name).lower()
    found: dict[str, Column] = {}
    numbers = np.array(list(body), dtype=int)
    for place, (letter, title) in enumerate(zip(letters, titles, strict=True)):
        cells = [row[place] if place < len(row) else "" for row in body.values()]
        codes, distinct = pd.factorize(np.array(cells, dtype=object))
        values = [
            x if type(x) is not str or (x.isascii() and x.isalnum()) else tidy(x) for x in distinct
        ]
        rename = f"names={{{letter!r}: 'a name'}}"
        if title in found:
            raise ValueError(
                f"row {top}, column {letter}: the name {title!r} is used twice. Pass {rename}, "
                "or header= if the names are in another row."
            )
        if title:
            found[title] = Column(title, numbers, codes, values)
        elif not place and _is_index(values, len(codes)):
            # A count of the rows says nothing, but other numbers may be the games' own.
            if values not in ([str(n + start) for n in range(len(codes))] for start in (0, 1)):
                found["index"] = Column("index", numbers, codes, values)
        elif any(values):
            index = next(i for i, value in enumerate(values) if value)
            Column(letter, numbers, codes, values).refuse(
                index,
                f"has no name above it in row {top}. If a cell holds the separator, put it in "
                f"quotes; otherwise pass {rename}, or leave the row out with skip=.",
            )
    if header is None:
        _check_guess(top, list(found.values()))
    return list(found.values())


def _is_index(values: list[Any], rows: int) -> bool:
    """pandas and R write their row numbers in a first column that has no name."""
    return len(values) == rows and all(isinstance(x, str) and x.isdecimal() for x in values)


def _header(rows: Mapping[int, list[Any]]) -> int:
    """The first row about as full as the table. Titles and export details are sparser."""
    filled = {n: [text for text in map(tidy, rows[n]) if text] for n in list(rows)[:200]}
    usual = median_high(map(len, filled.values()))
    for number, cells in filled.items():
        remark = cells[0].endswith(":") or cells[0].startswith("# ")
        indexed = (
            len(cells) == usual - 1 > 1 and not tidy(rows[number][0]) and tidy(rows[number][1])
        )
        if (indexed or len(cells) >= min(usual, max(3, usual // 2 + 1))) and not remark:
            return number
    return next(iter(filled))


def _check_guess(top: int, found: list[Column]) -> None:
    numeric = [c.name for c in found if re.fullmatch(r"[-+]?\d[\d.,/: -]*", c.name)]
    if any(":" in name and ratio(name) for name in numeric):
        raise ValueError(
            f"row {top} has odds for headings. For a results table, use gl.read_table; for a plain "
            f"table, pass header={top}."
        )
    if numeric or all(c.name in (str(v).lower() for v in c.values) for c in found):
        raise ValueError(
            f"row {top} should name the columns, but {(numeric or [found[0].name])[0]!r} looks "
            f"like data. Add a row of names, or give its number, as in header={top}."
        )
    first = found[0]
    if len(first.codes) > 1 and str(first.values[first.codes[-1]]).lower().rstrip(":") in _TOTALS:
        first.refuse(
            first.codes[-1],
            f"looks like a summary. Pass skip=[{first.rows[-1]}], or header={top} to keep it.",
        )
