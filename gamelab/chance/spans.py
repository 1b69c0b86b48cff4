"""The labels of a results table: spans of rolls such as "2-3" and "7+", and odds such as "3:1"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_N = r"([-+]?[0-9]{1,6})"
_PLAIN = str.maketrans({"−": "-", "–": "-", "—": "-", "≤": "<=", "≥": ">=", "…": "..", " ": ""})
_BETWEEN = re.compile(rf"{_N}(?:-|to|\.\.+){_N}")
_LISTED = re.compile(rf"{_N}(?:(?:,|/|or|&){_N})+")
_AT_MOST = re.compile(rf"(?:<=|=<|upto){_N}|{_N}(?:-|(?:or|and|&)(?:less|lower|under|below|fewer))")
_AT_LEAST = re.compile(rf"(?:>=|=>){_N}|{_N}(?:\+|(?:or|and|&)(?:more|higher|over|above|up))")
_RATIO = re.compile(
    r"(?:[<>]=?)?([0-9]+(?:\.[0-9]+)?)(?::|-|/|to)([0-9]+(?:\.[0-9]+)?)(?:\+|or\w+)?"
)


class Span(NamedTuple):
    """The whole numbers from `low` to `high`, either of which may be infinite."""

    low: float
    high: float

    def __str__(self) -> str:
        if math.isinf(self.low):
            return "any" if math.isinf(self.high) else f"≤{self.high:g}"
        if math.isinf(self.high):
            return f"{self.low:g}+"
        joint = " to " if self.low < 0 else "–"
        return f"{self.low:g}" if self.low == self.high else f"{self.low:g}{joint}{self.high:g}"


def span(label: Any) -> Span | None:
    """The rolls that a label stands for, or None if it is no such label."""
    if isinstance(label, range):
        label = f"{label.start}-{label[-1]}" if label and label.step == 1 else ""
    # Dice show 100 as 00, and 10 as 0.
    text = re.sub(r"(?<=[1-9][0-9]-)00$", "100", str(label).lower().translate(_PLAIN))
    text = re.sub(r"(?<=^[1-9]-)0$", "10", text)
    if re.fullmatch(_N, text):
        return Span(int(text), int(text))
    if (found := _BETWEEN.fullmatch(text)) and int(found[1]) <= int(found[2]):
        return Span(int(found[1]), int(found[2]))
    if _LISTED.fullmatch(text):
        rolls = list(map(int, re.findall(_N, text)))
        return Span(rolls[0], rolls[-1]) if all(b == a + 1 for a, b in pairwise(rolls)) else None
    if found := _AT_MOST.fullmatch(text):
        return Span(-math.inf, int(found[1] or found[2]))
    if found := _AT_LEAST.fullmatch(text):
        return Span(int(found[1] or found[2]), math.inf)
    if found := re.fullmatch(rf"([<>]){_N}", text):
        edge = int(found[2])
        return Span(-math.inf, edge - 1) if found[1] == "<" else Span(edge + 1, math.inf)
    return None


def ratio(label: Any) -> float | None:
    """What odds such as "3:2" or "3-2" come to."""
    found = _RATIO.fullmatch(str(label).lower().translate(_PLAIN).replace(",", "."))
    if not found or not float(found[2]):
        return None
    # A column for odds under 1:2, or over 5:1, starts just beside the one for those odds.
    beside = {"<": 1 - 1e-6, ">": 1 + 1e-6}.get(found[0][0], 1) if found[0][1] != "=" else 1
    return float(found[1]) / float(found[2]) * beside


def ratios(headings: Sequence[Any]) -> list[float] | None:
    """Each heading's odds, unless one has none or they read better as spans: 1-5, 6-10."""
    found = [odds for heading in headings if (odds := ratio(heading)) is not None]
    spans = [x for heading in headings if (x := span(heading))]
    in_a_row = len(spans) == len(headings) > 1 and all(a.high < b.low for a, b in pairwise(spans))
    return found if len(found) == len(headings) and not in_a_row else None
