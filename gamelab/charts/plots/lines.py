"""A tidy table as lines, with a band for each interval."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance.display import label
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.fonts import fill, letters_in
from gamelab.charts.core.marks import Mark
from gamelab.charts.core.text import capital, phrase, sentences
from gamelab.charts.plots.frames import Table, ends, finding, row_names


def line_names(table: Table) -> list[str]:
    """Those of the lines, in the order in which they take their colours."""
    measures = [phrase(of) for of in table.of] if len(table.of) > 1 else [""]
    settings = dict.fromkeys(row_names(table.frame, table.by))
    return [", ".join(filter(None, [setting, of])) for setting in settings for of in measures]


def lines(
    table: Table, ax: Axes, mark: Any = None, colours: Any = None, order: list[str] | None = None
) -> Caption:
    """A line for each measure at each setting of `table.by`.

    Args:
        colours: A dict by line name.
        order: The only lines to draw, in the order of their styles.
    """
    frame, x, colours = table.frame, table.x, colours or {}
    every = line_names(table)
    if order is None and (unknown := [name for name in colours if name not in every]):
        raise ValueError(f"colours names {unknown[0]!r}, but the lines are {every}.")
    drawn: dict[str, Any] = {}
    endless, names, order = "", iter(every), order or every
    for _, rows in frame.groupby(np.array(row_names(frame, table.by)), sort=False):
        rows = rows.iloc[np.argsort(table.places(rows[x]))]
        xs = table.places(rows[x])
        for of, name in zip(table.of, names, strict=False):
            if name not in order:
                continue
            style = axes.series_style(order.index(name), len(xs))
            if not table.numeric:
                style.update(linestyle="", marker=style["marker"] or "o", markersize=8)
            ys = rows[of].to_numpy(dtype=float, na_value=np.nan)
            style["color"] = colours.get(name, style["color"])
            (drawn[name],) = ax.plot(xs, ys, **style)
            if pair := ends(frame, of):
                low, high = rows[pair].to_numpy(dtype=float).T
                mark_ends = axes.band if table.numeric else axes.interval
                faint: dict[str, Any] = {} if table.numeric else {"alpha": 0.3, "lw": 6}
                endless = mark_ends(ax, xs, low, high, style["color"], **faint) or endless
    if table.numeric:
        axes.whole_axis(ax.xaxis, frame[x])
    else:
        settings = [fill(name, 24) for name in table.settings]
        crowded = len(settings) * max(map(letters_in, settings)) > 8 * ax.bbox.width / ax.figure.dpi
        axes.name_ticks(ax.xaxis, settings, **{"rotation": 35, "ha": "right"} if crowded else {})
        ax.set_xlim(-0.5, len(settings) - 0.5)
    axes.percent_axis(ax.yaxis, table.show)
    if mark is not None and table.numeric:
        Mark.read(mark).draw(ax, phrase(x))
    elif mark is not None:
        if label(mark) not in table.settings:
            raise ValueError(f"mark={mark!r} is not a setting of {x}.")
        axes.mark_line(ax, table.places([mark])[0], f"{phrase(x)} {label(mark)}")
    note = sentences("Sampled: bands show 95% intervals." * table.sampled, endless)
    named = {name: line for name, line in drawn.items() if name}
    title = finding(table) if order is every else ""
    return Caption(title, capital(phrase(x)), capital(table.measure), note, named)
