"""A table split into panels: by a column, or because it has more lines than there are colours."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.charts.core.axes import Caption
from gamelab.charts.core.panels import MOST_SINGLE, Panels, group_name, in_groups
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, listed, phrase
from gamelab.charts.dispatch import check_kind, render, split
from gamelab.charts.plots import frames
from gamelab.charts.plots.dataframe import own_chart
from gamelab.charts.plots.frames import Table, finding, row_names
from gamelab.charts.plots.heatmap import colour_key, heatmap
from gamelab.charts.plots.lines import line_names, lines
from gamelab.charts.plots.stacked import table_scene

_OPTIONS = {"kind", "x", "of", "by", "percent", "mark", "facet", "colours"}


@split.register(pd.DataFrame)
def _frame(data: pd.DataFrame, options: Mapping[str, Any]) -> Panels | None:
    kind, facet = options.get("kind", "lines"), options.get("facet")
    x, of, by, percent, mark = map(options.get, ("x", "of", "by", "percent", "mark"))
    if unknown := sorted(set(options) - _OPTIONS):
        if facet is None:
            return None
        raise TypeError(f"{unknown[0]}= does not apply to a table.")
    plain = not data.empty and not own_chart(data, kind, x)
    if facet is None:
        crowded = plain and kind == "lines" and "colours" not in options
        return _uncrowded(frames.read(data, x, of, by, percent), mark) if crowded else None
    if not plain:
        raise ValueError(f"facet={facet!r} is for a plain table with rows in it; try giving x=.")
    if not isinstance(facet, str | int) or facet is True or facet not in data or facet == x:
        others = ", ".join(str(name) for name in data if name != x)
        raise ValueError(f"facet={facet!r} must name a column other than x: one of {others}.")
    check_kind(kind, ["lines", "heatmap", "stacked", "scatter"])
    if kind in ("stacked", "scatter"):
        return _alike(data, facet, {k: x for k, x in options.items() if k != "facet"})
    table = frames.read(data, x, of, [facet, *(k for k in listed(by) if k != facet)], percent)
    if kind == "lines":
        return _lines(table, facet, mark, options.get("colours"))
    parts = {name: partial(heatmap, x, mark=mark) for name, x in _split(table, facet).items()}

    def key(panels: list[Axes]) -> None:
        scale, name = panels[0].collections[0], capital(table.measure)
        colour_key(panels[0], scale, name, table.show, ax=panels, aspect=30)

    return Panels(parts, Caption(finding(table)), key=key)


def _rows(data: pd.DataFrame, facet: Any) -> dict[str, pd.DataFrame]:
    groups = data.groupby(np.array(row_names(data, [facet])), sort=False)
    return {capital(str(name)): rows for name, rows in groups}


def _split(table: Table, facet: Any) -> dict[str, Table]:
    by = [name for name in table.by if name != facet]
    return {
        name: replace(table, frame=rows, by=by, whole=table)
        for name, rows in _rows(table.frame, facet).items()
    }


def _lines(table: Table, facet: Any, mark: Any, colours: Any = None) -> Panels:
    order = line_names(replace(table, by=[name for name in table.by if name != facet]))
    if colours is not None and not (isinstance(colours, Mapping) and set(colours) <= set(order)):
        raise ValueError(f"colours must be a dict of line: colour, and the lines are {order}.")
    draw = partial(lines, mark=mark, colours=colours, order=order)
    parts = {name: partial(draw, part) for name, part in _split(table, facet).items()}
    return Panels(parts, Caption(finding(table)))


def _uncrowded(table: Table, mark: Any) -> Panels | None:
    """Split by the column that needs fewest panels, or else into runs of neighbouring lines."""
    names, most = line_names(table), len(look.palette)
    if len(names) <= most:
        return None
    for facet in sorted(table.by, key=lambda name: frames.distinct(table.frame, [name])):
        rest = replace(table, by=[name for name in table.by if name != facet])
        if frames.distinct(table.frame, [facet]) <= MOST_SINGLE and len(line_names(rest)) <= most:
            return _lines(table, facet, mark)
    parts = {}
    for group in in_groups(names, 1 if len(names) <= MOST_SINGLE else max(most, 2)):
        draw = partial(lines, table, mark=mark, order=group)
        parts[capital(group_name(group))] = draw if len(group) > 1 else partial(_unnamed, draw)
    return Panels(parts, Caption(finding(table)), own_keys=len(parts) < len(names))


def _unnamed(draw: Any, ax: Axes) -> Caption:
    return replace(draw(ax), lines={})


def _alike(data: pd.DataFrame, facet: Any, options: dict[str, Any]) -> Panels:
    """Each panel is the usual chart of its own rows."""
    x, of, by, mark = map(options.get, ("x", "of", "by", "mark"))
    parts = _rows(data, facet)
    if options["kind"] == "scatter":
        title = f"{capital(phrase(of))} against {phrase(x)}, by {phrase(facet)}"
        return Panels({k: partial(render, v, **options) for k, v in parts.items()}, Caption(title))
    whole = table_scene(data, x, of, [facet, *listed(by)], mark if mark in data else None)
    scenes = {k: table_scene(v.drop(columns=facet), x, of, by, mark) for k, v in parts.items()}
    if len({tuple(scene.rows) for scene in scenes.values()}) > 1:
        raise ValueError(f"facet={facet!r} needs the same rows at each of its values.")
    for scene in scenes.values():
        scene.caption.note = ""
    return Panels({k: partial(v.draw, mark=mark) for k, v in scenes.items()}, whole.caption)
