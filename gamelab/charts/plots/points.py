"""Tables drawn as dots: estimates with their intervals, samples with their means, and scatters."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from gamelab.chance import checks
from gamelab.charts.core.axes import Caption, make_room, mark_unbounded, name_ticks, percent_axis
from gamelab.charts.core.style import BLUE, GRID, INK, MUTED
from gamelab.charts.core.text import (
    are_chances,
    capital,
    label,
    number,
    percentage,
    phrase,
    sampled,
)
from gamelab.charts.plots.bars import rows
from gamelab.engine import estimate


def intervals(data: pd.DataFrame, ax: Axes, of: Any, by: Any, percent: Any, mark: Any) -> Caption:
    """A row for each estimate, from `value`, `low` and `high`, or `X`, `X_low` and `X_high`."""
    ends: dict[Any, list[str]] = {name: [f"{name}_low", f"{name}_high"] for name in data}
    if "low" in data:
        ends["value"] = ["low", "high"]
    known = [name for name, pair in ends.items() if {name, *pair} <= set(data)]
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
    ax.grid(axis="y", color=GRID)
    line = _line(ax.axvline, mark)
    for place, (value, low, high) in enumerate(figures):
        fill = "white" if line is not None and low <= line <= high else BLUE
        ax.plot([low, high], [place] * 2, color=BLUE)
        ax.plot(value, place, "o", color=BLUE, mfc=fill, mec=BLUE, mew=1.2)
    measures = [of]
    if of == "value" and "measure" in (flat := data.reset_index(allow_duplicates=True)):
        measures = list(flat["measure"].unique())
    percent = are_chances(measures, figures[:, 0]) if percent is None else percent
    note = "Lines show 95% intervals."
    if "games" in data and pd.api.types.is_integer_dtype(data["games"]) and data["games"].all():
        note = f"{sampled(list(data['games']))}. {note}"
    note = f"{note} {mark_unbounded(ax.axhline, range(len(names)), *figures.T[1:], BLUE)}".strip()
    if line is not None:
        note += " A hollow point is not clear of the upright line."
    measure = phrase(measures[0] if len(measures) == 1 else of)
    return Caption(_span(ax, "estimate", figures[:, 0], percent), capital(measure), note=note)


def means(data: pd.DataFrame, ax: Axes, of: Any, percent: Any, mark: Any) -> Caption:
    """A row for each column: a dot for each observation, and their mean with its interval."""
    columns = list(data) if of is None else [of] if np.isscalar(of) else list(of)
    if not columns:
        raise ValueError(f"of={of!r} must name one column or more.")
    _rows(ax, [label(name) for name in columns], 0.3)
    found, ends = [], []
    for place, name in enumerate(columns):
        values = _numbers(data, "of", name)
        values = values[~np.isnan(values)]
        if len(values) < 2 or not np.isfinite(values).all():
            raise ValueError(f"The column {name!r} needs two or more numbers, all finite.")
        mean, low, high = estimate(data[name].dropna())
        heights = place + np.linspace(-0.25, 0.25, len(values))
        ax.plot(values, heights, "o", color=BLUE, alpha=0.3, ms=3, mew=0)
        ax.plot([low, high], [place] * 2, color=INK, lw=2)
        ax.plot(mean, place, "D", color=INK, ms=5, mec="white", mew=0.6)
        found.append(mean)
        ends.append((low, high))
    _line(ax.axvline, mark)
    percent = are_chances(columns, found) if percent is None else percent
    note = "Sampled. Dots are observations; diamonds are means, with 95% intervals."
    note = f"{note} {mark_unbounded(ax.axhline, range(len(ends)), *np.transpose(ends))}".strip()
    return Caption(_span(ax, "mean", found, percent), "Value", note=note)


def scatter(data: pd.DataFrame, ax: Axes, x: Any, of: Any, percent: Any, mark: Any) -> Caption:
    """A dot for each row."""
    xs, ys = _numbers(data, "x", x), _numbers(data, "of", of)
    ax.plot(xs, ys, "o", color=BLUE, alpha=0.6, mew=0)
    _line(ax.axhline, mark)
    if are_chances([of], ys) if percent is None else percent:
        percent_axis(ax.yaxis)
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
        by = [name for name in data.attrs.get("knobs", []) if name in data]
    columns = [_column(data, "by", name) for name in ([by] if np.isscalar(by) else by)]
    parts = [
        [x if isinstance(x, str) else f"{phrase(column.name)} {label(x)}" for x in column]
        for column in columns
    ] or [list(map(label, data.index.get_level_values(n))) for n in range(data.index.nlevels)]
    names = [", ".join(row) for row in zip(*parts, strict=True)]
    if len(set(names)) < len(names):
        twice = max(names, key=names.count)
        raise ValueError(f"Several rows are called {twice!r}; pass by= to tell them apart.")
    return names


def _rows(ax: Axes, names: list[str], inches: float) -> None:
    rows(ax, names)
    ax.grid(axis="x")
    # Rows this close have no room for a second line, so long names are set small instead.
    name_ticks(ax.yaxis, names, **{"size": 8.5} if max(map(len, names)) > 26 else {})
    make_room(ax, 1.9 + inches * len(names))


def _line(rule: Any, mark: Any) -> float | None:
    if mark is None:
        return None
    if np.ndim(at := checks.number("mark", mark)):
        raise ValueError(f"mark={mark!r} must be one number.")
    rule(float(at), color=MUTED, linewidth=1)
    return float(at)


def _span(ax: Axes, what: str, values: Any, percent: bool) -> str:
    """Noise can fake a ranking, so the title gives only the range."""
    if percent:
        percent_axis(ax.xaxis)
    low, high = map(percentage if percent else number, (min(values), max(values)))
    return f"The {what} is {low}" if low == high else f"The {what}s range from {low} to {high}"
