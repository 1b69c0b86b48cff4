"""A tidy table as lines, with a band for each interval."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gamelab.chance.display import label
from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.formats import is_number
from gamelab.charts.core.text import capital, phrase, sentences
from gamelab.charts.plots.frames import Table, ends, finding, row_names


def lines(table: Table, ax: Axes, mark: Any = None, colours: Any = None) -> Caption:
    """A line for each measure at each setting of `table.by`. `colours` is a dict by line name."""
    frame, x, colours = table.frame, table.x, colours or {}
    drawn: dict[str, Any] = {}
    endless = ""
    for name, rows in frame.groupby(np.array(row_names(frame, table.by)), sort=False):
        rows = rows.iloc[np.argsort(table.places(rows[x]))]
        xs = table.places(rows[x])
        for of in table.of:
            style = axes.series_style(len(drawn), len(xs))
            if not table.numeric:
                style.update(linestyle="", marker=style["marker"] or "o", markersize=8)
            ys = rows[of].to_numpy(dtype=float, na_value=np.nan)
            full = ", ".join(filter(None, [str(name), phrase(of) if len(table.of) > 1 else ""]))
            style["color"] = colours.get(full, style["color"])
            (drawn[full],) = ax.plot(xs, ys, **style)
            if pair := ends(frame, of):
                low, high = rows[pair].to_numpy(dtype=float).T
                mark_ends = axes.band if table.numeric else axes.interval
                look: dict[str, Any] = {} if table.numeric else {"alpha": 0.3, "lw": 6}
                endless = mark_ends(ax, xs, low, high, style["color"], **look) or endless
    if unknown := [name for name in colours if name not in drawn]:
        raise ValueError(f"colours names {unknown[0]!r}, but the lines are {list(drawn)}.")
    if table.numeric:
        axes.whole_axis(ax.xaxis, frame[x])
    else:
        settings = list(dict.fromkeys(map(label, frame[x])))
        crowded = len(settings) * max(map(len, settings)) > 55
        axes.name_ticks(ax.xaxis, settings, **{"rotation": 35, "ha": "right"} if crowded else {})
        ax.set_xlim(-0.5, len(settings) - 0.5)
    axes.percent_axis(ax.yaxis, table.show)
    if mark is not None:
        if not (is_number(mark) if table.numeric else label(mark) in map(label, frame[x])):
            raise ValueError(f"mark={mark!r} is not a setting of {x}.")
        axes.mark_line(ax, table.places([mark])[0], f"{phrase(x)} {label(mark)}")
    note = sentences("Sampled: bands show 95% intervals." * table.sampled, endless)
    named = {name: line for name, line in drawn.items() if name}
    return Caption(finding(table), capital(phrase(x)), capital(table.measure), note, named)
