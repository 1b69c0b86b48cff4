"""`read_table`: a results table from a spreadsheet, as it was typed."""

import os
import re
from itertools import pairwise
from typing import Any

from gamelab._warnings import warn
from gamelab.chance import Dist, ResultsTable, dice
from gamelab.chance.results_table import MAX_COLUMNS, MAX_ROWS, check_rows
from gamelab.chance.spans import Span, ratio, ratios, span
from gamelab.sheets import files
from gamelab.sheets.columns import tidy
from gamelab.sheets.mangled import month_and_day, undo_time
from gamelab.sheets.table_dice import dice_of, from_zero

Sheet = dict[int, list[str]]


def read_table(
    path: str | os.PathLike[str],
    roll: str | Dist | None = None,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> ResultsTable:
    """Read a results table: rolls down the left, and a heading over each column of results.

    Results keep their letter case. Lines above the headings are its `title`, and those below its
    `notes`. Odds and rolls that a spreadsheet has turned into times or dates are turned back.

    Args:
        roll: The dice. Left out, they are taken from the table's corner, or else from its rows.
        header: The row of headings, counted from 1, if there are several to choose from.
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
        left, top, body = _find(cells, header)
        used, key = _columns(cells, left, top, body)
        spans, month_first = _rolls([cells[n][left] for n in body])
        headings, month_first = _headings([cells[top][i] for i in used], month_first)
        if twice := [x for x in headings if headings.count(x) > 1]:
            raise ValueError(f"row {top} has the heading {twice[0]!r:.60} twice.")
        others = [n for n in cells if n < body[0] and n != top]
        above = [_line(cells[n]) for n in others if n < top and not _has_odds(cells[n][left + 1 :])]
        below = [_line(row) for n, row in cells.items() if n > body[-1]]
        corner = [cell for n in (top, *others) if n >= top for cell in cells[n][: left + 1]]
        roll = from_zero(dice_of(corner, above, spans) if roll is None else roll, spans)
        rolled = dice(roll) if isinstance(roll, str) else roll
        if isinstance(rolled, Dist) and rolled.numeric:
            check_rows(spans, rolled.outcomes.tolist())
        grid = _numbers([[_result(cells[n][i], n, month_first) for n in body] for i in used])
        columns = {x: dict(zip(spans, c, strict=True)) for x, c in zip(headings, grid, strict=True)}
        return ResultsTable(columns, roll, title="".join(above[:1]), notes=above[1:] + key + below)


def _find(cells: Sheet, header: int | None) -> tuple[int, int, list[int]]:
    """The column of rolls, the row of headings, and the rows of results."""
    for left in range(min(3, len(next(iter(cells.values()), ())) - 1)):
        filled = {n: [x for x in row[left + 1 :] if x] for n, row in cells.items()}
        marked = [n for n in cells if _span(cells[n][left])]
        heads = [n for n in cells if filled[n] and n not in marked]
        if not (first := next((n for n in marked if heads and n > heads[0]), 0)):
            continue
        *higher, top = (n for n in heads if n < first)
        body = [n for n in marked if n >= first]
        # A list of modifiers under the table starts with numbers too, but is narrower.
        for n in (n for n in cells if n > first and n not in marked):
            if all(len(filled[x]) < len(filled[top]) for x in body if x > n):
                body = [x for x in body if x < n]
        seen = {x for n in body for x in filled[n]}
        stray = [n for n in cells if first < n < body[-1] and n not in body]
        # A slip in the first or last roll would otherwise pass for the headings, or for a note.
        if (
            higher
            and len(filled[higher[-1]]) >= len(filled[top])
            and _are_results(filled[top], seen)
        ):
            stray.insert(0, top)
        for n in [n for n in cells if n > body[-1]][:1]:
            if len(filled[n]) >= len(filled[top]) and _are_results(filled[n], seen):
                stray.append(n)
        if stray:
            raise ValueError(
                f"row {stray[0]} starts with {cells[stray[0]][left]!r:.60}, which is not a roll "
                "such as 4, 2-3, <=0 or 7+."
            )
        choices = [n for n in [*higher, top] if _has_odds(filled[n])]
        if header is None and len(choices) > 1:
            raise ValueError(
                f"rows {', '.join(map(str, choices))} each have odds for headings, as for "
                f"different terrain. Choose one, as in header={choices[0]}."
            )
        if header not in (None, *higher, top):
            raise ValueError(f"header={header!r} is not a row of headings above row {first}.")
        return left, header or top, body
    raise ValueError(
        "no results table was found. It needs a row of headings, and below that a roll such as "
        "4, 2-3 or 7+ at the left of each row."
    )


def _are_results(cells: list[str], results: set[str]) -> bool:
    return not results.isdisjoint(cells) and not all(map(span, cells))


def _has_odds(cells: list[str]) -> bool:
    return sum(ratio(undo_time(x)) is not None for x in cells) > 1


def _columns(cells: Sheet, left: int, top: int, body: list[int]) -> tuple[list[int], list[str]]:
    """The columns of results, and the lines of any key that stands apart on their right."""
    rows = [cells[n] for n in [top, *body]]
    filled = [i for i in range(left + 1, len(rows[0])) if any(row[i] for row in rows)]
    key = [i for place, i in enumerate(filled) if i - place > filled[0]]
    # An empty column may also be only a space between columns that are as full as the rest.
    if (
        key
        and all(row[i] for row in rows for i in key)
        and not any(" " in row[i] for row in rows[1:] for i in key)
    ):
        key = []
    used = [i for i in filled if i not in key and any(row[i] != row[left] for row in rows[1:])]
    for i in used:
        if not rows[0][i]:
            n = next(n for n in body if cells[n][i])
            raise ValueError(f"row {n} has {cells[n][i]!r:.60} with no heading in row {top}.")
    return used or filled[:1], list(filter(None, (_line([row[i] for i in key]) for row in rows)))


def _span(label: str) -> Span | None:
    if pair := month_and_day(label):
        return Span(min(pair[:2]), max(pair[:2]))
    return span(label.rstrip("*†"))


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
