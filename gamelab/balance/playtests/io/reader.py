"""`read_playtests`: a designer's spreadsheet as a DataFrame."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gamelab.balance.playtests.io import files
from gamelab.balance.playtests.io.columns import Numerals, numerals
from gamelab.balance.playtests.io.dates import ORDERS
from gamelab.balance.playtests.io.dates import dates as read_dates
from gamelab.balance.playtests.io.header import Column, find_columns, tidy
from gamelab.chance import checks

if TYPE_CHECKING:
    import pandas as pd

# Here a word among numbers is no slip: the winner may be 1, 2 or "draw".
_LABELS = re.compile(
    r"winner|won|result|name|notes?|comments?|(player|faction)([ _]?\d|[ _][a-h])?"
)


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
) -> "pd.DataFrame":
    """Read a CSV, TSV or xlsx file of games, cards or units. Column names come in lower case.

    Titles, empty rows, stray spaces and slips of letter case are tidied away. No option is needed
    unless the file is ambiguous; then the error names the row, the column and the option.

    `sheet` names a workbook's sheet. `header` is the row of column names, and `skip` lists rows
    to leave out, both counted from 1. `names` renames columns by letter. `pad` fills short rows
    with blanks. `decimal` is "." or ",", and `dates` is "dmy" or "mdy". `text` lists columns to
    keep as typed, and `missing` the words that mean a blank.

    >>> import gamelab as gl
    >>> list(read_playtests(gl.example("playtests/raid_log.csv")).columns)
    ['game', 'date', 'player 1', 'faction 1', 'player 2', 'faction 2', 'winner', 'turns']
    """
    import pandas as pd

    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be the name of a file, not {path!r:.60}.")
    for option, value, allowed in (
        ("decimal", decimal, (".", ",")),
        ("dates", dates, ORDERS),
        ("separator", separator, (",", ";", "\t", "|")),
    ):
        if value is not None and value not in allowed:
            raise ValueError(f"{option}={value!r} must be {' or '.join(map(repr, allowed))}.")
    if not isinstance(names, Mapping | None):
        raise TypeError(f"names must map column letters to names, not {names!r:.60}.")
    top = None if header is None else checks.one_whole("header", header, 1)
    skipped = {checks.one_whole("skip", row, 1) for row in _several(skip)}
    typed, blank = ({tidy(word).lower() for word in _several(x)} for x in (text, missing))
    try:
        rows, mark = files.load(Path(path).expanduser(), sheet, separator, encoding)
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
            table[column.name] = _spelt(column) if column.name in typed else _read(column, dates)
        numbers = {name: x for name, x in table.items() if isinstance(x, Numerals)}
        marks = {mark for each in numbers.values() for mark in each.marks}
        for name, each in numbers.items():
            # Between commas, 1.234 is what every program writes for a fraction.
            usual = mark == "," and not any("," in str(v) for v in each.column.values)
            table[name] = each.read(decimal, marks or ({"."} if usual else set()))
    except ValueError as error:
        raise ValueError(f"Cannot read {os.fspath(path)}: {error}") from error.__cause__
    return pd.DataFrame(table)


def _several(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def key(value: Any) -> str:
    """What spellings of one name have in common. The number 1.0 is the name "1"."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = tidy(value).casefold()
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def _read(column: Column, order: str | None) -> Any:
    if _LABELS.fullmatch(column.name) and not all(
        re.fullmatch(r"(-?[0-9]+(\.[0-9]+)?)?", str(value)) for value in column.values
    ):
        return _words(column)
    if (found := read_dates(column, order)) is not None:
        return found
    return numerals(column) or _words(column)


def _words(column: Column) -> Any:
    """Each name in its commonest spelling."""
    uses: Counter[str] = Counter()
    for value, count in zip(column.values, np.bincount(column.codes).tolist(), strict=True):
        uses[str(value)] += count
    ranked = sorted(uses, key=lambda w: (-uses[w], w.endswith("."), w.isupper() or w.islower()))
    best: dict[str, str] = {}
    usual = {word: best.setdefault(key(word), word) for word in ranked}
    column.values = [usual[str(value)] for value in column.values]
    return _spelt(column)


def _spelt(column: Column) -> Any:
    return np.array([str(value) or None for value in column.values], dtype=object)[column.codes]
