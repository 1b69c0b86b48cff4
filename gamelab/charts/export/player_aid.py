"""A results table as a titled, coloured player aid: a web page, or a figure to print."""

from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from gamelab.chance import ResultsTable
from gamelab.chance.display import label
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.style import ink_on, look, theme
from gamelab.charts.plots.stacked import colours_of

#: In inches. A page this size fits inside the margins of both A4 and US Letter.
_WIDTH, _HEIGHT = 7.5, 10.0


def _parts(table: ResultsTable) -> dict[str, Any]:
    """The title, the headings, and each row's roll and its (text, colour, ink) cells."""
    colours = dict(
        zip(table.results, map(to_hex, colours_of(table.results, pale=True)), strict=True)
    )
    frame = table.to_frame().astype(object)
    cells = [[(label(x), colours[x], ink_on(colours[x])) for x in row] for row in frame.to_numpy()]
    return {
        "title": table.title or "Results table",
        "corner": str(frame.index.name),
        "headings": list(map(label, table.columns)),
        "rows": list(zip(table.rows, cells, strict=True)),
        "notes": table.notes,
    }


def aid_page(table: ResultsTable) -> str:
    text = files(__package__).joinpath("player_aid.html").read_text(encoding="utf-8")
    return jinja2.Template(text, autoescape=True).render(_parts(table), theme=look.css)


def aid_figure(table: ResultsTable) -> Figure:
    """One page. Type shrinks until the table fits it."""
    parts = _parts(table)
    grid: list[list[Any]] = [
        [(x, look.ink, look.background) for x in [parts["corner"], *parts["headings"]]]
    ]
    grid += [[(roll, look.tint(0.07), look.ink), *cells] for roll, cells in parts["rows"]]
    grid = [[(fill(text, 24), *colours) for text, *colours in row] for row in grid]
    with theme():
        font = FontProperties(size=13, weight="bold")
        widths = np.array(
            [max(_inches(x[0], font) for x in column) + 0.4 for column in zip(*grid, strict=True)]
        )
        heights = np.array([0.17 + 0.22 * max(x[0].count("\n") + 1 for x in row) for row in grid])
        title = fill(parts["title"], 44)
        notes = "\n".join(fill(note, 95) for note in parts["notes"])
        above, below = (
            0.3 + 0.33 * (title.count("\n") + 1),
            0.2 + 0.19 * (notes.count("\n") + 1) * bool(notes),
        )
        size = min(1, _WIDTH / widths.sum(), max(_HEIGHT - above - below, 3) / heights.sum())
        if size < 0.35:
            raise ValueError("The table is too large for one page. Save it as .html instead.")
        widths *= min(_WIDTH / widths.sum(), 1.6)
        xs, ys = np.append(0, np.cumsum(widths)), above + np.append(0, np.cumsum(heights * size))
        figure = Figure((_WIDTH, ys[-1] + below))
        figure.set_layout_engine("none")
        ax = figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(ys[-1] + below, 0))
        ax.set_axis_off()
        ax.text(0, 0.1, title, size=19, weight="bold", va="top", parse_math=False)
        ax.text(
            0,
            ys[-1] + 0.15,
            notes,
            size=10,
            color=look.muted,
            va="top",
            parse_math=False,
            linespacing=1.35,
        )
        for row, column in np.ndindex(len(heights), len(widths)):
            text, colour, ink = grid[row][column]
            corner, box = (xs[column], ys[row]), (widths[column], heights[row] * size)
            ax.add_patch(
                Rectangle(corner, *box, facecolor=colour, edgecolor=look.background, lw=1.5)
            )
            style: Any = {"size": 13 * size, "weight": "normal" if row and column else "bold"}
            x, y = np.add(corner, np.divide(box, 2))
            ax.text(
                x,
                y,
                text,
                color=ink,
                ha="center",
                va="center_baseline",
                parse_math=False,
                **style,
            )
    return figure


def _inches(text: str, font: FontProperties) -> float:
    measure = text_to_path.get_text_width_height_descent
    return max(measure(line or " ", font, False)[0] for line in text.split("\n")) / 72
