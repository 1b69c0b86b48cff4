"""Charts of tidy tables: a sweep as lines or a heat map."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from gamelab.charts.core import axes
from gamelab.charts.core.axes import Caption
from gamelab.charts.core.style import BLUE, GOLD
from gamelab.charts.core.text import (
    Format,
    are_chances,
    capital,
    is_number,
    label,
    number,
    percentage,
    phrase,
    the,
)
from gamelab.charts.dispatch import check_kind, draw
from gamelab.charts.plots import points
from gamelab.charts.plots.comparison import comparison
from gamelab.charts.plots.results import history
from gamelab.engine import intervals

Columns = str | Sequence[str] | None
_SAMPLED = "Sampled: bands show 95% intervals."
_DOTS: dict[str, Callable[..., Caption]] = {
    "intervals": points.intervals,
    "means": points.means,
    "scatter": points.scatter,
}


@dataclass
class _Table:
    """A frame with the part that each column plays."""

    frame: pd.DataFrame
    x: str
    of: list[str]
    by: list[str]
    show: Format

    @property
    def sampled(self) -> bool:
        return any(self.has_interval(name) for name in self.of)

    @property
    def measure(self) -> str:
        if len(self.of) == 1:
            return phrase(self.of[0])
        return "chance" if self.show is percentage else "value"

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.frame[self.x]))

    def has_interval(self, name: str) -> bool:
        return f"{name}_low" in self.frame and f"{name}_high" in self.frame

    def places(self, settings: Any) -> Any:
        """Where settings of x fall along the bottom."""
        if self.numeric:
            return np.asarray(settings, dtype=float)
        names = list(dict.fromkeys(map(label, self.frame[self.x])))
        return np.array([names.index(label(setting)) for setting in settings])


def _listed(columns: Any) -> list[Any]:
    return [] if columns is None else [columns] if np.isscalar(columns) else list(columns)


def _read(frame: pd.DataFrame, x: str | None, of: Columns, by: Columns, percent: Any) -> _Table:
    ofs, bys = _listed(of), _listed(by)
    for option, names in {"x": [] if x is None else [x], "of": ofs, "by": bys}.items():
        for name in names:
            if name not in frame:
                columns = ", ".join(map(str, frame.columns))
                raise ValueError(f"{option}={name!r} is not a column; use one of {columns}.")
    knobs = [name for name in frame.attrs.get("knobs", []) if name in frame]
    counts = {name: frame[name].map(label).nunique() for name in knobs}
    if x is None:
        free = [name for name in knobs if name not in bys + ofs]
        if not free:
            raise ValueError(f"x is needed for this table; use one of {list(frame.columns)}.")
        x = max(free, key=lambda n: (counts[n] > 1, is_number(frame[n].iloc[0]), counts[n]))
    bys += [name for name in knobs if counts[name] > 1 and name not in [x, *bys, *ofs]]
    numeric: list[Any] = [name for name in frame if all(map(is_number, frame[name].dropna()))]
    if not ofs:
        others = [name for name in numeric if name not in [x, *knobs, *bys]]
        ofs = [name for name in others if not str(name).endswith(("_low", "_high"))]
        # The keys of a model's own dict are all drawn; a standard answer has one main measure.
        if bys or not knobs or set(ofs[:1]) & {"mean", "win", "win_0"}:
            ofs = ofs[:1]
    if not ofs or not set(ofs) <= set(numeric):
        raise ValueError(f"of={of!r} must name a column of numbers; the table has {numeric}.")
    values = frame[ofs].to_numpy(dtype=float, na_value=np.nan)
    if not np.isfinite(values).any():
        raise ValueError(f"of={ofs!r} holds no finite number; there is nothing to plot.")
    if frame[[x, *bys]].map(label).duplicated().any():
        raise ValueError(
            f"x={x!r} has several rows for one setting; pass by= to tell them apart, "
            "or average them first."
        )
    chances = are_chances(ofs, values) if percent is None else percent
    return _Table(frame, x, ofs, bys, percentage if chances else number)


@draw.register(pd.DataFrame)
def _frame(
    data: pd.DataFrame,
    ax: Axes,
    *,
    kind: str = "lines",
    x: str | None = None,
    of: Columns = None,
    by: Columns = None,
    percent: bool | None = None,
    mark: Any = None,
    colours: Mapping[str, str] | None = None,
) -> Caption:
    check_kind(kind, ["lines", "heatmap", *_DOTS])
    if data.empty:
        raise ValueError("data is an empty table; there is nothing to plot.")
    if colours is not None:
        if not isinstance(colours, Mapping):
            raise TypeError(f"colours must be a dict of line: colour, not {colours!r:.60}.")
        if kind != "lines" or (data.attrs.get("kind") in ("comparison", "history") and x is None):
            raise ValueError('colours= is only for a plain table drawn with kind="lines".')
    if data.attrs.get("kind") == "comparison" and x is None:
        if kind != "lines" or any(option is not None for option in (by, percent, mark)):
            raise ValueError("A comparison takes only of=, the measure or measures to draw.")
        return comparison(data, ax, of)
    if data.attrs.get("kind") == "history" and x is None:
        if kind != "lines" or any(option is not None for option in (of, by, mark)):
            raise ValueError('To chart a history as a plain table, with options, add x="step".')
        caption = history(data, ax)
        if percent:
            axes.percent_axis(ax.yaxis)
        return caption
    if kind in _DOTS:
        options = {"x": x, "of": of, "by": by, "percent": percent, "mark": mark}
        for name in sorted(options.keys() - signature(_DOTS[kind]).parameters):
            if (unused := options.pop(name)) is not None:
                raise ValueError(f"{name}={unused!r} does not apply to kind={kind!r}.")
        return _DOTS[kind](data, ax, **options)
    table = _read(data, x, of, by, percent)
    return _heatmap(table, ax, mark) if kind == "heatmap" else _lines(table, ax, mark, colours)


def _lines(
    table: _Table, ax: Axes, mark: Any = None, colours: Mapping[str, str] | None = None
) -> Caption:
    frame, x, colours = table.frame, table.x, colours or {}
    names = [
        ", ".join(
            value if isinstance(value, str) else f"{phrase(knob)} {label(value)}"
            for knob in table.by
            for value in [frame[knob].iloc[row]]
        )
        for row in range(len(frame))
    ]
    lines: dict[str, Any] = {}
    endless = ""
    for name, rows in frame.groupby(np.array(names), sort=False):
        rows = rows.iloc[np.argsort(table.places(rows[x]))]
        xs = table.places(rows[x])
        for of in table.of:
            style = axes.series_style(len(lines), len(xs))
            if not table.numeric:
                style.update(linestyle="", marker=style["marker"] or "o", markersize=8)
            ys = rows[of].to_numpy(dtype=float, na_value=np.nan)
            full = ", ".join(filter(None, [str(name), phrase(of) if len(table.of) > 1 else ""]))
            style["color"] = colours.get(full, style["color"])
            (lines[full],) = ax.plot(xs, ys, **style)
            if table.has_interval(of):
                low, high = (rows[f"{of}_{end}"].to_numpy(dtype=float) for end in ("low", "high"))
                colour = style["color"]
                endless = axes.mark_unbounded(ax.axvline, xs, low, high, colour) or endless
                # A band needs two neighbours that both have an interval.
                known = np.pad(np.isfinite(high - low), 1)
                alone = known[1:-1] & ~((known[:-2] | known[2:]) & table.numeric)
                if table.numeric and len(xs) > 1:
                    ax.fill_between(xs, low, high, color=colour, alpha=0.18, linewidth=0)
                if alone.any():
                    ax.vlines(xs[alone], low[alone], high[alone], color=colour, alpha=0.3, lw=6)
    if unknown := [name for name in colours if name not in lines]:
        raise ValueError(f"colours names {unknown[0]!r}, but the lines are {list(lines)}.")
    if table.numeric:
        axes.whole_axis(ax.xaxis, frame[x])
    else:
        settings = list(dict.fromkeys(map(label, frame[x])))
        crowded = len(settings) * max(map(len, settings)) > 55
        axes.name_ticks(ax.xaxis, settings, **{"rotation": 35, "ha": "right"} if crowded else {})
        ax.set_xlim(-0.5, len(settings) - 0.5)
    if table.show is percentage:
        axes.percent_axis(ax.yaxis)
    if mark is not None:
        if not (is_number(mark) if table.numeric else label(mark) in map(label, frame[x])):
            raise ValueError(f"mark={mark!r} is not a setting of {x}.")
        axes.mark_line(ax, table.places([mark])[0], f"{phrase(x)} {label(mark)}")
    return Caption(
        _finding(table),
        capital(phrase(x)),
        capital(table.measure),
        f"{_SAMPLED} {endless}".strip() if table.sampled else "",
        {name: line for name, line in lines.items() if name},
    )


def _finding(table: _Table) -> str:
    values = table.frame[table.of].to_numpy(dtype=float, na_value=np.nan)
    finite = values[np.isfinite(values)]
    subject = capital(the(table.measure, "estimated " if table.sampled else ""))
    low, high = table.show(finite.min()), table.show(finite.max())
    if finite.size < values.size:
        return f"{subject} ranges from {low} to {high} where it is finite"
    if low == high:
        return f"{subject} is {low} at every setting shown"
    # Noise can fake a trend or a peak, so a sample only gets its range.
    if table.numeric and not (table.by or table.sampled) and len(table.of) == 1:
        xs = table.places(table.frame[table.x])
        ys, xs = values[np.argsort(xs), 0], np.sort(xs)
        span = f"as {phrase(table.x)} goes from {label(xs[0])} to {label(xs[-1])}"
        if np.all(np.diff(ys) >= 0):
            return f"{subject} rises from {low} to {high} {span}"
        if np.all(np.diff(ys) <= 0):
            return f"{subject} falls from {high} to {low} {span}"
    return f"{subject} ranges from {low} to {high}"


def _heatmap(table: _Table, ax: Axes, mark: Any = None) -> Caption:
    import seaborn as sns

    if len(table.by) != 1 or len(table.of) != 1:
        raise ValueError(
            f"kind='heatmap' needs two knobs and one measure, not the knobs "
            f"{[table.x, *table.by]} and the measures {table.of}."
        )
    (by,), (of,) = table.by, table.of
    grid = table.frame.pivot(index=by, columns=table.x, values=of).astype(float)
    # Numbers run in order along both axes; names keep the order of the table, top to bottom.
    if not table.numeric:
        grid = grid[list(table.frame[table.x].unique())]
    if not all(map(is_number, grid.index)):
        grid = grid.reindex(table.frame[by].unique()[::-1])
    grid = grid.where(np.isfinite(grid))
    axes.make_room(ax, float(np.clip(1.8 + 0.32 * len(grid), 3.4, 7.5)))
    percent = table.show is percentage
    cells = grid.map(lambda value: percentage(value, 0) if percent else number(value), "ignore")
    longest = max(len(cell) for cell in cells.to_numpy().flat if isinstance(cell, str))
    width, height = np.array(ax.bbox.size) * 72 / ax.figure.dpi / grid.shape[::-1]
    size = min(9.5, width / (0.68 * longest), height * 0.7)
    annotated = size >= 6
    sns.heatmap(
        grid,
        ax=ax,
        cmap=sns.blend_palette(["#F3F7FA", "#8CC0DE", BLUE], as_cmap=True),
        annot=cells.to_numpy() if annotated else False,
        fmt="",
        annot_kws={"fontsize": size},
        linewidths=0.8 if annotated else 0,
        cbar=not annotated,
        xticklabels=False,
        yticklabels=False,
    )
    if not annotated and (key := ax.collections[-1].colorbar):
        key.set_label(capital(table.measure), parse_math=False)
        if percent:
            axes.percent_axis(key.ax.yaxis)
    columns, rows = ([label(value) for value in index] for index in (grid.columns, grid.index))
    rooms = ((7 * max(map(len, columns)) + 8) / width, 14 / height)
    for axis, names, room in zip((ax.xaxis, ax.yaxis), (columns, rows), rooms, strict=True):
        every = int(np.ceil(room)) if table.numeric or axis is ax.yaxis else 1
        turn = 90 if room > every else 0
        axis.set_ticks(np.arange(len(names))[::every] + 0.5, names[::every], parse_math=False)
        axis.set_tick_params(length=0, labelrotation=turn)
    ax.set_ylim(0, len(rows))
    ax.grid(False)
    if mark is not None:
        cell = [label(value) for value in mark] if isinstance(mark, tuple | list) else []
        if len(cell) != 2 or cell[0] not in columns or cell[1] not in rows:
            raise ValueError(f"mark={mark!r} is not a cell; give a pair ({table.x}, {by}).")
        corner = columns.index(cell[0]), rows.index(cell[1])
        ax.add_patch(Rectangle(corner, 1, 1, fill=False, color=GOLD, lw=3, clip_on=False))
    note = ""
    if table.sampled:
        low, value, high = (table.frame[f"{of}{end}"] for end in ("_low", "", "_high"))
        reach = np.maximum(high - value, value - low).astype(float)
        note = "Sampled."
        if len(known := reach[np.isfinite(reach)]):
            widest = table.show(known.max())
            note = f"Sampled: the widest 95% interval reaches {widest} from its estimate."
        if endless := int(np.isinf(reach).sum()):
            note += f" In {endless:,} of the {len(reach):,} cells, {intervals.UNBOUNDED}."
    return Caption(_finding(table), capital(phrase(table.x)), capital(phrase(by)), note)
