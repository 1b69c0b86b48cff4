"""Columns of numbers, written with a decimal point or a decimal comma."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamelab.balance.playtests.io.header import Column
from gamelab.chance.checks import Array

#: Blank among numbers and dates. Among words they may be names, and are kept.
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null"}

_FORMS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?[0-9])([0-9]*|[1-9][0-9]{{0,2}}([{other} '’][0-9]{{3}})+)"
        rf"([{mark}][0-9]*)?([eE][-+]?[0-9]{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


def _readings(cell: Any) -> dict[str, float]:
    """What a cell is worth under each decimal mark that can read it."""
    if isinstance(cell, float) or (cell.isascii() and cell.isdigit()):
        return dict.fromkeys(".,", float(cell))
    text = cell.replace("−", "-").replace("–", "-")
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    found = {
        mark: float(re.sub(f"[{other} '’]", "", text).replace(mark, ".")) / scale
        for mark, other in (".,", ",.")
        if _FORMS[mark].fullmatch(text)
    }
    return {mark: value for mark, value in found.items() if math.isfinite(value)}


@dataclass
class Numerals:
    """A column of numbers whose decimal mark is still to be settled."""

    column: Column
    readings: list[dict[str, float]]

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some cell proves to be in use."""
        return {mark for each in self.readings if len(each) == 1 for mark in each}

    def read(self, decimal: str | None, elsewhere: set[str]) -> Array:
        """The numbers, by the mark given, else by this column's, else by that used `elsewhere`."""
        marks = {decimal} if decimal else self.marks or elsewhere
        found = []
        for index, each in enumerate(self.readings):
            if decimal and each and decimal not in each:
                self.column.refuse(index, f"is not a number with decimal={decimal!r}.")
            options = set(each.values())
            if len(options) > 1:
                options = {each[mark] for mark in marks or each}
            if len(options) > 1:
                self.column.refuse(
                    index,
                    f"could be {each['.']:.12g} or {each[',']:.12g}. Pass decimal='.' for the "
                    "first or decimal=',' for the second.",
                )
            found.append(options.pop() if options else math.nan)
        values = np.array(found)
        whole = np.all(values == np.trunc(values)) and np.all(abs(values) < 2**53)
        return (values.astype(np.int64) if whole else values)[self.column.codes]


def numerals(column: Column) -> Numerals | None:
    """The column as numbers if at least half of it is, and none is a code such as 007."""
    readings = [_readings(value) for value in column.values]
    if not mostly(column, [bool(each) for each in readings], "a number"):
        return None
    if any(isinstance(value, str) and _CODE.fullmatch(value) for value in column.values):
        return None
    percent = {
        str(value).endswith("%"): index
        for index, value in enumerate(column.values)
        if any(readings[index].values())
    }
    if len(percent) > 1:
        column.refuse(
            percent[False], f"is among percentages. Add %, or pass text=[{column.name!r}]."
        )
    return Numerals(column, readings)


def mostly(column: Column, fits: list[bool], noun: str) -> bool:
    """Whether half or more of the filled cells fit. If so, any that does not is refused."""
    strays = [
        not fit and str(value).lower() not in BLANKS
        for fit, value in zip(fits, column.values, strict=True)
    ]
    if not any(fits) or column.count(fits) < column.count(strays):
        return False
    if any(strays):
        index = strays.index(True)
        column.refuse(
            index,
            f"is not {noun}, as others in its column are. Correct it, or pass "
            f"missing=[{column.values[index]!r:.60}] to leave it blank, skip= to leave the row "
            f"out, or text=[{column.name!r}] to keep the column as typed.",
        )
    return True
