"""`read_playtests`: a designer's spreadsheet as a DataFrame."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from gamelab.chance import checks
from gamelab.sheets import bg_stats, files
from gamelab.sheets.columns import ORDERS, Numerals, as_typed, interpret, tidy
from gamelab.sheets.header import find_columns


def read_playtests(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    header: int | None = None,
    names: Mapping[str, str] | None = None,
    skip: Iterable[int] = (),
    pad: bool = False,
    decimal: str | None = None,
    dates: str | None = None,
    text: Iterable[str] = (),
    missing: Iterable[str] = (),
    separator: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV or TSV file or a workbook of games, cards or units, or a BG Stats export.

    Column names come in lower case. Titles, empty rows, stray spaces and slips of letter case are
    tidied away. No option is needed unless the file is ambiguous; then the error names the row,
    the column and the option.

    Args:
        sheet: The name of a workbook's sheet.
        header: The row of column names, counted from 1.
        names: New names for columns, by letter, such as {"D": "second score"}.
        skip: Rows to leave out, counted from 1.
        pad: Whether to fill short rows with blanks.
        decimal: The decimal mark, "." or ",".
        dates: The order of day and month, "dmy" or "mdy".
        text: Columns to keep as typed.
        missing: Words that mean a blank.
        separator: What stands between cells: ",", ";", "|" or a tab.
        encoding: A text file's encoding, such as "cp1251".

    >>> import gamelab as gl
    >>> list(read_playtests(gl.example("playtests/raid_log.csv")).columns)
    ['game', 'date', 'player 1', 'faction 1', 'player 2', 'faction 2', 'winner', 'turns']
    """
    for option, value, allowed in (
        ("decimal", decimal, (".", ",")),
        ("dates", dates, ORDERS),
    ):
        if value is not None and value not in allowed:
            raise ValueError(f"{option}={value!r} must be {' or '.join(map(repr, allowed))}.")
    if not isinstance(names, Mapping | None):
        raise TypeError(f"names must map column letters to names, not {names!r:.60}.")
    top = None if header is None else checks.one_whole("header", header, 1)
    skipped = {checks.one_whole("skip", row, 1) for row in _several(skip)}
    typed, blank = ({tidy(word).lower() for word in _several(x)} for x in (text, missing))
    with files.blaming(path) as file:
        if bg_stats.is_json(files.start_of(file)):
            return bg_stats.plays(files.text_of(file, encoding))
        rows, mark = files.load(file, sheet, separator, encoding)
        columns = find_columns(
            rows, header=top, names=names or {}, skip=skipped, pad=pad or mark is None
        )
        titles = [column.name for column in columns]
        for name in sorted(typed.difference(titles)):
            raise ValueError(f"text has {name!r}, not a column. {checks.suggestion(name, titles)}")
        table = {}
        for column in columns:
            if blank:
                column.values = ["" if str(v).lower() in blank else v for v in column.values]
            table[column.name] = (
                as_typed(column) if column.name in typed else interpret(column, dates)
            )
        numbers = {name: x for name, x in table.items() if isinstance(x, Numerals)}
        marks = {mark for each in numbers.values() for mark in each.marks}
        for name, each in numbers.items():
            # A program that separates cells by commas writes its fractions with a point.
            usual = mark == "," and not any("," in str(v) for v in each.column.values)
            table[name] = each.read(decimal, marks or ({"."} if usual else set()))
    return pd.DataFrame(table)


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
