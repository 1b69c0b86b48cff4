"""`read_table`: a results table from a spreadsheet, as it was typed."""

import math
import os
import re
from itertools import pairwise
from typing import Any

from gamelab._warnings import warn
from gamelab.chance import Dist, ResultsTable, dice
from gamelab.chance.results_table import MAX_COLUMNS, MAX_ROWS, check_rows
from gamelab.chance.spans import Span, ratios, span
from gamelab.sheets import files
from gamelab.sheets.columns import tidy
from gamelab.sheets.mangled import month_and_day, undo_time

_DICE = re.compile(r"(?<!\w)[0-9]?d(?:[0-9]{1,3}|%)(?!\w)", re.IGNORECASE)
_USUAL = {(1, 6): "d6", (2, 12): "2d6", (3, 18): "3d6", (1, 100): "d100"}
_LIKELY = {(1, n): f"d{n}" for n in (2, 3, 4, 8, 10, 12, 20)} | {(0, 9): "d10-1"}
Sheet = dict[int, list[str]]


def read_table(
    path: str | os.PathLike[str],
    roll: str | Dist | None = None,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> ResultsTable:
    """Read a results table: rolls down the left, and a heading over each column of results.

    Results keep their letter case. Lines above the headings are its `title`, and those below its
    `notes`. Odds and rolls that a spreadsheet has turned into times or dates are turned back.

    Args:
        roll: The dice. Left out, they are taken from the table's corner, or else from its rows.
        sheet, separator, encoding: As in `read_playtests`.

    >>> import gamelab as gl
    >>> crt = read_table(gl.example("tables/combat.csv"), roll="d6")
    >>> crt.odds("3:1").p("DR")
    0.5
    """
    with files.blaming(path) as file:
        rows, _ = files.load(file, sheet, separator, encoding, merged=True)
        if sum(map(bool, rows)) > 2 * MAX_ROWS or max(map(len, rows), default=0) > 2 * MAX_COLUMNS:
            raise ValueError(
                f"a results table has up to {MAX_ROWS:,} rows of {MAX_COLUMNS} columns."
            )
        cells = {n: list(map(tidy, row)) for n, row in enumerate(rows, 1) if any(map(tidy, row))}
        width = max(map(len, cells.values()), default=0)
        cells = {n: row + [""] * (width - len(row)) for n, row in cells.items()}
        left, top, body = _find(cells)
        used = [i for i in range(left + 1, width) if any(cells[n][i] for n in [top, *body])]
        spans, month_first = _rolls([cells[n][left] for n in body])
        for i in used:
            if not cells[top][i]:
                n = next(n for n in body if cells[n][i])
                raise ValueError(f"row {n} has {cells[n][i]!r:.60} with no heading in row {top}.")
        headings, month_first = _headings([cells[top][i] for i in used], month_first)
        if twice := [x for x in headings if headings.count(x) > 1]:
            raise ValueError(f"row {top} has the heading {twice[0]!r:.60} twice.")
        above = [_line(row) for n, row in cells.items() if n < top]
        below = [_line(row) for n, row in cells.items() if n > body[-1]]
        roll = _roll(cells[top][: left + 1] + above, spans) if roll is None else roll
        rolled = dice(roll) if isinstance(roll, str) else roll
        if isinstance(rolled, Dist) and rolled.numeric:
            check_rows(spans, rolled.outcomes.tolist())
        grid = _numbers([[_result(cells[n][i], n, month_first) for n in body] for i in used])
        columns = {x: dict(zip(spans, c, strict=True)) for x, c in zip(headings, grid, strict=True)}
        return ResultsTable(columns, roll, title="".join(above[:1]), notes=above[1:] + below)


def _find(cells: Sheet) -> tuple[int, int, list[int]]:
    """The column of rolls, the row of headings, and the rows of results."""
    numbers = list(cells)
    for left in range(min(3, len(next(iter(cells.values()), ())) - 1)):
        marked = [n for n in numbers if _span(cells[n][left])]
        starts = (
            (above, n)
            for above, n in pairwise(numbers)
            if n in marked and above not in marked and any(cells[above][left + 1 :])
        )
        top, first = next(starts, (0, 0))
        if not top:
            continue
        body = [n for n in marked if n >= first]
        # A first row with a slip in its roll would otherwise be taken for the headings.
        seen = {x for n in body for x in cells[n][left + 1 :] if x and not span(x)}
        if top != numbers[0] and seen.intersection(cells[top][left + 1 :]):
            top = numbers[numbers.index(top) - 1]
        headings = sum(map(bool, cells[top][left + 1 :]))
        results = {x for n in body for x in cells[n][left + 1 :]}
        for n in numbers[numbers.index(top) + 1 :]:
            filled = [x for x in cells[n][left + 1 :] if x]
            like_a_row = len(filled) >= headings and results.issuperset(filled[:1] or [None])
            if n not in body and (n < body[-1] or (like_a_row and cells[n][left] != filled[0])):
                raise ValueError(
                    f"row {n} starts with {cells[n][left]!r:.60}, which is not a roll such as 4, "
                    "2-3, <=0 or 7+."
                )
        return left, top, body
    raise ValueError(
        "no results table was found. It needs a row of headings, and below that a roll such as "
        "4, 2-3 or 7+ at the left of each row."
    )


def _span(label: str) -> Span | None:
    if pair := month_and_day(label):
        return Span(min(pair[:2]), max(pair[:2]))
    return span(label)


def _rolls(labels: list[str]) -> tuple[list[Span], bool | None]:
    """The spans, and whether the spreadsheet took the month first, if any that it changed shows."""
    spans = [x for label in labels if (x := _span(label))]
    # Dice show their top face, 10 or 100, as 0 or 00.
    if len(spans) > 1 and spans[-1] == (0, 0) and spans[-2].high in (9, 99):
        spans[-1] = Span(spans[-2].high + 1, spans[-2].high + 1)
    dates = [x for x in map(month_and_day, labels) if x and x.named and x.month != x.day]
    return spans, dates[0].month < dates[0].day if dates else None


def _headings(typed: list[str], month_first: bool | None) -> tuple[list[str], bool | None]:
    """Odds such as 3-1 become 1 March or 3 January. Only one reading makes them rise."""
    typed = list(map(undo_time, typed))
    readings = {
        order: [x.as_typed(order, "-") if (x := month_and_day(text)) else text for text in typed]
        for order in (True, False)
    }
    if readings[True] == readings[False]:
        return readings[True], month_first
    dates = [x for text in typed if (x := month_and_day(text))]
    if month_first is not None and all(x.named for x in dates):
        return readings[month_first], month_first
    rising = [order for order, headings in readings.items() if _rises(headings)]
    if len(rising) != 1:
        raise ValueError(
            f"the headings {', '.join(typed):.80} were turned into dates, and could be "
            f"{' or '.join(map(', '.join, readings.values())):.160}. Format the row as text, and "
            "type them again."
        )
    if _rises(readings[not rising[0]][::-1]):
        warn(
            "The spreadsheet turned the headings into dates. They are read as "
            f"{', '.join(readings[rising[0]])}, since odds usually rise to the right."
        )
    return readings[rising[0]], rising[0] if all(x.named for x in dates) else month_first


def _rises(headings: list[str]) -> bool:
    values: Any = ratios(headings) or list(map(span, headings))
    return None not in values and all(a < b for a, b in pairwise(values))


def _result(text: str, row: int, month_first: bool | None) -> str:
    """Losses such as 1/2 become dates too."""
    if not (found := month_and_day(text)):
        return undo_time(text)
    if found.month != found.day and (month_first is None or not found.named):
        raise ValueError(
            f"row {row} has the date {text}, which was typed as {found.as_typed(True, '/')} or "
            f"{found.as_typed(False, '/')}. Format the cells as text, and type them again."
        )
    return found.as_typed(bool(month_first), "/")


def _numbers(grid: list[list[str]]) -> list[list[Any]]:
    """A table of nothing but numbers has numbers for results, so that it has a mean."""
    texts = [[x.replace("−", "-") for x in column] for column in grid]
    if all(re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", x) for c in texts for x in c):
        return [[float(x) if "." in x else int(x) for x in column] for column in texts]
    return grid


def _line(row: list[str]) -> str:
    """A merged cell repeats its text."""
    return " ".join(dict.fromkeys(filter(None, row)))


def _roll(words: list[str], spans: list[Span]) -> str:
    if named := next(filter(None, map(_DICE.search, words)), None):
        return named[0].lower().removeprefix("1") if named[0].lower() != "d66" else "10*d6+d6"
    ends = sorted(end for x in spans for end in x if math.isfinite(end))
    inner = sorted(end for x in spans if math.isfinite(x.high - x.low) for end in x) or ends
    reaches = [(int(x[0]), int(x[-1])) for x in (ends, inner)]
    if usual := [_USUAL[reach] for reach in reaches if reach in _USUAL]:
        return usual[0]
    if likely := [_LIKELY[reach] for reach in reaches if reach in _LIKELY]:
        warn(
            f"Going by its rows, the table is rolled with {likely[0]}. Say so with "
            f'roll="{likely[0]}".'
        )
        return likely[0]
    raise ValueError('its rows do not show which dice are rolled. Pass them, as in roll="2d6".')
