"""Tables drawn as dots: estimates with their intervals, samples with their means, and scatters."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.chance.display import label
from gamelab.charts.core.axes import Caption, interval, make_room, name_ticks, percent_axis, rows
from gamelab.charts.core.fonts import fill
from gamelab.charts.core.formats import format_for
from gamelab.charts.core.marks import Mark
from gamelab.charts.core.style import look
from gamelab.charts.core.text import capital, listed, phrase, sampled, sampled_ranking, sentences
from gamelab.charts.dispatch import draw_many
from gamelab.charts.plots import frames
from gamelab.engine import Estimate, estimate


def intervals(data: pd.DataFrame, ax: Axes, of: Any, by: Any, percent: Any, mark: Any) -> Caption:
    """A row for each estimate, from `value`, `low` and `high`, or `X`, `X_low` and `X_high`."""
    ends: dict[Any, list[str]] = {name: frames.ends(data, str(name)) for name in data}
    if {"value", "low", "high"} <= set(data):
        ends["value"] = ["low", "high"]
    known = [name for name, pair in ends.items() if pair]
    if not known:
        raise ValueError(
            "kind='intervals' needs the columns value, low and high, or X, X_low and X_high. "
            "For columns of observations, use kind='means'."
        )
    if (of := known[0] if of is None else of) not in known:
        raise ValueError(f"of={of!r} must be one column with an interval: {', '.join(known)}.")
    figures = np.column_stack([_numbers(data, "of", name) for name in (of, *ends[of])])
    if not (np.isfinite(figures[:, 0]) & (figures[:, 1] <= figures[:, 2])).all():
        raise ValueError(f"of={of!r} needs finite numbers in every row, with low at most high.")
    names = _names(data, by)
    _rows(ax, names, 0.25)
    ax.grid(axis="y", color=look.grid)
    line = None if mark is None else Mark.read(mark)
    if line and line.single:
        _mark(ax, mark)
    endless = ""
    for place, (value, low, high) in enumerate(figures):
        face = look.background if line and low <= line.high and line.low <= high else look.first
        endless = interval(ax, place, low, high, look.first, across=True) or endless
        ax.plot(value, place, "o", color=look.first, mfc=face, mec=look.first, mew=1.2)
    if line and not line.single:
        _mark(ax, mark)  # last, since a band with no end runs to the edge of the data
    measures = [of]
    if of == "value" and "measure" in (flat := data.reset_index(allow_duplicates=True)):
        measures = list(flat["measure"].unique())
    show = format_for(measures, figures[:, 0], percent)
    note = "Lines show 95% intervals."
    if "games" in data and pd.api.types.is_integer_dtype(data["games"]) and data["games"].all():
        note = f"{sampled(list(data['games']))}. {note}"
    hollow = (
        f"A hollow point is not clear of the {'upright line' if line.single else 'band'}."
        if line and ((figures[:, 1] <= line.high) & (line.low <= figures[:, 2])).any()
        else ""
    )
    note = sentences(note, endless, hollow)
    measure = phrase(measures[0] if len(measures) == 1 else of)
    percent_axis(ax.xaxis, show)
    title = sampled_ranking(dict(zip(names, figures, strict=True)), "estimate", show)
    return Caption(title, capital(measure), note=note)


@draw_many.register(Estimate)
def _estimates(
    first: Estimate,
    named: Mapping[str, Estimate],
    ax: Axes,
    *,
    percent: bool | None = None,
    mark: Any = None,
) -> Caption:
    table = pd.DataFrame(list(named.values())).assign(name=list(named))
    return intervals(table, ax, "value", "name", percent, mark)


def means(data: pd.DataFrame, ax: Axes, of: Any, percent: Any, mark: Any) -> Caption:
    """A row for each column: a dot for each observation, and their mean with its interval."""
    columns = list(data) if of is None else listed(of)
    if not columns:
        raise ValueError(f"of={of!r} must name one column or more.")
    _rows(ax, [label(name) for name in columns], 0.3)
    found, endless = {}, ""
    for place, name in enumerate(columns):
        values = _numbers(data, "of", name)
        values = values[~np.isnan(values)]
        if len(values) < 2 or not np.isfinite(values).all():
            raise ValueError(f"The column {name!r} needs two or more numbers, all finite.")
        mean, low, high = estimate(data[name].dropna())
        heights = place + np.linspace(-0.25, 0.25, len(values))
        ax.plot(values, heights, "o", color=look.first, alpha=0.3, ms=3, mew=0)
        endless = interval(ax, place, low, high, across=True, lw=2) or endless
        ax.plot(mean, place, "D", color=look.ink, ms=5, mec=look.background, mew=0.6)
        found[label(name)] = mean, low, high
    _mark(ax, mark)
    show = format_for(columns, [mean for mean, *_ in found.values()], percent)
    percent_axis(ax.xaxis, show)
    note = "Sampled. Dots are observations; diamonds are means, with 95% intervals."
    return Caption(sampled_ranking(found, "mean", show), "Value", note=sentences(note, endless))


def scatter(data: pd.DataFrame, ax: Axes, x: Any, of: Any, percent: Any, mark: Any) -> Caption:
    """A dot for each row."""
    xs, ys = _numbers(data, "x", x), _numbers(data, "of", of)
    ax.plot(xs, ys, "o", color=look.first, alpha=0.6, mew=0)
    _mark(ax, mark, upright=False)
    percent_axis(ax.yaxis, format_for([of], ys, percent))
    left = int((~np.isfinite(xs) | ~np.isfinite(ys)).sum())
    note = f"Rows left out for want of a finite number: {left}." if left else ""
    across, up = phrase(x), capital(phrase(of))
    return Caption(f"{up} against {across}", capital(across), up, note)


def _column(data: pd.DataFrame, option: str, name: Any) -> pd.Series:
    if list(data).count(name) != 1:
        known = ", ".join(map(str, data))
        raise ValueError(f"{option}={name!r} must name just one column of {known}.")
    return data[name]


def _numbers(data: pd.DataFrame, option: str, name: Any) -> Any:
    column = _column(data, option, name).infer_objects()
    if not pd.api.types.is_numeric_dtype(column):
        raise ValueError(f"The column {name!r} does not hold numbers; choose with {option}=.")
    return column.to_numpy(dtype=float, na_value=np.nan)


def _names(data: pd.DataFrame, by: Any) -> list[str]:
    """From `by`, else a sweep's knobs, else the index."""
    if by is None:
        by = frames.knobs_and_measures(data)[0]
        numbered = data.index.name is None and data.index.dtype.kind == "i"
        if "knobs" not in data.attrs and not (numbered and frames.distinct(data, by) == len(data)):
            by = []
    if columns := [_column(data, "by", name).name for name in listed(by)]:
        names = frames.row_names(data, columns)
    else:
        names = [", ".join(map(label, row)) for row in data.index.to_frame().itertuples(False)]
    if len(set(names)) < len(names):
        twice = max(names, key=names.count)
        raise ValueError(f"Several rows are called {twice!r}; pass by= to tell them apart.")
    return names


def _rows(ax: Axes, names: list[str], inches: float) -> None:
    rows(ax, names)
    ax.grid(axis="x")
    # Rows are close, so long names are set small before they are wrapped.
    wrapped = [fill(name, 44) for name in names]
    lines = 1 + max(name.count("\n") for name in wrapped)
    name_ticks(ax.yaxis, wrapped, **{"size": 8.5} if max(map(len, names)) > 26 else {})
    make_room(ax, 1.9 + max(inches, 0.16 * lines) * len(names))


def _mark(ax: Axes, mark: Any, *, upright: bool = True) -> None:
    if mark is None:
        return
    if (marked := Mark.read(mark)).single:
        (ax.axvline if upright else ax.axhline)(marked.low, color=look.muted, linewidth=1)
    else:
        marked.shade(ax, upright=upright)
