"""Which chart a DataFrame gets."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from gamelab.charts.core.axes import Caption, percent_axis
from gamelab.charts.core.text import sentences
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots import frames, learning, points
from gamelab.charts.plots.comparison import comparison
from gamelab.charts.plots.heatmap import heatmap
from gamelab.charts.plots.lines import lines
from gamelab.charts.plots.results import history
from gamelab.charts.plots.roles import matchups, roles
from gamelab.charts.plots.stacked import table_scene
from gamelab.charts.plots.strategy import strategy

_DOTS: dict[str, Callable[..., Caption]] = {
    "intervals": points.intervals,
    "means": points.means,
    "scatter": points.scatter,
}
_PLAIN: dict[str, Callable[..., Caption]] = {
    "strategy": strategy,
    "habits": learning.habits,
    "strength": learning.strength,
    "roles": lambda data, ax: roles({"": data}, ax),
    "matchups": matchups,
}
# Tables with a chart of their own, and the columns that they are known by once `attrs` is lost.
_OWN_CHARTS = {
    "comparison": {"measure", "before", "after", "difference", "low", "high", "exact"},
    "strategy": {"seat", "view", "option", "chance", "worth", "reach"},
    "habits": {"option", "taken", "low", "high", "offered", "rate"},
    "strength": {"against", "share", "low", "high", "par", "loses"},
    "history": {"quantity", "step", "mean", "p5", "p95", "games"},
}


def own_chart(data: pd.DataFrame, kind: str, x: str | None) -> str | None:
    """The name of the chart that this table has to itself, if any."""
    fits = (name for name, known in _OWN_CHARTS.items() if kind == "lines" and known <= set(data))
    return data.attrs.get("kind", next(fits, None)) if x is None else None


@draw.register(pd.DataFrame)
def _frame(
    data: pd.DataFrame,
    ax: Axes,
    *,
    kind: str = "lines",
    x: str | None = None,
    of: Any = None,
    by: Any = None,
    percent: bool | None = None,
    mark: Any = None,
    colours: Mapping[str, str] | None = None,
) -> Caption:
    check_kind(kind, ["lines", "heatmap", "stacked", *_DOTS])
    if data.empty:
        raise ValueError("data is an empty table; there is nothing to plot.")
    own = own_chart(data, kind, x)
    if colours is not None:
        if not isinstance(colours, Mapping):
            raise TypeError(f"colours must be a dict of line: colour, not {colours!r:.60}.")
        if kind != "lines" or own in _OWN_CHARTS:
            raise ValueError('colours= is only for a plain table drawn with kind="lines".')
    if own == "comparison":
        if kind != "lines" or any(option is not None for option in (by, percent, mark)):
            raise ValueError("A comparison takes only of=, the measure or measures to draw.")
        return comparison(data, ax, of)
    if own in ("roles", "matchups") and kind != "lines":
        own = None
    if own in _PLAIN:
        if kind != "lines" or any(option is not None for option in (of, by, percent, mark)):
            raise ValueError(f"A table of {own} takes no options. To draw part, pick those rows.")
        return _PLAIN[own](data, ax)
    if own == "history":
        if kind != "lines" or any(option is not None for option in (of, by, mark)):
            raise ValueError('To chart a history as a plain table, with options, add x="step".')
        caption = history(data, ax)
        if percent:
            percent_axis(ax.yaxis)
        return caption
    if kind in _DOTS:
        options = {"x": x, "of": of, "by": by, "percent": percent, "mark": mark}
        for name in sorted(options.keys() - signature(_DOTS[kind]).parameters):
            if (unused := options.pop(name)) is not None:
                raise ValueError(f"{name}={unused!r} does not apply to kind={kind!r}.")
        return _DOTS[kind](data, ax, **options)
    if kind == "stacked":
        return table_scene(data, x, of, by, mark).draw(ax, mark)
    table = frames.read(data, x, of, by, percent)
    caption = heatmap(table, ax, mark) if kind == "heatmap" else lines(table, ax, mark, colours)
    caption.note = sentences(caption.note, data.attrs.get("played", ""))
    return caption
