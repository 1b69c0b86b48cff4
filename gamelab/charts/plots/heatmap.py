"""Grids of coloured cells, and a table of two knobs drawn as one."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from gamelab.chance.display import label, number
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import Format, is_number, percentage
from gamelab.charts.core.scenes import extent
from gamelab.charts.core.style import ink_on, look
from gamelab.charts.core.text import capital, phrase
from gamelab.charts.plots.frames import Table, finding
from gamelab.engine import intervals


def cells(ax: Axes, values: Any, texts: Any, size: float, corner: Any = 0, **colours: Any) -> Any:
    """Draw a matrix as unit squares from `corner`, a number or (y, x), and return their mesh.

    `texts` holds what to write in each, at the font `size`, or is None if nothing would fit.
    """
    starts = zip(values.shape, np.broadcast_to(corner, 2), strict=True)
    ys, xs = (np.arange(count + 1) + start for count, start in starts)
    mesh = ax.pcolormesh(
        xs, ys, values, ec=look.background, lw=0 if texts is None else 0.8, **colours
    )
    if texts is not None:
        faces = mesh.to_rgba(values)
        for row, column in np.argwhere(np.isfinite(values)):
            at, ink = (xs[column] + 0.5, ys[row] + 0.5), ink_on(faces[row, column])
            ax.text(*at, texts[row][column], ha="center", va="center", color=ink, size=size)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    return mesh


def colour_key(beside: Axes, scale: Any, name: str, show: Format, **style: Any) -> None:
    """A bar beside the axes that shows what each colour stands for."""
    style.setdefault("ax", beside)
    key = beside.figure.colorbar(scale, **style)
    key.set_label(name, parse_math=False)
    axes.percent_axis(key.ax.yaxis, show)


def _grid(table: Table, by: str, of: str) -> Any:
    frame = table.frame.drop_duplicates([by, table.x])
    grid = frame.pivot(index=by, columns=table.x, values=of).astype(float)
    # Numbers run in order along both axes; names keep the order of the table, top to bottom.
    if not table.numeric:
        grid = grid[list(frame[table.x].unique())]
    if not all(map(is_number, grid.index)):
        grid = grid.reindex(frame[by].unique()[::-1])
    return grid.where(np.isfinite(grid))


def heatmap(table: Table, ax: Axes, mark: Any = None) -> Caption:
    """A cell for each setting of two knobs, with the pair `mark` outlined."""
    if len(table.by) != 1 or len(table.of) != 1:
        raise ValueError(
            f"kind='heatmap' needs two knobs and one measure, not the knobs "
            f"{[table.x, *table.by]} and the measures {table.of}."
        )
    (by,), (of,) = table.by, table.of
    grid = _grid(table.whole or table, by, of)
    scale = {"vmin": grid.min(axis=None), "vmax": grid.max(axis=None)}
    if table.whole:
        values = table.whole.frame[of].to_numpy(dtype=float, na_value=np.nan)
        scale = dict(zip(scale, extent(values), strict=True))
        grid = _grid(table, by, of).reindex_like(grid)
    axes.make_room(ax, float(np.clip(1.8 + 0.32 * len(grid), 3.4, 7.5)))
    show = (lambda value: percentage(value, 0)) if table.show is percentage else number
    texts = grid.map(show, "ignore").to_numpy()
    longest = max((len(text) for text in texts.flat if isinstance(text, str)), default=1)
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi / grid.shape[::-1]
    size = min(9.5, width / (0.68 * longest), height * 0.7)
    mesh = cells(ax, grid.to_numpy(), texts if size >= 6 else None, size, cmap=look.shades, **scale)
    if size < 6 and not table.whole:
        colour_key(ax, mesh, capital(table.measure), table.show)
    columns, rows = ([label(value) for value in index] for index in (grid.columns, grid.index))
    rooms = ((7 * max(map(len, columns)) + 8) / width, 14 / height)
    for axis, names, room in zip((ax.xaxis, ax.yaxis), (columns, rows), rooms, strict=True):
        every = int(np.ceil(room)) if table.numeric or axis is ax.yaxis else 1
        turn = 90 if room > every else 0
        ticks = [fill(name, 26) for name in names[::every]]
        axis.set_ticks(np.arange(len(names))[::every] + 0.5, ticks, parse_math=False)
        axis.set_tick_params(labelrotation=turn)
    if mark is not None:
        cell = [label(value) for value in mark] if isinstance(mark, tuple | list) else []
        if len(cell) != 2 or cell[0] not in columns or cell[1] not in rows:
            raise ValueError(f"mark={mark!r} is not a cell; give a pair ({table.x}, {by}).")
        corner = columns.index(cell[0]), rows.index(cell[1])
        ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=look.second, lw=3, clip_on=False))
    note, table = "", table.whole or table
    if table.sampled:
        low, value, high = (table.frame[f"{of}{end}"] for end in ("_low", "", "_high"))
        reach = np.maximum(high - value, value - low).astype(float)
        note = "Sampled."
        if len(known := reach[np.isfinite(reach)]):
            widest = table.show(known.max())
            note = f"Sampled: the widest 95% interval reaches {widest} from its estimate."
        if endless := int(np.isinf(reach).sum()):
            note += f" In {endless:,} of the {len(reach):,} cells, {intervals.UNBOUNDED}."
    return Caption(finding(table), capital(phrase(table.x)), capital(phrase(by)), note)
