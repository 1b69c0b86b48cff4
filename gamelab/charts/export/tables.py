"""A sweep as an odds table to print: Markdown, HTML or CSV."""

import csv
import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gamelab.balance.space import describe
from gamelab.balance.sweeps.grid import failed, measure_names
from gamelab.chance import checks
from gamelab.chance.display import label
from gamelab.charts.core.formats import Format, format_for, is_number, percentage
from gamelab.charts.core.names import naming
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, phrase
from gamelab.charts.plots import frames
from gamelab.engine import intervals

_STYLE = """body { font: 15px/1.4 var(--font); margin: 1.5em }
body { color: var(--ink); background: var(--background) }
h1 { font-size: 1.2em } div { overflow-x: auto } table { border-collapse: collapse }
th, td { padding: .25em .7em; text-align: right; font-variant-numeric: tabular-nums }
thead th { border-bottom: 2px solid }
tr { border-bottom: 1px solid var(--faint); break-inside: avoid }
@media print { body { margin: 0; font-size: 9pt } div { overflow: visible } }"""


class _Column(NamedTuple):
    """Only a measure has a `show`. Its cells are tuples: a value, then the ends of any interval."""

    head: str
    cells: list[Any]
    show: Format | None = None


@dataclass
class _Sheet:
    title: str
    columns: list[_Column]
    fixed: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    #: What the cells hold, when the heads are the values of a knob.
    subject: str = ""

    def text(self, escape: Callable[[str], str]) -> list[list[str]]:
        columns = [[c.head, *(_words(cell, c.show) for cell in c.cells)] for c in self.columns]
        return [list(map(escape, row)) for row in zip(*columns, strict=True)]


def odds_table(
    table: pd.DataFrame, suffix: str, of: str | None, percent: bool | None, grid: bool | None
) -> str:
    """The text of a file that ends in `suffix`, with the options of `save`."""
    writers = {".md": _markdown, ".html": _html, ".csv": _csv}
    if suffix not in writers:
        raise ValueError(f"path ends in {suffix!r}; for a table it must end in .md, .html or .csv.")
    for name, flag in {"percent": percent, "grid": grid}.items():
        if flag is not None:
            checks.flag(name, flag)
    if table.empty or not table.columns.is_unique:
        raise ValueError("The table must have at least one row, and no two columns of one name.")
    if table.index.name is not None or table.index.dtype.kind not in "iu":
        table = table.reset_index()
    with naming(table):
        return writers[suffix](_lay_out(table, of, percent, grid))


def _lay_out(table: pd.DataFrame, of: str | None, percent: Any, grid: bool | None) -> _Sheet:
    knobs = [name for name in table.attrs.get("knobs", []) if name in table]
    labels = table[knobs].astype(object).map(label)
    varied = [name for name in knobs if labels[name].nunique() > 1] or knobs
    fixed = {name: table[name].iloc[0] for name in knobs if name not in varied}
    names = [name for name in measure_names(table) if table[name].dtype.kind in "iuf"]
    numbers = table[names]
    ends = {x: pair for x in names if (pair := frames.ends(numbers, x))}
    inner = [end for pair in ends.values() for end in pair]
    names = [name for name in names if name not in inner]
    if of is not None and of not in names:
        raise ValueError(f"of={of!r} is not a measure of the table. {checks.suggestion(of, names)}")
    shown = names if of is None else [of]
    fits = len(varied) == 2 and not labels.duplicated().any()
    fits = fits and (len(shown) == 1 or any(frames.is_main(x, table) for x in shown[:1]))
    if grid and not fits:
        raise ValueError("grid=True needs two knobs that vary, one row for each pair, and of=.")
    errors = failed(table)
    broken = table[table.attrs["error"]].notna() if len(errors) else np.zeros(len(table), bool)

    def measure(name: str) -> _Column:
        cells = table[[name, *ends.get(name, [])]].itertuples(index=False, name=None)
        found = ["failed" if bad else cell for cell, bad in zip(cells, broken, strict=True)]
        values = table[name].to_numpy(dtype=float, na_value=np.nan)
        return _Column(phrase(name), found, format_for([name], values, percent))

    if fits and grid is not False:
        shown = shown[:1]
        sheet = _pivot(table, labels[varied], measure(shown[0]))
    else:
        left_out = [*fixed, *inner, *(name for name in names if name not in shown)]
        columns = [
            measure(x) if x in shown else _Column(str(x).replace("_", " "), table[x].tolist())
            for x in table
            if x not in left_out
        ]
        what = phrase(shown[0]) if len(shown) == 1 else "results"
        by = " and ".join(str(name).replace("_", " ") for name in varied)
        sheet = _Sheet(capital(f"{what} by {by}" if by else what), columns)
    sheet.fixed = fixed
    if fixed:
        sheet.notes.append(f"With {', '.join(f'{k} {label(x)}' for k, x in fixed.items())}.")
    if any(name in ends for name in shown):
        sheet.notes.append("Sampled: brackets show 95% intervals.")
    if any(np.isinf(table[end].astype(float)).any() for x in shown for end in ends.get(x, [])):
        sheet.notes.append(f"Unbounded: {intervals.UNBOUNDED}.")
    if sheet.subject:
        sheet.notes += [
            f"Failed at {describe({k: row[k] for k in varied})}: {row[table.attrs['error']]}"
            for row in errors.to_dict("records")
        ]
    return sheet


def _pivot(table: pd.DataFrame, labels: pd.DataFrame, measure: _Column) -> _Sheet:
    """The knob with more values runs down the page."""
    down, across = sorted(labels, key=lambda name: -labels[name].nunique())
    cells = dict(zip(zip(labels[down], labels[across], strict=True), measure.cells, strict=True))
    rows = dict(zip(labels[down], table[down], strict=True))
    side, top = (str(name).replace("_", " ") for name in (down, across))
    columns = [
        measure._replace(head=f"{top} {value}", cells=[cells.get((row, value), "") for row in rows])
        for value in labels[across].unique()
    ]
    title = capital(f"{measure.head} by {side} and {top}")
    return _Sheet(title, [_Column(side, list(rows.values())), *columns], subject=measure.head)


def _missing(value: Any) -> bool:
    return value is not None and pd.isna(value) is True


def _words(cell: Any, show: Format | None) -> str:
    if show is None or isinstance(cell, str):
        return "" if _missing(cell) else label(cell)
    if any(not _missing(end) and np.isinf(end) for end in cell[1:]) and not _missing(cell[0]):
        return f"{show(cell[0])} (unbounded)"
    value, *ends = ("n/a" if _missing(x) else show(x) for x in cell)
    return f"{value} ({ends[0]} to {ends[1]})" if ends and value != "n/a" else value


def _plain_markdown(text: str) -> str:
    marked = re.sub(r"([\\`*_\[\]|~$#])", r"\\\1", " ".join(text.split()))
    return html.escape(marked, quote=False)


def _markdown(sheet: _Sheet) -> str:
    rows = sheet.text(_plain_markdown)
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * (width - 1) + ":" for width in widths])
    lines = [f"| {' | '.join(map(str.rjust, row, widths))} |" for row in rows]
    notes = map(_plain_markdown, sheet.notes)
    return "\n\n".join([f"## {_plain_markdown(sheet.title)}", "\n".join(lines), *notes]) + "\n"


def _html(sheet: _Sheet) -> str:
    heads, *rows = sheet.text(html.escape)
    title = html.escape(sheet.title)
    top = "".join(f'<th scope="col">{head}</th>' for head in heads)
    body = (
        f'<tr><th scope="row">{first}</th>{"".join(f"<td>{cell}</td>" for cell in rest)}</tr>'
        for first, *rest in rows
    )
    lines = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>\n{look.css}\n{_STYLE}\n</style>\n<h1>{title}</h1>",
        f"<div><table>\n<thead><tr>{top}</tr></thead>\n<tbody>",
        *body,
        "</tbody>\n</table></div>",
        *(f"<p>{html.escape(note)}</p>" for note in sheet.notes),
        "</html>\n",
    ]
    return "\n".join(lines)


def _spreadsheet_cell(value: Any) -> str:
    if _missing(value):
        return ""
    if is_number(value) and np.isfinite(float(value)):
        return str(value) if isinstance(value, int | np.integer) else f"{float(value):.15g}"
    text = str(value)
    # A word that starts like a formula gets the spreadsheet's own mark for text.
    return f"'{text}" if re.match(r"\s*[=+@-]|[\t\r]", text) else text


def _csv(sheet: _Sheet) -> str:
    """Figures are bare and unrounded, so that a spreadsheet can go on calculating with them."""
    size = len(sheet.columns[0].cells)
    columns = [[name, *[value] * size] for name, value in sheet.fixed.items()]
    for head, cells, show in sheet.columns:
        if show is None:
            columns.append([head, *cells])
            continue
        head = f"{sheet.subject} at {head}" if sheet.subject else head
        scale, unit = (100, " (%)") if show is percentage else (1, "")
        parts = max((len(cell) for cell in cells if isinstance(cell, tuple)), default=1)
        for part, end in enumerate(["", ", low", ", high"][:parts]):
            figures = (x if isinstance(x, str) else x[part] * scale for x in cells)
            if part:
                figures = ("unbounded" if str(x) in ("inf", "-inf") else x for x in figures)
            columns.append([f"{head}{end}{unit}", *figures])
    out = io.StringIO()
    csv.writer(out).writerows(map(_spreadsheet_cell, row) for row in zip(*columns, strict=True))
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    return "\ufeff" + out.getvalue()
